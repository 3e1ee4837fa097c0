package engine

import (
	"cmp"
	"context"
	"runtime"
	"sync/atomic"

	"github.com/juncture/juncture/internal/parallel"
	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/internal/support"
)

// A slicer walks the states of a cutset. It queues them, and has its runners work through the queue side by side.
type slicer struct {
	branches []support.Domains // one for each variable of the cutset
	states   []int32           // likewise
	runners  []*compiled
	twins    []*compiled // the runners past the first, kept for their memory
	queue    []int32     // the states of one waiting slice after another
	waiting  int
	found    bool
}

// queueLength is how many slices may wait for each runner past the first. Waking a thread can take as long as a slice.
const queueLength = 64

// sideBySideWork is the multiply-adds of the shortest slice that is worth waking a thread for.
const sideBySideWork = 5e5

// eachSlice runs c once for every possible state of its cutset, and visits those
// whose total is not zero. It returns ErrImpossible if there is none.
func (s *Solver) eachSlice(ctx context.Context, c *compiled, e *Evidence, visit func(z program.Number)) error {
	s.slicer.runners = append(s.slicer.runners[:0], c)
	return s.runSlices(ctx, e, func(_ *compiled, z program.Number) { visit(z) })
}

// tallySlices adds every slice to the tally, in order. Each thread gets a copy of c, if there is room.
func (s *Solver) tallySlices(ctx context.Context, c *compiled, e *Evidence) error {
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
	err := s.runSlices(ctx, e, s.addSlice)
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
	if c.machine.Progress = nil; len(k.runners) == 1 {
		c.machine.Progress = s.report
	}
	if s.cutset = nil; c.cramped || c.method == Cutset {
		s.cutset = c.cutset
	}
	s.done, s.step, s.total = 0, c.program.MultiplyAdds(), c.program.MultiplyAdds()*c.slices()
	s.report(0)
	for len(k.branches) < len(c.cutset) {
		k.branches = append(k.branches, support.Domains{})
	}
	k.states, k.queue, k.waiting, k.found = k.states[:0], k.queue[:0], 0, false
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
	c, depth := k.runners[0], len(k.states)
	if depth == len(c.cutset) {
		k.queue = append(k.queue, k.states...)
		if k.waiting++; k.waiting <= queueLength*(len(k.runners)-1) {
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

// runWaiting runs the slices in the queue, and visits them in order.
func (s *Solver) runWaiting(ctx context.Context, e *Evidence, visit func(*compiled, program.Number)) (err error) {
	k := &s.slicer
	if k.waiting == 1 {
		if err = s.runSlice(ctx, k.runners[0], e, 0); err == nil {
			s.visitSlice(k.runners[0], visit)
		}
	} else {
		err = s.tallySideBySide(ctx, e) // only a tally has several runners
	}
	k.queue, k.waiting = k.queue[:0], 0
	return err
}

func (s *Solver) tallySideBySide(ctx context.Context, e *Evidence) (fault error) {
	k := &s.slicer
	var turn atomic.Int64
	var panicked atomic.Bool
	parallel.Each(len(k.runners), k.waiting, func(thread, i int) {
		finished := false
		defer func() {
			if !finished {
				panicked.Store(true) // or the later slices would wait for ever
			}
		}()
		err := ctx.Err()
		if err == nil {
			err = s.runSlice(ctx, k.runners[thread], e, i)
		}
		for turn.Load() < int64(i) {
			if runtime.Gosched(); panicked.Load() {
				return
			}
		}
		if fault = cmp.Or(fault, err); fault == nil {
			s.visitSlice(k.runners[thread], s.addSlice)
			s.report(0)
		}
		finished = true
		turn.Add(1)
	})
	return fault
}

// runSlice runs slice i of the queue on c.
func (s *Solver) runSlice(ctx context.Context, c *compiled, e *Evidence, i int) error {
	for j, v := range c.cutset {
		c.contents.fix(s.m, v, s.slicer.queue[i*len(c.cutset)+j])
	}
	c.load(s.m, e)
	return c.machine.Run(ctx, &c.goal)
}

func (s *Solver) visitSlice(c *compiled, visit func(*compiled, program.Number)) {
	s.done += s.step
	if z := c.total(0); !z.IsZero() {
		s.slicer.found = true
		visit(c, z)
	}
}
