package search

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/juncture/juncture/internal/distribution"
	"github.com/juncture/juncture/internal/kernel"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/pomdp/internal/space"
)

// A controller is a policy of finitely many modes that lead to one another. A backup makes a plan just one step longer,
// which is no use when thousands of steps count. A controller runs for ever, and a linear system gives what it earns.
//
// See Hansen (1998), Solving POMDPs by searching in policy space.
type controller []mode

type mode struct {
	sector, action int
	next           []int // by branch
}

// What it takes to build and solve one transition of that system.
const transitionWork, transitionBytes = 400, 100

// A distiller makes a controller of the plans that an agent would meet.
type distiller struct {
	*search
	modes   controller
	plans   []*plan       // by mode
	beliefs [][]float64   // by mode: the sum of those at which it was chosen
	members map[int][]int // by sector: its modes
	room    int64         // for more transitions
}

// distil returns a controller that takes about the given work, or nil if none is so small.
func (s *search) distil(work int64) controller {
	d := &distiller{search: s, members: map[int][]int{}}
	d.room = min(work/transitionWork, (s.limits.Bytes-s.bytes)/transitionBytes/2, 1<<22)
	least, w := -d.room, &s.workers[0]
	var starts, chances []float64
	for _, root := range s.Roots {
		starts = append(starts, root.Probability)
	}
	for end := s.work + work/2; s.work < end && d.room >= least; {
		root := s.Roots[distribution.Draw(starts, s.random)]
		sector := root.Sector
		w.belief = append(w.belief[:0], root.Belief...)
		for step := 0; step < 3*firstDepth && s.work < end; step++ {
			m := d.choose(sector, w.belief, d.room > 0)
			kernel.AddScaled(d.beliefs[m], d.beliefs[m], w.belief, 1)
			move := &s.Sectors[sector].Moves[d.modes[m].action]
			w.predicted, chances = move.Predict(w.predicted, w.belief), chances[:0]
			for i := range move.Branches {
				chances = append(chances, move.Branches[i].Probability(w.predicted))
			}
			sector = d.observe(&move.Branches[distribution.Draw(chances, s.random)])
			s.work += int64(300 + 2*move.Size())
		}
	}
	for m := 0; m < len(d.modes) && d.room >= least; m++ {
		d.link(m)
	}
	if d.room < least {
		return nil
	}
	return d.modes
}

// observe sets the first worker's belief to that after a branch of the move that it has predicted, and returns its sector.
func (d *distiller) observe(branch *space.Branch) int {
	w := &d.workers[0]
	w.belief = space.Zeros(w.belief, len(d.Sectors[branch.To].States))
	branch.Weigh(w.belief, w.predicted, 1/max(branch.Probability(w.predicted), negligible))
	return branch.To
}

// choose returns the best mode at a belief. It adds one for a better plan if it may, or if the sector has none.
func (d *distiller) choose(sector int, belief []float64, grow bool) int {
	best, most := -1, math.Inf(-1)
	for _, m := range d.members[sector] {
		if value := space.Dot(belief, d.plans[m].Values); value > most {
			best, most = m, value
		}
	}
	if d.work += int64(len(d.members[sector]) * (4 + len(belief)/4)); best >= 0 && !grow {
		return best
	}
	p := d.stages[0][sector].plans.Highest(&d.workers[0].query, belief, 0, math.Inf(-1))
	if space.Dot(belief, p.Values) <= most+d.noise {
		return best
	}
	d.Sectors[sector].Moves[p.Action].Outcomes(func(_, _, _ int, _ float64) { d.room-- })
	d.members[sector] = append(d.members[sector], len(d.modes))
	d.modes, d.plans, d.beliefs = append(d.modes, mode{sector: sector, action: p.Action}), append(d.plans, p), append(d.beliefs, slices.Clone(belief))
	return len(d.modes) - 1
}

// link gives a mode its successors. A trace of every state gives a meaning even to the signals that it does not expect.
func (d *distiller) link(m int) {
	w, move := &d.workers[0], &d.Sectors[d.modes[m].sector].Moves[d.modes[m].action]
	for i := range d.beliefs[m] {
		d.beliefs[m][i] += 1e-9
	}
	w.predicted = move.Predict(w.predicted, d.beliefs[m])
	next := make([]int, len(move.Branches))
	for i := range next {
		sector := d.observe(&move.Branches[i])
		next[i] = d.choose(sector, w.belief, false)
	}
	d.modes[m].next = next
}

// adopt adds a plan for each mode of a controller, and keeps the controller if it is the best so far.
func (s *search) adopt(ctx context.Context, c controller) {
	first := make([]int, len(c)+1)
	for m := range c {
		first[m+1] = first[m] + len(s.Sectors[c[m].sector].States)
	}
	values := s.evaluate(ctx, c, first)
	if values == nil {
		return
	}
	plans := make([]plan, len(c))
	for m := range c {
		p := &plans[m]
		s.births++
		p.Action, p.Values, p.home, p.birth = c[m].action, values[first[m]:first[m+1]], &s.stages[0][c[m].sector], s.births
		for _, next := range c[m].next {
			p.next = append(p.next, &plans[next])
		}
		s.hold(p)
		s.bytes += int64(96 + 8*len(p.Values) + 8*len(p.next))
	}
	worth := 0.0
	for i, n := range s.roots {
		best := n.home.fallback
		for m := range plans {
			if p := &plans[m]; p.home == n.home && space.Dot(n.belief, p.Values) > space.Dot(n.belief, best.Values) {
				best = p
			}
		}
		value := space.Dot(n.belief, best.Values)
		if worth += s.Roots[i].Probability * value; value > n.lower {
			n.plan, n.lower = best, value
		}
	}
	if s.controller == nil || worth > s.worth {
		s.controller, s.worth = c, worth
	}
}

// evaluate returns a lower bound on what a controller earns in each mode and state, or nil if it is cut short.
func (s *search) evaluate(ctx context.Context, c controller, first []int) []float64 {
	b := mdp.Builder{Terms: mdp.Terms{States: mdp.Numbered(first[len(c)]), Actions: mdp.Numbered(1), Discount: s.Discount}}
	for m := range c {
		move := &s.Sectors[c[m].sector].Moves[c[m].action]
		move.Outcomes(func(from, branch, to int, probability float64) {
			b.Add(first[m]+from, 0, first[c[m].next[branch]]+to, probability, move.Reward[from])
			s.work += transitionWork
		})
	}
	return s.solve(ctx, &b, -1)
}

// solve returns the values of a process, moved up or down by their error as the sign says, or nil if it is cut short.
func (s *search) solve(ctx context.Context, b *mdp.Builder, sign float64) []float64 {
	m, err := b.Build()
	if err != nil {
		return nil
	}
	opt := mdp.Options{Epsilon: max(s.limits.Epsilon, s.finest()) / 4, Threads: s.limits.Threads}
	if !s.limits.Deadline.IsZero() {
		opt.Time = max(time.Until(s.limits.Deadline), 1)
	}
	solution, err := mdp.Solve(ctx, m, opt)
	if err != nil || !(solution.ErrorBound < s.Scale()) {
		return nil
	}
	for i := range solution.Values {
		solution.Values[i] += sign * solution.ErrorBound
	}
	return solution.Values
}
