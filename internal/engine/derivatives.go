package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/juncture/juncture/internal/plan"
	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/model"
)

// A Gradient is a total weight with its derivatives by some tables, zeros included. The total may be 0.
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
	g := Gradient{By: make([][]program.Number, len(s.m.Factors))}
	g.Total, err = s.differentiate(ctx, c, e, 0, len(c.factors), func(leaf int, factor program.Number) {
		f := c.factors[leaf]
		g.By[f] = c.addDerivative(g.By[f], len(s.m.Factors[f].Values), leaf, &s.m.sources[f], factor)
	})
	return g, err
}

// ByWeights differentiates the weight of the evidence by each variable's likelihood. A
// derivative is the joint weight of a state and of all the evidence but that likelihood.
// It takes no cutset, since plain queries then do better.
func (s *Solver) ByWeights(ctx context.Context, e *Evidence) (Gradient, error) {
	s.shapeDerivatives(e)
	c, err := s.prepareDerivatives(ctx)
	if err != nil {
		return Gradient{}, err
	}
	if len(c.cutset) > 0 {
		return Gradient{}, fmt.Errorf("%w: derivatives need more memory than the query may take", model.ErrLimit)
	}
	g := Gradient{By: make([][]program.Number, s.m.Visible)}
	g.Total, err = s.differentiate(ctx, c, e, len(c.factors), len(c.sweep.Derivatives), func(leaf int, factor program.Number) {
		v := c.entries[leaf-len(c.factors)]
		layout := program.NewSource([]int{v}, s.m.Cards, nil)
		g.By[v] = c.addDerivative(g.By[v], s.m.Cards[v], leaf, &layout, factor)
	})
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
		c.query.Derive, c.query.Plain = c.query.Derive+len(c.entries), true
		c.query.Wanted = c.wanted // none is, but the forward tables are then kept for a run with other likelihoods
		if err := c.fit(ctx, s.m); err != nil {
			return nil, err
		}

		c.valid = true
		c.machine.Release()
	}
	return s.prepare(ctx)
}

// differentiate runs c for every state of its cutset, and returns the total. Each time it visits some leaves, with
// the product of all that lies outside their trees. No state can be passed over, since a zero may have a derivative.
func (s *Solver) differentiate(ctx context.Context, c *compiled, e *Evidence, from, to int, visit func(leaf int, factor program.Number)) (total program.Number, err error) {
	for v := range s.m.Cards {
		if v < s.m.Visible && e.States[v] != Unobserved {
			c.contents.fix(s.m, v, e.States[v])
		} else {
			c.contents.setLive(s.m, v, nil)
		}
	}
	c.machine.Threads, c.machine.Progress = s.Threads, s.report
	s.step, s.total = c.program.MultiplyAdds(), c.program.MultiplyAdds()*c.slices()
	c.goal.Set(c.program, slices.Concat(c.sweep.Roots, c.sweep.Derivatives[from:to]))
	trees, outside := c.trees(), make([]program.Number, len(c.sweep.Roots))
	for slice := range int(c.slices()) {
		s.done = float64(slice) * s.step
		for _, v := range c.cutset {
			c.contents.fix(s.m, v, int32(slice%s.m.Cards[v]))
			slice /= s.m.Cards[v]
		}
		c.load(s.m, e)
		if err := c.machine.Run(ctx, &c.goal); err != nil {
			return total, err
		}
		before, after := c.contents.constant, program.NumberOf(1)
		for i, root := range c.sweep.Roots {
			outside[i], before = before, before.Times(c.machine.Scalar(root, 0))
		}
		for i, root := range slices.Backward(c.sweep.Roots) {
			outside[i], after = outside[i].Times(after), after.Times(c.machine.Scalar(root, 0))
		}
		total = total.Plus(before)
		for leaf := from; leaf < to; leaf++ {
			visit(leaf, outside[trees[leaf]])
		}
	}
	return total, ctx.Err()
}

// trees returns, by node, which of the roots it lies under.
func (c *compiled) trees() []int {
	trees := make([]int, len(c.tree.Nodes))
	for i, root := range c.tree.Roots {
		trees[root] = i
	}
	for _, node := range slices.Backward(c.tree.PostOrder()) {
		if parent := c.tree.Nodes[node].Parent; parent != plan.None {
			trees[node] = trees[parent]
		}
	}
	return trees
}

// addDerivative adds that by a leaf, times the factor, to sums that are laid out as the source is. Nil sums are so many zeros.
func (c *compiled) addDerivative(sums []program.Number, cells, leaf int, source *program.Source, factor program.Number) []program.Number {
	if sums == nil {
		sums = make([]program.Number, cells)
	}
	t, from := c.sweep.Derivatives[leaf], sums[source.Index(c.contents.live):]
	for i, offset := range source.Offsets(c.program.Axes(t), c.contents.live) {
		if x := c.machine.At(t, i); !x.IsZero() {
			from[offset] = from[offset].Plus(x.Times(factor))
		}
	}
	return sums
}

// Effort estimates, in multiply-adds, what it takes to plan and run a query like the latest planned one.
func (s *Solver) Effort() float64 { return s.total + s.m.planningTime()/nanosPerCell }
