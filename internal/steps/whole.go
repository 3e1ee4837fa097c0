package steps

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/temporal"
)

// A Sequence is one that has been read whole.
type Sequence struct {
	temporal.Sequence
	Passed      []string // as in a [Block]
	passedBytes int
}

// Each passes each of the remaining sequences to visit, which may keep it. One is held in memory at a time.
func (r *Reader) Each(ctx context.Context, visit func(*Sequence) error) error {
	var b Block
	var q *Sequence
	place, _ := errors.AsType[*model.SourceError](r.Fault(0, io.EOF))
	for {
		if err := r.Read(&b); errors.Is(err, io.EOF) && q != nil {
			return visit(q)
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		from := 0
		for _, start := range b.Starts {
			if q != nil {
				q.extend(&b, from, start.At)
				if err := visit(q); err != nil {
					return err
				}
			}
			q, from = new(Sequence), start.At
			q.Name, q.File, q.Weight, q.Columns = start.Name, place.File, &start.Weight, make([][]int32, len(r.m.Network().Variables))
		}
		if q == nil {
			return errors.New("steps: Each cannot take over in the middle of a sequence")
		}
		if q.extend(&b, from, len(b.Lines)); q.bytes() > r.room() {
			return r.tooLong(q.Lines[q.Steps-1])
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

// ReadAll returns all sequences of a table: see [Reader].
func ReadAll(ctx context.Context, m *temporal.Model, source *dataset.Reader, opt Options) (sequences []*temporal.Sequence, err error) {
	r, err := NewReader(m, source, opt)
	if err != nil {
		return nil, err
	}
	var bytes int64
	err = r.Each(ctx, func(q *Sequence) error {
		if sequences, bytes = append(sequences, &q.Sequence), bytes+q.bytes(); bytes > r.room() {
			return r.tooLong(q.Lines[0])
		}
		return nil
	})
	return sequences, err
}

// room is the memory for sequences. The other half is for beliefs.
func (r *Reader) room() int64 { return r.m.Options().MaxBytes / 2 }

func (r *Reader) tooLong(line int) error {
	return r.Fault(line, fmt.Errorf("%w: the steps up to here take more than %s, half of the memory allowed", model.ErrLimit, memlimit.Format(float64(r.room()))))
}

// extend adds some steps of a block. A variable gets its column when it is first observed.
func (q *Sequence) extend(b *Block, from, to int) {
	variables := len(q.Columns)
	for v, column := range q.Columns {
		for t := from; t < to; t++ {
			state := b.States[t*variables+v]
			if column == nil && state != temporal.Unobserved {
				column = append(slices.Grow(slices.Repeat([]int32{temporal.Unobserved}, q.Steps+t-from), to-t), state)
			} else if column != nil {
				column = append(column, state)
			}
		}
		q.Columns[v] = column
	}
	q.Steps, q.Lines = q.Steps+to-from, append(q.Lines, b.Lines[from:to]...)
	width := len(b.Passed) / len(b.Lines)
	for _, cell := range b.Passed[from*width : to*width] {
		q.Passed, q.passedBytes = append(q.Passed, cell), q.passedBytes+len(cell)
	}
}

func (q *Sequence) bytes() int64 {
	bytes := 128 + 24*len(q.Columns) + 8*cap(q.Lines) + 16*cap(q.Passed) + q.passedBytes
	for _, column := range q.Columns {
		bytes += 4 * cap(column)
	}
	return int64(bytes)
}
