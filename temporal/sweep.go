package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/engine"
	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/model"
)

// A sweep visits the steps of a sequence in order, each with the belief that the later ones send back.
// A long sequence is cut into spans. Only the beliefs at their ends are kept, and the others are computed
// again when their span's turn comes.
type sweep struct {
	report
	q       *Sequence
	visit   func(t int, step engine.Step, later program.Saved) error
	fan     int         // the most spans into which one is cut
	room    int         // for the beliefs that one span keeps
	kept    [][]float64 // by depth: a stack of beliefs, each followed by its length
	scratch program.Saved
	states  []int32
	total   float64  // the logarithm of what the first step found
	small   *trellis // nil unless the model is
}

func (m *Model) newSweep(task engine.Task, targets []int) (s sweep, err error) {
	if s.report, err = m.newReport(task, targets); err != nil {
		return s, err
	}
	if x := m.newMatrices(s.targets); x != nil {
		s.small = &trellis{matrices: x, findings: m.NoFindings()}
	}
	return s, nil
}

// plentiful is the memory within which every belief is kept, so that none is computed twice.
const plentiful = 8 << 20

// run takes a sequence that has been checked, and the cells of its largest belief. An impossible one is an engine.ErrImpossible.
func (s *sweep) run(ctx context.Context, q *Sequence, cells float64, visit func(t int, step engine.Step, later program.Saved) error) error {
	if q.Steps == 0 {
		return nil
	}
	if s.q, s.visit = q, visit; s.states == nil {
		s.states = s.NoFindings()
	}
	each := cells + program.SavedHeader + 1
	for depth := 1.0; ; depth++ {
		s.fan = int(math.Ceil(math.Pow(float64(q.Steps), 1/depth)))
		bytes := 8 * each * depth * float64(s.fan-1)
		if bytes <= float64(s.options.MaxBytes)/2 && (depth > 1 || bytes <= plentiful || s.fan <= 2) {
			break
		}
		if s.fan <= 2 {
			return fmt.Errorf("%w: looking back on %d steps needs at least %s", model.ErrLimit, q.Steps, memlimit.Format(2*bytes))
		}
	}
	s.room = (s.fan - 1) * int(each)
	return s.span(ctx, 0, 0, q.Steps, nil)
}

// whole checks and runs a sequence, and says which step is impossible if one is.
func (s *sweep) whole(ctx context.Context, q *Sequence, visit func(t int, step engine.Step, later program.Saved) error) error {
	cells, err := s.check(q)
	if err == nil {
		err = s.run(ctx, q, cells, visit)
	}
	if errors.Is(err, engine.ErrImpossible) {
		return cmp.Or(s.locate(ctx, q), err)
	}
	return err
}

func (s *sweep) step(t int) engine.Step {
	s.q.findings(t, s.states)
	for i := 0; t > 0 && i < len(s.network.Temporal); i++ {
		pair := s.network.Temporal[i]
		if column := s.q.Columns[pair.Current]; column != nil {
			s.states[pair.Previous] = column[t-1]
		}
	}
	return engine.Step{States: s.states, First: t == 0}
}

// span visits the steps from first up to end, given the belief that comes back to the last of them.
func (s *sweep) span(ctx context.Context, depth, first, end int, last program.Saved) (err error) {
	if depth == len(s.kept) {
		s.kept = append(s.kept, nil)
	}
	stride, kept, later := (end-first+s.fan-1)/s.fan, slices.Grow(s.kept[depth][:0], s.room), last
	for t, left := end-1, (end-1-first)%stride; t >= first+stride; t, left = t-1, left-1 {
		if s.scratch, err = s.stepper.Backward(ctx, s.step(t), later, s.scratch); err != nil {
			return err
		}
		if later = s.scratch; left == 0 {
			kept, left = append(append(kept, later...), float64(len(later))), stride
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	s.kept[depth] = kept
	for t := first; t < end && err == nil; t += stride {
		if later = last; t+stride < end {
			top := len(kept) - 1
			start := top - int(kept[top])
			later, kept = kept[start:top], kept[:start]
		}
		if stride > 1 {
			err = s.span(ctx, depth+1, t, min(t+stride, end), later)
		} else if err = s.visit(t, s.step(t), later); err == nil {
			err = ctx.Err()
		}
	}
	return err
}
