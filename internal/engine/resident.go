package engine

import (
	"context"
	"slices"

	"github.com/juncture/juncture/internal/program"
)

// residents are the programs of a small model that serve all evidence. Findings
// enter as leaves of zeros and ones, and a run redoes only the steps that a
// changed leaf reaches.
type residents struct {
	// Evidence often lies only on childless variables, which needs fewer steps.
	onChildless, anywhere resident
}

type resident struct {
	compiled
	targets []int // of its goal
	all     bool
}

func (s *Solver) isResident(ctx context.Context, targets []int) (bool, error) {
	if s.Method != Auto && s.Method != ShaferShenoy || s.m.FewQueries {
		return false, nil
	}
	b, err := s.m.findBase(ctx)
	return err == nil && (b.resident || b.residentForAll && (targets == nil || 2*len(targets) > s.m.Visible)), err
}

func (s *Solver) residentMarginals(ctx context.Context, e *Evidence, targets []int, out []float64) (program.Number, error) {
	r := &s.resident.onChildless
	for v, childless := range s.m.childless[:s.m.Visible] {
		if !childless && e.Has(v) {
			r = &s.resident.anywhere
			break
		}
	}
	if !r.valid {
		if err := s.settle(ctx, r, e); err != nil {
			return program.Number{}, err
		}
	}
	if len(r.cutset) > 0 { // it cannot serve all evidence
		return s.plannedMarginals(ctx, e, targets, out)
	}
	if r.all != (targets == nil) || !slices.Equal(r.targets, targets) {
		r.targets, r.all = append(r.targets[:0], targets...), targets == nil
		r.aim(targets)
	}
	r.enter(e)
	s.cutset = nil
	if err := r.machine.Run(ctx, &r.goal); err != nil {
		return program.Number{}, err
	}
	z := r.total(0)
	if z.IsZero() {
		return z, ErrImpossible
	}
	s.eachTarget(targets, func(v int) { r.readMarginal(v, out[s.m.First[v]:s.m.First[v+1]]) })
	return z, nil
}

// settle compiles and loads a resident program.
func (s *Solver) settle(ctx context.Context, r *resident, e *Evidence) error {
	m, h := s.m, &s.shape
	h.start(m.Cards, mode{resident: true})
	h.give(wanted, nil, m.Visible)
	for v := range m.Visible {
		if r == &s.resident.anywhere || m.childless[v] {
			h.roles[v] |= entered
		}
	}
	s.pruner.prune(m, h, func(v int) bool { return h.roles[v]&entered != 0 })
	if err := s.compile(ctx, &r.compiled); err != nil {
		return err
	}
	if len(r.cutset) == 0 {
		r.loadWhole(m, e)
		r.all = true
	}
	return nil
}

// loadWhole binds c and loads its leaves, with every state alive. The evidence may be nil.
func (c *compiled) loadWhole(m *Model, e *Evidence) {
	c.bind(m)
	for v := range m.Cards {
		c.contents.setLive(m, v, nil)
	}
	c.load(m, e)
}
