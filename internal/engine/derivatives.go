package engine

import (
	"context"
	"fmt"

	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/model"
)

// A Gradient is a total weight with its derivatives by some tables, zeros included.
type Gradient struct {
	Total program.Number
	By    [][]program.Number // nil for a table that takes no part
}

// ByCells differentiates the weight of the evidence by each cell of each factor. It leaves
// out the factors that the findings separate from the target, and those of a directed model
// that have no evidence on or below them: they only multiply the total by a constant.
func (s *Solver) ByCells(ctx context.Context, e *Evidence, target int) (Gradient, error) {
	s.shapeDerivatives(e)
	s.pruner.findComponents(s.m, &s.shape)
	s.pruner.keepComponent(s.m, &s.shape, target)
	c, err := s.prepareDerivatives(ctx)
	if err != nil {
		return Gradient{}, err
	}
	tables := c.sweep.Derivatives[:len(c.factors)]
	g, err := s.differentiate(ctx, c, e, tables, len(s.m.Factors))
	for leaf := 0; err == nil && leaf < len(tables); leaf++ {
		f := c.factors[leaf]
		g.By[f] = c.readScaled(tables[leaf], &s.m.sources[f], len(s.m.Factors[f].Values), g.Total)
	}
	return g, err
}

// ByWeights differentiates the weight of the evidence by each variable's likelihood. A
// derivative is the joint weight of a state and of all the evidence but that likelihood.
func (s *Solver) ByWeights(ctx context.Context, e *Evidence) (Gradient, error) {
	s.shapeDerivatives(e)
	c, err := s.prepareDerivatives(ctx)
	if err != nil {
		return Gradient{}, err
	}
	tables := c.sweep.Derivatives[len(c.factors):]
	g, err := s.differentiate(ctx, c, e, tables, s.m.Visible)
	for i := 0; err == nil && i < len(tables); i++ {
		v := c.entries[i]
		layout := program.NewSource([]int{v}, s.m.Cards, nil)
		g.By[v] = c.readScaled(tables[i], &layout, s.m.Cards[v], g.Total)
	}
	return g, err
}

// shapeDerivatives lets only the findings rule states out, since a zero may have a derivative.
func (s *Solver) shapeDerivatives(e *Evidence) {
	h := &s.shape
	h.start(s.m.Cards, mode{derive: true})
	for v, state := range e.States {
		if len(e.Weights[v]) > 0 {
			h.roles[v] |= entered
		}
		if state != Unobserved {
			h.sizes[v] = 1
		}
	}
	s.pruner.prune(s.m, h, e.Has)
}

// prepareDerivatives is [Solver.prepare] with a derivative for every leaf, the likelihoods too.
func (s *Solver) prepareDerivatives(ctx context.Context) (*compiled, error) {
	if c, found := s.cache.find(&s.shape); !found {
		if err := s.plan(ctx, c); err != nil {
			return nil, err
		}
		c.query.Derive += len(c.entries)
		c.query.Wanted = c.wanted // none is, but the forward tables are then kept for a run with other likelihoods
		if err := c.fit(ctx, s.m); err != nil {
			return nil, err
		}
		// A slice whose total is zero would lose its derivatives.
		if len(c.cutset) > 0 {
			return nil, fmt.Errorf("%w: derivatives need more memory than the query may take", model.ErrLimit)
		}
		c.valid = true
		c.machine.Release()
	}
	return s.prepare(ctx)
}

// differentiate runs c as far as the results need. It returns the total, and room for some tables.
func (s *Solver) differentiate(ctx context.Context, c *compiled, e *Evidence, results []program.Table, tables int) (Gradient, error) {
	for v := range s.m.Cards {
		if v < s.m.Visible && e.States[v] != Unobserved {
			c.contents.fix(s.m, v, e.States[v])
		} else {
			c.contents.setLive(s.m, v, nil)
		}
	}
	c.load(s.m, e)
	c.machine.Threads, c.machine.Progress = s.Threads, s.report
	s.done, s.step, s.total = 0, c.program.MultiplyAdds(), c.program.MultiplyAdds()
	// The forward sweep goes first, since a total of zero makes the backward one useless.
	var total program.Number
	for _, goal := range [][]program.Table{c.sweep.Roots, results} {
		c.goal.Set(c.program, goal)
		if err := c.machine.Run(ctx, &c.goal); err != nil {
			return Gradient{}, err
		}
		if total = c.total(0); total.IsZero() {
			return Gradient{}, ErrImpossible
		}
	}
	return Gradient{total, make([][]program.Number, tables)}, nil
}

// readScaled returns t times the factor, laid out as the source is.
func (c *compiled) readScaled(t program.Table, source *program.Source, cells int, factor program.Number) []program.Number {
	out := make([]program.Number, cells)
	from := out[source.Index(c.contents.live):]
	for i, offset := range source.Offsets(c.program.Axes(t), c.contents.live) {
		from[offset] = c.machine.At(t, i).Times(factor)
	}
	return out
}

// Effort estimates, in multiply-adds, what it takes to plan and run a query like the latest planned one.
func (s *Solver) Effort() float64 { return s.total + s.m.planningTime()/nanosPerCell }
