package cluster

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/count"
	"github.com/juncture/juncture/learn"
	"github.com/juncture/juncture/model"
)

// A shard is one file, in the forms that questions have needed so far.
type shard struct {
	place    int
	path     string
	threads  int
	maxBytes int64
	stamp    stamp
	notes    []string

	table   *dataset.Table // until the schema is agreed
	applied bool
	data    *learn.Data // nil if the file has no cases

	seed    uint64    // of the filling that the following are for, or 0
	cases   *fit.Data // the data, filled or not
	counter *count.Table

	asked []byte // the network that the following are for
	given *model.Network
	rows  *fit.Rows
}

func (s *shard) answer(ctx context.Context, q *question, a *answer) error {
	switch {
	case q.Census != nil:
		return s.census(ctx, q, a)
	case q.Expect != nil:
		return s.expect(ctx, q, a)
	}
	return s.count(ctx, q, a)
}

func (s *shard) open(r Reading, n *model.Network) (_ *dataset.Reader, err error) {
	if s.stamp, err = stampOf(s.path); err != nil {
		return nil, err
	}
	return dataset.Open(s.path, dataset.Options{Format: r.Format, Sheet: r.Sheet, Encoding: r.Encoding, Model: n})
}

func (s *shard) readTable(ctx context.Context, r Reading) error {
	if s.table != nil {
		return nil
	}
	file, err := s.open(r, nil)
	if err != nil {
		return err
	}
	defer file.Close()
	s.table, err = dataset.ReadAll(ctx, file, dataset.TableOptions{Missing: r.Missing, MaxBytes: s.maxBytes})
	s.notes = file.Notes()
	return err
}

func (s *shard) census(ctx context.Context, q *question, a *answer) error {
	if err := s.readTable(ctx, q.Reading); err != nil {
		return err
	}
	opt := *q.Census
	opt.File = s.path
	census, err := learn.TakeCensus(s.table, opt)
	if err == nil {
		a.Census = *census
	}
	return err
}

// apply turns the file into data with the agreed states and bins.
func (s *shard) apply(ctx context.Context, q *question) (err error) {
	if s.applied {
		return nil
	}
	if err := s.readTable(ctx, q.Reading); err != nil {
		return err
	}
	schema := *q.Schema
	if schema.File = s.path; len(s.table.Lines) > 0 {
		if s.data, err = schema.Apply(s.table, nil); err != nil && !errors.Is(err, learn.ErrNoCases) {
			return err
		}
	}
	s.table, s.applied = nil, true
	return nil
}

// choose sets the cases that a learner's question is about, and forgets what was made of others.
func (s *shard) choose(ctx context.Context, q *question) error {
	if err := s.apply(ctx, q); err != nil || s.data == nil {
		return err
	}
	seed := uint64(0)
	if q.Filling != nil {
		seed = q.Filling.Seeds[s.place]
	}
	if s.cases != nil && s.seed == seed && (q.Filling == nil) == (s.cases == &s.data.Data) {
		return nil
	}
	if s.cases, s.counter, s.asked = nil, nil, nil; q.Filling == nil {
		s.seed, s.cases = seed, &s.data.Data
		return nil
	}
	n, err := decodeNetwork(q.Filling.Network)
	if err != nil {
		return err
	}
	filled, err := fit.Complete(ctx, n, &s.data.Data, q.Filling.Draws, fit.Options{Seed: seed, MaxBytes: s.maxBytes})
	if err == nil {
		s.seed, s.cases = seed, filled
	}
	return err
}

// decodeNetwork gives each shard a copy, because the builder writes to what it is given.
func decodeNetwork(data []byte) (*model.Network, error) {
	var b model.Builder
	var variables []model.Variable
	if err := decode(bytes.NewReader(data), &variables); err != nil {
		return nil, err
	}
	for _, v := range variables {
		b.Add(v)
	}
	return b.Build()
}

func (s *shard) count(ctx context.Context, q *question, a *answer) (err error) {
	if err := s.choose(ctx, q); err != nil || s.data == nil {
		return err
	}
	if s.counter == nil {
		rows := &count.Rows{Columns: s.cases.Columns, Forced: s.cases.Forced, Weights: s.cases.Weights}
		for _, v := range s.data.Variables {
			rows.Cards = append(rows.Cards, len(v.States))
		}
		if err := rows.CheckMemory(1, 0, s.maxBytes); err != nil {
			return err
		}
		s.counter = count.New(rows)
	}
	if q.Extent {
		a.Extent = s.counter.Extent()
		return nil
	}
	a.Counts, err = s.counter.Answer(ctx, q.Queries, s.threads)
	return err
}

func (s *shard) expect(ctx context.Context, q *question, a *answer) (err error) {
	if q.Schema != nil {
		if err := s.choose(ctx, q); err != nil {
			return err
		}
	}
	if !bytes.Equal(s.asked, q.Expect.Given) {
		if err := s.takeRows(ctx, q); err != nil {
			return err
		}
	}
	n := *s.given
	n.Variables = slices.Clone(n.Variables)
	for v, table := range q.Expect.Tables {
		n.Variables[v].Table = table
	}
	a.Statistics, err = s.rows.Expect(ctx, &n)
	return err
}

// takeRows prepares the E-step: from the agreed data if the job learns, and otherwise straight from the file.
func (s *shard) takeRows(ctx context.Context, q *question) (err error) {
	if s.rows != nil {
		err, s.rows, s.asked = s.rows.Close(), nil, nil
	}
	var request api.FitRequest
	if err := cmp.Or(err, json.Unmarshal(q.Expect.Request, &request)); err != nil {
		return err
	}
	if s.given, err = decodeNetwork(q.Expect.Given); err != nil {
		return err
	}
	fitter, err := request.Fitter(s.given, fit.Options{Threads: s.threads, MaxBytes: s.maxBytes})
	if err != nil {
		return err
	}
	rows, err := fitter.NewRows()
	if err != nil {
		return err
	}
	if err := s.fill(ctx, q, rows); err != nil {
		return errors.Join(err, rows.Close())
	}
	s.rows, s.asked = rows, q.Expect.Given
	return nil
}

func (s *shard) fill(ctx context.Context, q *question, rows *fit.Rows) error {
	if q.Schema != nil {
		if s.counter = nil; s.data == nil { // the search is over
			return nil
		}
		return rows.Add(ctx, s.cases)
	}
	file, err := s.open(q.Reading, s.given)
	if err != nil {
		return err
	}
	defer file.Close()
	s.notes, err = rows.Read(ctx, file, fit.ReadOptions{Missing: q.Missing, Weight: q.Weight, Intervention: q.Intervention})
	return err
}
