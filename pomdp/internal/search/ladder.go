package search

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/pomdp/internal/space"
)

// patient is the discount from which backups alone close the gap too slowly.
const patient = 0.985

// rungs are the lesser discounts by which a search climbs to one near 1. Each is quicker to solve than the next.
var rungs = []float64{0.95, 0.99, 0.999, 0.9999}

// Solve searches until the bounds at the start are within epsilon, or a limit is reached.
func Solve(ctx context.Context, sp *space.Space, limits space.Limits, seed uint64) (*space.Result, error) {
	var below *search
	var work int64
	ladder := slices.DeleteFunc(slices.Clone(rungs), func(discount float64) bool {
		return sp.Horizon > 0 || sp.Discount < patient || 1-discount < 4*(1-sp.Discount)
	})
	for i, discount := range ladder {
		part := limits.Part(1 / float64(len(ladder)+1-i))
		part.Bytes /= 2 // the next search begins while this one is held
		part.Epsilon *= (1 - sp.Discount) / (1 - discount)
		part.Report = func(_, _ float64, more int64) { limits.Report(sp.Least, sp.Most, work+more) }
		s := newSearch(sp.Under(discount), part, seed)
		if _, err := s.run(ctx, below); errors.Is(err, model.ErrLimit) {
			break
		} else if err != nil {
			return nil, err
		}
		s.improve(ctx)
		below, work, limits.Work = s, work+s.work, limits.Work-s.work
	}
	report := limits.Report
	limits.Report = func(lower, upper float64, more int64) { report(lower, upper, work+more) }
	s := newSearch(sp, limits, seed)
	stop, err := s.run(ctx, below)
	if err != nil {
		return nil, err
	}
	result := &space.Result{Vectors: s.extract(), Stop: stop, Work: work + s.work}
	_, upper := s.bounds()
	result.Lower = s.Value(result.Vectors[0])
	result.Upper = max(upper, result.Lower)
	return result, nil
}

// improve turns the plans into a controller, with a share of the work so far.
func (s *search) improve(ctx context.Context) {
	const least = 1 << 20
	if c := s.distil(max(s.work/4, least)); c != nil {
		s.adopt(ctx, c)
	}
	s.improved = s.work
}

// inherit takes over what a search found at a lesser discount. If no value was above some most there, to weigh
// the future more adds at most that much, times the rise in the discount, at every step.
func (s *search) inherit(ctx context.Context, below *search) {
	most := math.Inf(-1)
	for k := range s.Sectors {
		most = max(most, slices.Max(below.stages[0][k].corner))
	}
	rise := (s.Discount - below.Discount) * (most + below.finest()) / (1 - s.Discount)
	for k := range s.Sectors {
		r, old := &s.stages[0][k], &below.stages[0][k]
		for i, value := range old.corner {
			r.corner[i] = min(r.corner[i], value+rise)
		}
		old.points.Revise(func(point *node) (float64, bool) {
			n := s.reach(r, point.belief, r.ceiling(point.belief), r.fallback)
			n.found.plan, n.found.upper = n.plan, point.upper+rise
			s.commit(n)
			return 0, true
		})
	}
	for i, n := range s.roots {
		n.upper = min(n.upper, below.roots[i].upper+rise)
	}
	if below.controller != nil {
		s.adopt(ctx, below.controller)
	}
}

// sighted returns an upper bound on the value of each state to an agent that sees it. Sweeps would take too long to find one.
func (s *search) sighted(ctx context.Context) []float64 {
	if float64(len(s.Transition.Column))*transitionBytes > float64(s.limits.Bytes-s.bytes) {
		return nil
	}
	b := mdp.Builder{Terms: mdp.Terms{States: mdp.Numbered(s.States), Actions: mdp.Numbered(s.Actions), Discount: s.Discount}}
	for row, reward := range s.Reward {
		states, chances := s.Transition.Row(row)
		for i, next := range states {
			b.Add(row/s.Actions, row%s.Actions, int(next), chances[i], reward)
		}
	}
	s.work += int64(len(s.Transition.Column)) * transitionWork / 4
	return s.solve(ctx, &b, 1)
}
