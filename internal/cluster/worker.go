package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/internal/parallel"
	"github.com/juncture/juncture/learn"
	"github.com/juncture/juncture/model"
)

// A Worker keeps one job's shards from pass to pass. The zero value is ready to use, and must be closed.
type Worker struct {
	mu     sync.Mutex
	shards map[int]*shard
	whole  *learn.Data // all files in one table, for replicates
	stamps map[int]stamp
}

// An Assignment is a question of a [Round], with the files that it is put to.
type Assignment struct {
	Question []byte         `json:"question"`
	Paths    map[int]string `json:"paths"` // by their place in [Files.Paths]
	Threads  int            `json:"threads"`
	// MaxBytes is divided between the shards. Zero means half of the machine's memory.
	MaxBytes int64 `json:"max_bytes"`
}

// Answer reads the files that the worker does not yet hold, and returns their answers for [Job.Step].
func (w *Worker) Answer(ctx context.Context, a *Assignment) ([]byte, error) {
	q := new(question)
	if err := decode(bytes.NewReader(a.Question), q); err != nil {
		return nil, err
	}
	work := w.pass
	if q.Replicate != nil {
		work = w.replicate
	}
	a.MaxBytes = memlimit.Bytes(a.MaxBytes)
	answers, err := work(ctx, a, q)
	if err != nil {
		return nil, err
	}
	return encode(answers)
}

func (w *Worker) pass(ctx context.Context, a *Assignment, q *question) ([]*answer, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	places := slices.Sorted(maps.Keys(a.Paths))
	if err := w.admit(a, places); err != nil {
		return nil, err
	}
	answers, faults := make([]*answer, len(places)), make([]error, len(places))
	parallel.Each(a.Threads, len(places), func(_, i int) {
		s := w.shards[places[i]]
		answers[i] = &answer{Place: places[i]}
		faults[i] = s.answer(ctx, q, answers[i])
		answers[i].Stamps, answers[i].Notes = map[int]stamp{places[i]: s.stamp}, s.notes
	})
	return answers, cmp.Or(faults...)
}

// admit gives each new shard its threads and its memory, half of which goes by the size of its file.
func (w *Worker) admit(a *Assignment, places []int) error {
	if w.shards == nil {
		w.shards = map[int]*shard{}
	}
	var added []*shard
	total := 1.0
	for _, place := range places {
		if w.shards[place] == nil {
			now, err := stampOf(a.Paths[place])
			if err != nil {
				return err
			}
			w.shards[place] = &shard{place: place, path: a.Paths[place], stamp: now, threads: max(1, a.Threads/len(places)), maxBytes: a.MaxBytes}
			added = append(added, w.shards[place])
		}
		total += float64(w.shards[place].stamp.Size)
	}
	for _, s := range added {
		s.maxBytes = int64(float64(a.MaxBytes) * (float64(s.stamp.Size)/total + 1/float64(len(places))) / 2)
	}
	return nil
}

func stampOf(path string) (stamp, error) {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}, err
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}, nil
}

func (w *Worker) replicate(ctx context.Context, a *Assignment, q *question) ([]*answer, error) {
	whole, stamps, err := w.gather(ctx, a, q)
	if err != nil {
		return nil, err
	}
	opt := q.Replicate.Options
	opt.MaxBytes = a.MaxBytes / int64(max(a.Threads, 1))
	class, err := learn.Replicate(ctx, whole, opt, q.Replicate.Number)
	return []*answer{{Place: q.Replicate.Number, Stamps: stamps, Class: class}}, err
}

// gather returns the rows of all files, in order.
func (w *Worker) gather(ctx context.Context, a *Assignment, q *question) (*learn.Data, map[int]stamp, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.whole != nil {
		return w.whole, w.stamps, nil
	}
	whole, stamps := &learn.Data{Variables: q.Schema.Variables}, map[int]stamp{}
	whole.Columns = make([][]int32, len(whole.Variables))
	for _, place := range slices.Sorted(maps.Keys(a.Paths)) {
		s := &shard{path: a.Paths[place], maxBytes: a.MaxBytes}
		if err := s.apply(ctx, q); err != nil {
			return nil, nil, err
		}
		if stamps[place] = s.stamp; s.data != nil {
			appendRows(whole, s.data)
		}
		if 4*int64(len(whole.Columns))*int64(len(whole.Columns[0])) > a.MaxBytes {
			return nil, nil, fmt.Errorf("%w: a replicate needs all rows on one worker, and they take more than %s",
				model.ErrLimit, memlimit.Format(float64(a.MaxBytes)))
		}
	}
	w.whole, w.stamps = whole, stamps
	return whole, stamps, nil
}

func appendRows(whole, part *learn.Data) {
	before, added := len(whole.Columns[0]), len(part.Columns[0])
	whole.Weights = append(whole.Weights, part.Weights...)
	for v, states := range part.Columns {
		whole.Columns[v] = append(whole.Columns[v], states...)
	}
	if whole.Forced == nil && part.Forced != nil {
		whole.Forced = make([][]bool, len(part.Forced))
	}
	for v, forced := range part.Forced {
		if own := whole.Forced[v]; own != nil || forced != nil {
			whole.Forced[v] = append(own, make([]bool, before+added-len(own))...)
			copy(whole.Forced[v][before:], forced)
		}
	}
}

// Close lets go of the rows, and removes any temporary files.
func (w *Worker) Close() (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range w.shards {
		if s.rows != nil {
			err = errors.Join(err, s.rows.Close())
		}
	}
	w.shards, w.whole = nil, nil
	return err
}
