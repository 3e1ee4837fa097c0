package engine

import (
	"cmp"
	"context"
	"math"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/parallel"
	"github.com/juncture/juncture/internal/plan"
	"github.com/juncture/juncture/model"
)

// What planning may cost. Times are in nanoseconds.
const (
	searchFrom   = 300  // for each leaf; a shorter search cannot even restart
	glanceTime   = 500  // for each leaf: rotations enough to judge an order by
	splitFrom    = 1e7  // a longer run has two searches, which two threads can share
	residentRuns = 1000 // over which the plan of a lasting program pays for itself
	hopeless     = 1e8  // times the limit on work: a first order that is worse is not worth improving
)

// searchBudget returns what the rotations may take of a run's time; the search
// for an order gets half as much. The longer the run, the more that a search tends to find.
func searchBudget(time float64) float64 {
	return time * min(max(0.06*math.Sqrt(time/1e7), 0.06), 0.15)
}

// OrderEffort sets in opt a part of the effort that a better order is worth, for a run of so many nanoseconds
// whose first order has so many cells. It returns false if that is too little for a search among the leaves.
func OrderEffort(opt *graph.Options, time, cells, part float64, leaves int) bool {
	budget := part * searchBudget(time) / 2
	opt.Effort, opt.EffortPerCell = min(budget, part*graph.Thorough/2), budget/min(max(time, cells), 2*time)
	return budget > searchFrom*float64(leaves)
}

// RotationBudget returns how long the tree of a run of so many nanoseconds is worth rotating.
func RotationBudget(time float64) float64 { return min(searchBudget(time), 1e9) }

// An explorer is one search for a tree. It holds what planning needs only while it runs.
type explorer struct {
	searcher    graph.Searcher
	tree, spare *plan.Tree
}

// A search is what the explorers of one shape share.
type search struct {
	*compiled
	model   *Model
	options graph.Options
	cells   float64 // of the first order
	part    float64 // of the effort, for each explorer
}

// planTree finds a tree for c's shape, with an effort in proportion to what it can
// save. An order that is known to be good is tried too, unless it is nil.
func (s *Solver) planTree(ctx context.Context, c *compiled, known []int) error {
	m, first := s.m, &s.explorers[0]
	c.layOut(m)
	opt := graph.Options{Heuristic: m.Heuristic, Seed: m.Seed}
	if len(c.stages) > 0 {
		opt.Stages, known = c.stages, nil
	} else if c.method == Cutset {
		c.cutLoops()
	}
	order, cells, err := first.searcher.Order(ctx, c.free, c.scopes, opt)
	switch {
	case err != nil:
		return err
	case s.MaxCells > 0 && cells > s.MaxCells:
		return &TooWideError{cells, s.MaxCells}
	case cells > hopeless*c.maxWork(m):
		return &TooWideError{cells, m.MaxWork}
	case c.batch && known == nil && cells*nanosPerCell > 100*m.planningTime():
		return model.ErrLimit // no search would make lanes pay
	}
	h := search{compiled: c, model: m, options: opt, cells: cells, part: 1}
	first.tree, first.spare = orNew(first.tree), orNew(first.spare)
	if first.tree.Build(c.free, c.scopes, order, opt.Stages); known != nil {
		first.spare.Build(c.free, c.scopes, known, opt.Stages)
		first.keepCheaper(&first.spare)
	}
	if OrderEffort(&opt, c.timeOf(first.tree.Cost()), cells, 1, len(c.scopes)) {
		h.glance(ctx, first.tree) // it may show that no better order is needed
	}
	if work, _, _ := first.tree.Size(); work > c.maxWork(m) {
		h.part /= 3 // the query will probably be refused, and should be soon
	}
	if c.timeOf(first.tree.Cost()) < splitFrom {
		err = first.reorder(ctx, &h, m.Seed)
		err = cmp.Or(err, first.rotate(ctx, &h, m.Seed))
	} else if err = s.twice(ctx, h, (*explorer).reorder); err == nil {
		err = s.twice(ctx, h, (*explorer).rotate)
	}
	c.tree, first.tree = first.tree, c.tree
	return err
}

func orNew(t *plan.Tree) *plan.Tree {
	if t == nil {
		return new(plan.Tree)
	}
	return t
}

// twice gives each explorer the first one's tree and half of the effort, and leaves the better result with the first.
func (s *Solver) twice(ctx context.Context, h search, improve func(*explorer, context.Context, *search, uint64) error) error {
	first, second := &s.explorers[0], &s.explorers[1]
	second.tree, second.spare = orNew(second.tree), orNew(second.spare)
	second.tree.Copy(first.tree)
	h.part /= 2
	var faults [2]error
	parallel.Each(s.Threads, len(faults), func(_, i int) {
		faults[i] = improve(&s.explorers[i], ctx, &h, 2*h.options.Seed+uint64(i))
	})
	first.keepCheaper(&second.tree)
	return cmp.Or(faults[:]...)
}

func (x *explorer) keepCheaper(other **plan.Tree) {
	if (*other).Cost() < x.tree.Cost() {
		x.tree, *other = *other, x.tree
	}
}

// glance makes the easy rotations, which often save most of a tree's cost.
func (h *search) glance(ctx context.Context, t *plan.Tree) {
	t.Improve(ctx, func(cost float64) float64 {
		return min(glanceTime*float64(t.Leaves), RotationBudget(h.timeOf(cost)))
	}, h.options.Seed)
}

// reorder looks for a better order, if the run is long enough to pay for that.
func (x *explorer) reorder(ctx context.Context, h *search, seed uint64) error {
	opt := h.options
	if opt.Seed = seed; !OrderEffort(&opt, h.timeOf(x.tree.Cost()), h.cells, h.part, len(h.scopes)) {
		return nil
	}
	order, cells, err := x.searcher.Order(ctx, h.free, h.scopes, opt)
	if err == nil && cells < h.cells {
		x.spare.Build(h.free, h.scopes, order, opt.Stages)
		h.glance(ctx, x.spare)
		x.keepCheaper(&x.spare)
	}
	return err
}

func (x *explorer) rotate(ctx context.Context, h *search, seed uint64) error {
	if work, _, _ := x.tree.Size(); work < 1e3*h.maxWork(h.model) {
		x.tree.Improve(ctx, func(cost float64) float64 {
			budget := RotationBudget(h.timeOf(cost))
			if h.resident || h.batch {
				budget = max(budget, min(residentRuns*budget, 1e6))
			}
			return h.part * budget
		}, seed)
	}
	return ctx.Err()
}
