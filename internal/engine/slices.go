package engine

import (
	"cmp"
	"context"

	"github.com/juncture/juncture/internal/parallel"
	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/internal/slab"
	"github.com/juncture/juncture/internal/support"
)

// A slicer walks the states of a cutset. It loads each into the next of its runners, and runs them together once all have one.
type slicer struct {
	branches []support.Domains // one for each variable of the cutset
	states   []int32           // likewise
	runners  []*compiled
	twins    []*compiled // the runners past the first, kept for their memory
	faults   []error
	waiting  int
	found    bool
}

// sideBySideWork is the multiply-adds of the shortest slice that is worth waking a thread for.
const sideBySideWork = 5e5

// eachSlice runs c once for every possible state of its cutset, and visits those
// whose total is not zero. It returns ErrImpossible if there is none.
func (s *Solver) eachSlice(ctx context.Context, c *compiled, e *Evidence, visit func(z program.Number)) error {
	s.slicer.runners = append(s.slicer.runners[:0], c)
	return s.runSlices(ctx, e, func(_ *compiled, z program.Number) { visit(z) })
}

// eachSliceAnywhere is [Solver.eachSlice] with a copy of c for each thread, if there is room. The visits keep their order.
func (s *Solver) eachSliceAnywhere(ctx context.Context, c *compiled, e *Evidence, visit func(*compiled, program.Number)) error {
	k := &s.slicer
	k.runners = append(k.runners[:0], c)
	copies := min(float64(s.Threads), c.slices(), s.m.unclaimedBytes()/float64(c.program.Bytes()))
	for i := 0; i+1 < int(copies) && c.program.MultiplyAdds() >= sideBySideWork; i++ {
		if i == len(k.twins) {
			k.twins = append(k.twins, new(compiled))
		}
		k.twins[i].blueprint = c.blueprint
		k.twins[i].bind(s.m)
		k.runners = append(k.runners, k.twins[i])
	}
	err := s.runSlices(ctx, e, visit)
	for _, twin := range k.runners[1:] {
		if twin.machine.Bytes() > sharedBytes {
			twin.machine.Release()
		}
	}
	return err
}

func (s *Solver) runSlices(ctx context.Context, e *Evidence, visit func(*compiled, program.Number)) error {
	k := &s.slicer
	c := k.runners[0]
	for _, runner := range k.runners {
		runner.contents.setDomains(s.m, &s.domains)
		runner.machine.Threads = s.Threads / len(k.runners)
	}
	c.machine.Progress = s.report
	if s.cutset = nil; c.cramped || c.method == Cutset {
		s.cutset = c.cutset
	}
	s.done, s.total = 0, c.program.MultiplyAdds()*c.slices()
	s.report(0)
	for len(k.branches) < len(c.cutset) {
		k.branches = append(k.branches, support.Domains{})
	}
	k.states, k.waiting, k.found = k.states[:0], 0, false
	err := s.branch(ctx, e, &s.domains, s.total, visit)
	if err == nil && k.waiting > 0 {
		err = s.runWaiting(ctx, e, visit)
		s.report(0)
	}
	if err == nil && !k.found {
		err = ErrImpossible
	}
	return err
}

// branch takes the slices in which the cutset's first variables are as d has them. Their work is given.
func (s *Solver) branch(ctx context.Context, e *Evidence, d *support.Domains, work float64, visit func(*compiled, program.Number)) error {
	k := &s.slicer
	c, depth := k.runners[k.waiting], len(k.states)
	if depth == len(c.cutset) {
		for i, v := range c.cutset {
			c.contents.fix(s.m, v, k.states[i])
		}
		if k.waiting++; k.waiting < len(k.runners) {
			return nil
		}
		return s.runWaiting(ctx, e, visit)
	}
	v, next := c.cutset[depth], &k.branches[depth]
	work /= float64(c.sizes[v])
	for state, alive := range s.domains.Alive(v) {
		if !alive {
			continue
		}
		if next.Copy(d); next.Fix(v, state) && next.Propagate() {
			k.states = append(k.states[:depth], int32(state))
			if err := s.branch(ctx, e, next, work, visit); err != nil {
				return err
			}
		} else {
			s.done += work
		}
		s.report(0)
		if err := ctx.Err(); err != nil { // a short run never looks
			return err
		}
	}
	return nil
}

// runWaiting runs the slices that are loaded, and visits them in order.
func (s *Solver) runWaiting(ctx context.Context, e *Evidence, visit func(*compiled, program.Number)) error {
	k := &s.slicer
	runners := k.runners[:k.waiting]
	k.waiting, k.faults = 0, slab.Zeroed(k.faults, len(runners))
	s.step = float64(len(runners)) * k.runners[0].program.MultiplyAdds() // the first reports for all
	if len(runners) == 1 {
		runners[0].machine.Threads = s.Threads
		k.faults[0] = runners[0].run(ctx, s.m, e)
	} else {
		parallel.Each(len(runners), len(runners), func(_, i int) { k.faults[i] = runners[i].run(ctx, s.m, e) })
	}
	if err := cmp.Or(k.faults...); err != nil {
		return err
	}
	s.done += s.step
	for _, c := range runners {
		if z := c.total(0); !z.IsZero() {
			k.found = true
			visit(c, z)
		}
	}
	return nil
}

func (c *compiled) run(ctx context.Context, m *Model, e *Evidence) error {
	c.load(m, e)
	return c.machine.Run(ctx, &c.goal)
}
