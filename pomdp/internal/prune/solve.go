package prune

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/parallel"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/pomdp/internal/space"
)

// batch is how many jobs may run at once.
const batch = 8

type solver struct {
	*space.Space
	limits       space.Limits
	tolerance    float64 // what one pruning may lose
	prunings     float64 // the most whose losses add up in one backup
	spent, bytes int64
	pruners      []pruner
}

// Solve iterates to the horizon or, if there is none, until the bounds are within epsilon.
// Reaching a limit is an error before the horizon, and before the first step.
func Solve(ctx context.Context, sp *space.Space, limits space.Limits) (*space.Result, error) {
	s := &solver{Space: sp, limits: limits, bytes: sp.Bytes, pruners: make([]pruner, limits.Threads)}
	for i := range s.pruners {
		s.pruners[i].solver = s
	}
	for _, sector := range sp.Sectors {
		for _, move := range sector.Moves {
			s.prunings = max(s.prunings, float64(2*len(move.Branches)+1))
		}
	}
	last, values := sp.Last(), make([][]space.Vector, len(sp.Sectors))
	for k := range values {
		values[k] = []space.Vector{{Values: sp.Column(last, k, 0)}}
	}
	iterate := s.endless
	if sp.Horizon > 0 {
		iterate = s.finite
	}
	result, err := iterate(ctx, values)
	if _, ok := errors.AsType[limitError](err); ok {
		return nil, fmt.Errorf("%w: incremental pruning reached %w; the point-based method gives bounds whenever it stops", model.ErrLimit, err)
	}
	if err == nil {
		result.Work = s.spent
	}
	return result, err
}

func (s *solver) finite(ctx context.Context, values [][]space.Vector) (*space.Result, error) {
	s.tolerance = max(s.limits.Epsilon/(s.prunings*s.Steps), s.Scale()*0x1p-52)
	result, lost := &space.Result{Stop: space.Converged}, 0.0
	for range s.Horizon {
		var loss float64
		var err error
		if values, loss, err = s.backUp(ctx, values); err != nil {
			return nil, err
		}
		result.Vectors, lost = append(result.Vectors, values), loss+s.Discount*lost
		for _, vectors := range values {
			s.bytes += int64(24 + len(vectors)*(32+8*len(vectors[0].Values)))
		}
	}
	slices.Reverse(result.Vectors)
	result.Lower = s.Value(values)
	if result.Upper = result.Lower + lost; lost > s.limits.Epsilon {
		result.Stop = space.Rounding
	}
	return result, nil
}

// endless bounds the best value by the change in one step. If that lies between fall and rise at every
// belief, all later steps together change it by between these, times discount/(1 - discount).
func (s *solver) endless(ctx context.Context, values [][]space.Vector) (result *space.Result, err error) {
	ahead, span := s.Discount/(1-s.Discount), (s.Most-s.Least)*(1-s.Discount)
	narrowest, stalled := math.Inf(1), 0.0
	for {
		// While the values still move much, finer vectors would be wasted.
		s.tolerance = max(span*(1-s.Discount)/(8*s.prunings), s.Scale()*0x1p-52)
		next, loss, err := s.backUp(ctx, values)
		var fall, rise float64
		if err == nil {
			fall, rise, err = s.change(ctx, values, next)
		}
		if stop, ok := errors.AsType[limitError](err); ok && result != nil {
			result.Stop = space.Stop(stop)
			return result, nil
		} else if err != nil {
			return nil, err
		}
		values, span = next, min(span, rise-fall)
		value := s.Value(values)
		lower, upper := value+ahead*fall, value+ahead*rise+loss/(1-s.Discount)
		if stalled++; upper-lower < narrowest {
			narrowest, stalled = upper-lower, 0
			result = &space.Result{Vectors: [][][]space.Vector{shifted(values, ahead*fall)}, Lower: lower, Upper: max(lower, upper)}
		}
		s.limits.Report(result.Lower, result.Upper, s.spent)
		if result.Stop = space.Converged; narrowest <= s.limits.Epsilon {
			return result, nil
		}
		if result.Stop = space.Rounding; stalled > 20+ahead {
			return result, nil
		}
	}
}

func shifted(values [][]space.Vector, by float64) [][]space.Vector {
	moved := make([][]space.Vector, len(values))
	for k, vectors := range values {
		for _, v := range vectors {
			v.Values = slices.Clone(v.Values)
			for i := range v.Values {
				v.Values[i] += by
			}
			moved[k] = append(moved[k], v)
		}
	}
	return moved
}

// backUp returns the vectors of one step more, by sector, and the most that pruning lost.
func (s *solver) backUp(ctx context.Context, later [][]space.Vector) (values [][]space.Vector, loss float64, err error) {
	parts, losses := make([][]space.Vector, len(s.Sectors)*s.Actions), make([]float64, len(s.Sectors)*s.Actions)
	if err := s.share(len(parts), func(p *pruner, i int) (err error) {
		parts[i], losses[i], err = p.action(ctx, i/s.Actions, i%s.Actions, later)
		return err
	}); err != nil {
		return nil, 0, err
	}
	values, loss = make([][]space.Vector, len(s.Sectors)), slices.Max(losses)
	losses = losses[:len(values)]
	err = s.share(len(values), func(p *pruner, k int) (err error) {
		values[k], losses[k], err = p.filter(ctx, slices.Concat(parts[k*s.Actions:][:s.Actions]...))
		return err
	})
	return values, loss + slices.Max(losses), err
}

// change returns bounds on the new value less the old one, over all beliefs.
func (s *solver) change(ctx context.Context, old, next [][]space.Vector) (fall, rise float64, err error) {
	n := len(old)
	excess := make([]float64, 2*n)
	err = s.share(2*n, func(p *pruner, i int) (err error) {
		if i < n {
			excess[i], err = p.excess(ctx, old[i], next[i])
		} else {
			excess[i], err = p.excess(ctx, next[i-n], old[i-n])
		}
		return err
	})
	return -slices.Max(excess[:n]), slices.Max(excess[n:]), err
}

// share does jobs on all threads, a few at a time. Each job of a batch may use all the work that
// was left before the batch, so that whether it fails does not depend on the threads.
func (s *solver) share(jobs int, do func(p *pruner, job int) error) error {
	for first := 0; first < jobs; first += batch {
		var faults [batch]error
		var work [batch]int64
		parallel.Each(len(s.pruners), min(batch, jobs-first), func(thread, i int) {
			p := &s.pruners[thread]
			p.work = 1000
			faults[i] = do(p, first+i)
			work[i] = p.work
		})
		for i, err := range faults {
			if err != nil {
				return err
			}
			s.spent += work[i]
		}
	}
	return nil
}
