package engine

import (
	"context"
	"slices"

	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/internal/slab"
)

// Marginals returns the total weight of the evidence, and writes each target's
// posterior to out at the place that [Model.First] gives. Nil targets stand for
// all visible variables, and an empty list for none.
func (s *Solver) Marginals(ctx context.Context, e *Evidence, targets []int, out []float64) (program.Number, error) {
	switch resident, err := s.isResident(ctx, targets); {
	case err != nil:
		return program.Number{}, err
	case resident:
		return s.residentMarginals(ctx, e, targets, out)
	case s.Method == Elimination && (targets == nil || len(targets) > 0):
		return s.eliminate(ctx, e, targets, out)
	}
	return s.plannedMarginals(ctx, e, targets, out)
}

// plannedMarginals answers with a program that is fitted to the evidence.
func (s *Solver) plannedMarginals(ctx context.Context, e *Evidence, targets []int, out []float64) (program.Number, error) {
	if err := s.shapeMarginals(e, targets); err != nil {
		return program.Number{}, err
	}
	return s.sum(ctx, e, targets, out)
}

func (s *Solver) shapeMarginals(e *Evidence, targets []int) error {
	if err := s.narrow(e, mode{method: s.Method}); err != nil {
		return err
	}
	if targets == nil || len(targets) > 0 {
		s.shape.give(wanted, targets, s.m.Visible)
	}
	s.pruner.prune(s.m, &s.shape, e.Has)
	return nil
}

// Marginal is [Solver.Marginals] for one target and with no total, which lets
// it leave out all that the evidence separates from the target.
func (s *Solver) Marginal(ctx context.Context, e *Evidence, target int, out []float64) error {
	targets := [...]int{target}
	resident, err := s.isResident(ctx, targets[:])
	if err != nil || resident || s.Method == Elimination {
		_, err = s.Marginals(ctx, e, targets[:], out)
		return err
	}
	if err := s.shapeMarginals(e, targets[:]); err != nil {
		return err
	}
	if s.witnessOutside(target) {
		s.pruner.keepComponent(s.m, &s.shape, target)
	}
	_, err = s.sum(ctx, e, targets[:], out)
	return err
}

// witnessOutside reports whether zeros alone show that the rest of the model allows the evidence.
func (s *Solver) witnessOutside(target int) bool {
	s.pruner.findComponents(s.m, &s.shape)
	s.state = s.state[:0]
	for v, size := range s.shape.sizes {
		if size > 1 && s.shape.roles[v]&barren == 0 && s.pruner.find(v) != s.pruner.find(target) {
			s.state = append(s.state, v)
		}
	}
	return s.domains.Witness(s.state)
}

// A tally adds up the marginals of a query's slices. It lives in the solver, so that threads reach it with no allocation.
type tally struct {
	targets, listed []int // the first is nil for all, and else the second
	out             []float64
	sums            []program.Number // beside out, if there is a cutset
	total           program.Number
}

// sum runs the solver's shape and reads the targets' marginals.
func (s *Solver) sum(ctx context.Context, e *Evidence, targets []int, out []float64) (program.Number, error) {
	c, err := s.prepare(ctx)
	if err != nil {
		return program.Number{}, err
	}
	t := &s.tally
	if t.targets, t.out, t.total = nil, out, (program.Number{}); targets != nil {
		t.listed = append(slices.Grow(t.listed[:0], 1), targets...)
		t.targets = t.listed
	}
	if len(c.cutset) > 0 {
		t.sums = slab.Zeroed(t.sums, len(out))
	}
	if err = s.tallySlices(ctx, c, e); err == nil && len(c.cutset) > 0 {
		s.eachTarget(targets, func(v int) {
			program.Normalise(t.sums[s.m.First[v]:s.m.First[v+1]], out[s.m.First[v]:])
		})
	}
	return t.total, err
}

// addSlice takes the slice that c has just run, whose total is z, into the tally.
func (s *Solver) addSlice(c *compiled, z program.Number) {
	t := &s.tally
	t.total = t.total.Plus(z)
	s.eachTarget(t.targets, func(v int) {
		p := t.out[s.m.First[v]:s.m.First[v+1]]
		c.readMarginal(v, p)
		for i := 0; len(c.cutset) > 0 && i < len(p); i++ {
			sum := &t.sums[s.m.First[v]+i]
			*sum = sum.Plus(z.Times(program.NumberOf(p[i])))
		}
	})
}

func (s *Solver) eachTarget(targets []int, visit func(v int)) {
	for _, v := range targets {
		visit(v)
	}
	for v := 0; targets == nil && v < s.m.Visible; v++ {
		visit(v)
	}
}

// readMarginal writes the posterior of all of v's states, the dead ones too.
func (c *compiled) readMarginal(v int, p []float64) {
	live := c.contents.live[v]
	if len(live) == 1 {
		p[0] = 1
	} else {
		c.machine.Normalise(c.sweep.Marginals[v], 0, p[:len(live)])
	}
	if len(live) == len(p) {
		return
	}
	for state, i := len(p)-1, len(live)-1; state >= 0; state-- {
		if i >= 0 && int(live[i]) == state {
			p[state] = p[i]
			i--
		} else {
			p[state] = 0
		}
	}
}
