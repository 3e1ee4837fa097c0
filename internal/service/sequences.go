package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/steps"
	"github.com/juncture/juncture/temporal"
)

// Sequences says how a table holds the steps of a two-slice model. The fields are those of [steps.Options].
type Sequences struct {
	Sequence string   `json:"sequence,omitempty"`
	Wide     []string `json:"wide,omitempty"`
}

func (q *Sequences) options(f *TableFile, notes *[]string) steps.Options {
	return steps.Options{Missing: f.Missing, Sequence: q.Sequence, Wide: q.Wide, Note: func(note string) { *notes = append(*notes, note) }}
}

// twoSlices prepares the call's model to work within so many bytes.
func (c *Call) twoSlices(ctx context.Context, bytes int64) (*temporal.Model, error) {
	n, err := c.network(ctx)
	if err != nil {
		return nil, err
	}
	opt := c.service.treeOptions()
	return temporal.Compile(n, temporal.Options{MaxBytes: bytes, MaxWork: opt.MaxWork, Threads: opt.Threads, Seed: opt.Seed})
}

// A FilterRequest asks for a result at each step of a table of sequences.
type FilterRequest struct {
	api.FilterRequest
	TableFile
	Sequences
	To string `json:"to,omitempty"` // as in a [PredictRequest]
}

func (r *FilterRequest) check() error {
	if r.Ahead < 0 || r.Horizon < 0 {
		return errors.New("ahead and horizon must not be negative")
	}
	asked := 0
	for _, given := range []bool{r.Ahead > 0, r.Smooth, r.Path, r.Horizon > 0 || r.Sense != nil} {
		if given {
			asked++
		}
	}
	if asked > 1 {
		return errors.New("ask for at most one of ahead, smooth, path and an agent's horizon and sense")
	}
	return nil
}

func filter(ctx context.Context, c *Call, r *FilterRequest) (*File, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	return withinReserve(ctx, c, true, func(bytes int64) (*File, error) {
		m, err := c.twoSlices(ctx, bytes)
		if err != nil {
			return nil, err
		}
		return r.answer(ctx, c, m)
	})
}

func (r *FilterRequest) answer(ctx context.Context, c *Call, m *temporal.Model) (*File, error) {
	filtering, err := r.Prepare(m)
	if err != nil {
		return nil, err
	}
	table, err := r.open(ctx, c, dataset.Options{Model: m.Network(), ByPosition: true})
	if err != nil {
		return nil, err
	}
	var notes []string
	opt := r.options(&r.TableFile, &notes)
	opt.Pass = true
	in, errIn := steps.NewReader(m, table, opt)
	to, errTo := resultFormat(r.To, table)
	if err := cmp.Or(errIn, errTo); err != nil {
		return nil, err
	}
	b := c.newBuffer(ctx)
	out, err := filtering.NewWriter(api.StepOutput{To: b, Format: to, Named: in.Named(), Passed: in.Passed()})
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(filtering.Run(ctx, in, out), out.Close()); err != nil {
		return nil, err
	}
	return &File{Name: "steps." + to, Data: b.data, Notes: notes}, nil
}

// An UnrollRequest makes a new model of some steps.
type UnrollRequest struct {
	Steps int      `json:"steps"`
	Sense []string `json:"sense,omitempty"`
	Name  string   `json:"name,omitempty"` // as in a [FitRequest]
}

func unroll(ctx context.Context, c *Call, r *UnrollRequest) (*Description, error) {
	name := cmp.Or(r.Name, c.Subject+"-unrolled")
	n, err := c.network(ctx)
	if err = cmp.Or(err, checkName(name)); err != nil {
		return nil, err
	}
	if r.Steps < 1 {
		return nil, errors.New(`"steps" must be at least 1`)
	}
	sensed, errSense := n.FindAll(r.Sense)
	if err := cmp.Or(errSense, c.claim.Take(ctx, int64(min(float64(r.Steps)*float64(c.entry.bytes), 1<<62)))); err != nil {
		return nil, err
	}
	if n, err = temporal.Unroll(ctx, n, r.Steps, temporal.UnrollOptions{Sense: sensed}); err != nil {
		return nil, err
	}
	e, err := c.add(ctx, name, c.service.contentOf(n, nil))
	if err != nil {
		return nil, err
	}
	return e.describe(), nil
}

func (r *FitRequest) readSequences(ctx context.Context, c *Call, table *dataset.Reader) (_ fit.Source, notes []string, err error) {
	if r.Intervention != "" {
		return nil, nil, errors.New("a two-slice model takes no column of interventions")
	}
	m, err := c.twoSlices(ctx, c.service.shares.job)
	if err != nil {
		return nil, nil, err
	}
	opt := r.options(&r.TableFile, &notes)
	opt.Weight = r.Weight
	sequences, err := steps.ReadAll(ctx, m, table, opt)
	if err != nil {
		return nil, nil, err
	}
	source, err := m.NewSource(sequences)
	if err != nil {
		return nil, nil, err
	}
	source.SkipImpossible = r.SkipImpossible
	return source, append(notes, fmt.Sprintf("sequences: %d", len(sequences))), nil
}
