// Package search bounds the best value of a POMDP from both sides, by backing up the beliefs
// that matter most to the start. It follows heuristic search value iteration (Smith and Simmons
// 2005), but sends many trials down together, so that each level of beliefs can be shared among threads.
package search

import (
	"context"
	"math/rand/v2"

	"github.com/juncture/juncture/internal/parallel"
	"github.com/juncture/juncture/pomdp/internal/space"
)

const (
	maxTrials = 16 // in one round
	// firstDepth, times the round, bounds a trial, lest a discount near 1 spend all the work on the first.
	firstDepth = 100
	// greedyShare of the trials follow the best plan, and go deep, to raise the lower bound. The others follow
	// the best hope, and end sooner.
	greedyShare = 0.15
	// cornerShare of the steps go to a belief that is sure of the state, as every upper bound leans on those.
	cornerShare = 0.03
	// leastGain is what a new plan must gain, as a share of the node's gap spread over the steps that count.
	leastGain = 0.02
	// idleRounds is how long scans go on considering a plan that no backup chooses.
	idleRounds = 4
)

type search struct {
	*space.Space
	limits          space.Limits
	blind, informed []space.Table // by stage
	stages          [][]region
	roots           []*node
	scale           float64 // brings every value into [-1, 1]
	noise           float64 // a smaller gain is taken for rounding
	random          *rand.Rand
	workers         []worker

	changed              []*region // in this round
	round, level, births int
	work, bytes          int64

	controller controller // the best so far
	worth      float64    // of that, at the start
	improved   int64      // the work at which the latest was made
}

func newSearch(sp *space.Space, limits space.Limits, seed uint64) *search {
	s := &search{
		Space: sp, limits: limits, scale: 1 / sp.Scale(), noise: sp.Scale() * 0x1p-50,
		random: rand.New(rand.NewPCG(seed, 0)), workers: make([]worker, limits.Threads),
	}
	for i := range s.workers {
		s.workers[i].search = s
	}
	return s
}

// run searches until it must stop. It starts from a search at a lesser discount, unless that is nil.
func (s *search) run(ctx context.Context, below *search) (stop space.Stop, err error) {
	climbing := below != nil
	if err := s.begin(ctx, climbing); err != nil {
		return "", err
	}
	if climbing {
		s.inherit(ctx, below)
	}
	for stop == "" && ctx.Err() == nil {
		lower, upper := s.bounds()
		s.limits.Report(lower, upper, s.work)
		switch stop = s.passed(); {
		case upper-lower <= s.limits.Epsilon:
			stop = space.Converged
		case upper-lower <= s.finest():
			stop = space.Rounding
		case stop != "":
		case climbing && s.round > 0 && s.work > s.improved*3/2:
			s.improve(ctx)
		default:
			s.explore(ctx, upper-lower)
		}
	}
	return stop, ctx.Err()
}

// finest is the gap that rounding alone may leave.
func (s *search) finest() float64 { return 4 * s.noise * s.Steps }

func (s *search) passed() space.Stop { return s.limits.Passed(s.work, s.bytes) }

// begin makes the regions and the roots. If it is climbing from a lesser discount, their first bounds count for less.
func (s *search) begin(ctx context.Context, climbing bool) error {
	cells := 0
	for _, sector := range s.Sectors {
		cells += len(sector.States)
	}
	bytes := float64(s.Bytes) + float64(s.Horizon+1)*
		(16*float64(s.Actions)*float64(s.States+cells)+136*float64(cells)+float64(len(s.Sectors))*float64(1024+128*s.Actions))
	if err := space.CheckMemory("the first bounds", bytes, s.limits.Bytes); err != nil {
		return err
	}
	s.bytes = int64(bytes)
	share, sighted := 0.5, []float64(nil)
	if climbing {
		share, sighted = 0.25, s.sighted(ctx)
	}
	phases := [...]space.Limits{s.limits.Part(share / 3), s.limits.Part(2 * share / 3), s.limits.Part(share)}
	s.blind, s.informed = s.Bounds(max(s.limits.Epsilon, s.finest())/4, sighted, func(phase int, work int64) bool {
		s.work += work
		return ctx.Err() == nil && phases[phase].Passed(s.work, 0) == ""
	})
	s.stages = make([][]region, s.Horizon+1)
	for t := s.Horizon; t >= 0; t-- {
		s.stages[t] = make([]region, len(s.Sectors))
		for k := range s.Sectors {
			r := &s.stages[t][k]
			r.Sector, r.stage, r.sector, r.later = &s.Sectors[k], t, k, s.stages[min(t+1, s.Horizon)]
			s.open(r)
		}
	}
	s.blind, s.informed = nil, nil
	for _, root := range s.Roots {
		r := &s.stages[0][root.Sector]
		best := r.fallback
		for _, p := range r.blind {
			if space.Dot(root.Belief, p.Values) > space.Dot(root.Belief, best.Values) {
				best = p
			}
		}
		s.roots = append(s.roots, s.reach(r, root.Belief, r.ceiling(root.Belief), best))
	}
	return nil
}

func (s *search) bounds() (lower, upper float64) {
	for i, n := range s.roots {
		lower, upper = lower+s.Roots[i].Probability*n.lower, upper+s.Roots[i].Probability*n.upper
	}
	return lower, upper
}

// backUp backs up the nodes of a level against the same bounds, then publishes the results in
// order. So the outcome does not depend on the number of threads.
func (s *search) backUp(level []*node, up bool) {
	parallel.Each(len(s.workers), len(level), func(thread, i int) { s.workers[thread].backup(level[i], up) })
	for i := range s.workers {
		w := &s.workers[i]
		s.work, s.bytes = s.work+w.work+5*w.query.Work/2, s.bytes+w.bytes
		w.work, w.bytes, w.query.Work = 0, 0, 0
	}
	s.work += int64(200 + 250*len(level))
	for _, n := range level {
		s.commit(n)
	}
}
