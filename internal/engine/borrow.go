package engine

import (
	"context"
	"runtime"

	"github.com/juncture/juncture/internal/memlimit"
)

// A loan is the memory that a solver has taken for a large arena, from claims that it shares with other work.
type loan struct {
	bytes  int64
	claims []*memlimit.Claim
	own    memlimit.Claim // on the model's budget
}

// unclaimedBytes is so little memory that every core could have its own.
func (m *Model) unclaimedBytes() float64 { return m.MaxBytes / float64(8*runtime.GOMAXPROCS(0)) }

// borrow waits until there is room for c's arena: among the solvers that share the model's
// memory, and in the context's claim. A small one needs no leave.
func (s *Solver) borrow(ctx context.Context, c *compiled) error {
	bytes, outer := c.program.Bytes(), memlimit.ClaimOf(ctx)
	if float64(bytes) < s.m.unclaimedBytes() || !s.Shares && outer == nil {
		return nil
	}
	s.Return()
	c.machine.Release()
	l := &s.loan
	l.bytes, l.own = bytes, memlimit.Claim{Budget: s.m.memory}
	for _, claim := range [...]*memlimit.Claim{&l.own, outer} {
		if claim == nil || claim == &l.own && !s.Shares {
			continue
		}
		if err := claim.Take(ctx, bytes); err != nil {
			s.Return()
			return err
		}
		l.claims = append(l.claims, claim)
	}
	return nil
}

// Return gives up a large arena, so that other solvers may have the memory.
func (s *Solver) Return() {
	l := &s.loan
	if l.bytes == 0 {
		return
	}
	for i := range s.cache.slots {
		s.cache.slots[i].machine.Release()
	}
	for _, claim := range l.claims {
		claim.Give(l.bytes)
	}
	l.own.Close()
	l.bytes, l.claims = 0, l.claims[:0]
}
