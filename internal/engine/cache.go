package engine

import (
	"context"
	"slices"
)

// A cache holds a solver's compiled shapes. A shape that it has never seen goes
// into the first slot, so a stream of new shapes stays in one stretch of memory
// and evicts nothing.
type cache struct {
	slots [4]compiled
	seen  [32]uint64 // hashes of the latest shapes
	clock int
}

// find returns the slot that holds the shape, or else the one to compile it into.
func (k *cache) find(h *shape) (c *compiled, found bool) {
	k.clock++
	c = &k.slots[1]
	for i := range k.slots {
		slot := &k.slots[i]
		if slot.valid && slot.equal(h) {
			slot.lastUse = k.clock
			return slot, true
		}
		if i > 0 && slot.lastUse < c.lastUse {
			c = slot
		}
	}
	if hash := h.hash(); !slices.Contains(k.seen[:], hash) {
		c, k.seen[k.clock%len(k.seen)] = &k.slots[0], hash
	}
	c.lastUse = k.clock
	return c, false
}

// sharedBytes is how much memory a solver's idle programs may hold on to.
const sharedBytes = 32 << 20

// makeRoom releases the arenas of the other slots if they and c's would be too much.
func (k *cache) makeRoom(c *compiled, limit float64) {
	idle := 0.0
	for i := range k.slots {
		if other := &k.slots[i]; other != c {
			idle += float64(other.machine.Bytes())
			if idle > sharedBytes || idle+float64(c.program.Bytes()) > limit {
				other.machine.Release()
			}
		}
	}
}

// prepare returns the solver's shape, compiled and ready to be loaded.
func (s *Solver) prepare(ctx context.Context) (*compiled, error) {
	c, found := s.cache.find(&s.shape)
	if !found {
		if err := s.compile(ctx, c); err != nil {
			return nil, err
		}
	}
	if !found || c.machine.Bytes() == 0 {
		s.cache.makeRoom(c, s.m.MaxBytes)
		if err := s.borrow(ctx, c); err != nil {
			return nil, err
		}
		c.bind(s.m)
	}
	return c, nil
}

// compile plans the solver's shape into c. It allocates no table.
func (s *Solver) compile(ctx context.Context, c *compiled) error {
	if err := s.plan(ctx, c); err != nil {
		return err
	}
	err := c.fit(ctx, s.m)
	c.valid = err == nil
	return err
}

func (s *Solver) plan(ctx context.Context, c *compiled) error {
	c.valid = false
	c.copy(&s.shape)
	var known []int
	if s.m.Thorough || c.resident || c.batch {
		b, err := s.m.findBase(ctx)
		if err != nil {
			return err
		}
		known = b.order
	}
	return s.planTree(ctx, c, known)
}
