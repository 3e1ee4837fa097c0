package engine

import (
	"context"
	"slices"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/plan"
)

// A base is what is known of the whole model, with no evidence.
type base struct {
	order    []int // nil if queries are better off finding their own
	resident bool  // one program for all evidence beats planning for each query
	// residentForAll says so of all marginals, where a query's own program could leave out little.
	residentForAll bool
}

// planningTime estimates, in nanoseconds, what it takes to fit a program to one query.
func (m *Model) planningTime() float64 { return 1200*float64(len(m.Factors)) + 0.7*float64(m.cells) }

// NanosPerCost converts a tree's cost to the time of one sweep.
const NanosPerCost = 0.075

// nanosPerCell converts the cells of a junction tree to the time of both sweeps.
const nanosPerCell = 0.4

// runTime estimates, in nanoseconds, both sweeps over the whole model in the given order.
func (m *Model) runTime(ctx context.Context, order []int) float64 {
	var c compiled
	c.start(m.Cards, mode{})
	c.used = slices.Repeat([]bool{true}, len(m.Factors))
	c.layOut(m)
	var tree plan.Tree
	tree.Build(c.free, c.scopes, order, nil)
	tree.Improve(ctx, func(float64) float64 { return glanceTime * float64(tree.Leaves) }, m.Seed)
	return 3 * NanosPerCost * tree.Cost()
}

// findBase looks at the whole model once, for the first query that needs it.
func (m *Model) findBase(ctx context.Context) (*base, error) {
	if b := m.base.Load(); b != nil {
		return b, nil
	}
	m.baseLock.Lock()
	defer m.baseLock.Unlock()
	if b := m.base.Load(); b != nil {
		return b, nil
	}
	var searcher graph.Searcher
	opt := graph.Options{Heuristic: m.Heuristic, Seed: m.Seed}
	order, cells, err := searcher.Order(ctx, m.Cards, m.scopes, opt)
	budget := m.planningTime() / nanosPerCell
	if m.Thorough {
		opt.Effort = graph.Thorough
	} else if cells < 8*budget {
		opt.Effort, opt.EffortPerCell = 2e6, 100 // the order will serve many queries
	}
	if err == nil && opt.Effort > 0 {
		order, cells, err = searcher.Order(ctx, m.Cards, m.scopes, opt)
	}
	if err != nil {
		return nil, err
	}
	b := new(base)
	switch {
	case 64*cells >= m.MaxBytes:
	case 2*cells < budget:
		b.resident, b.residentForAll = true, true
	case cells < 8*budget:
		ratio := m.runTime(ctx, order) / m.planningTime()
		b.resident, b.residentForAll = ratio < 1, ratio < 2.3
	}
	if err := ctx.Err(); err != nil {
		return nil, err // an estimate that was cut short must not outlive its query
	}
	if opt.Effort > 0 {
		b.order = order
	}
	m.base.Store(b)
	return b, nil
}
