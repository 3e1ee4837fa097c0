package engine

import (
	"context"
	"errors"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/model"
)

// Order returns an elimination order for the whole model.
func (m *Model) Order(ctx context.Context) ([]int, error) {
	b, err := m.findBase(ctx)
	if err != nil {
		return nil, err
	}
	if b.order != nil {
		return b.order, nil
	}
	opt := graph.Options{Heuristic: m.Heuristic, Seed: m.Seed, Effort: graph.Thorough / 20, EffortPerCell: 4}
	order, _, err := new(graph.Searcher).Order(ctx, m.Cards, m.scopes, opt)
	return order, err
}

// A Cost is what a query takes.
type Cost struct {
	MultiplyAdds float64
	Bytes        float64 // of tables, at once
	Traffic      float64 // bytes that the steps read and write; 0 for a query that would be refused
}

// Cost returns what [Solver.Marginals] would take, without taking it. For a query that would be refused it is an estimate.
func (s *Solver) Cost(ctx context.Context, e *Evidence, targets []int) (Cost, error) {
	if err := s.shapeMarginals(e, targets); err != nil {
		return Cost{}, err
	}
	var c compiled
	if err := s.plan(ctx, &c); err != nil {
		work, cells, err := estimate(err)
		return Cost{MultiplyAdds: work, Bytes: 8 * cells}, err
	}
	work, cells, _ := c.tree.Size()
	if err := c.fit(ctx, s.m); errors.Is(err, model.ErrLimit) {
		return Cost{MultiplyAdds: min(work*c.sweeps(), graph.MaxSize), Bytes: min(8*cells, graph.MaxSize)}, nil
	} else if err != nil {
		return Cost{}, err
	}
	return Cost{c.program.MultiplyAdds() * c.slices(), float64(c.program.Bytes()), c.program.Traffic() * c.slices()}, nil
}

// estimate turns a refusal to plan into the work and the cells that it foresaw. Other errors pass.
func estimate(err error) (work, cells float64, other error) {
	if wide, is := errors.AsType[*TooWideError](err); is {
		return wide.MultiplyAdds, wide.MultiplyAdds, nil
	}
	return 0, 0, err
}

// MethodCost returns the arithmetic operations and the cells that a method takes on the
// whole model, with no help from evidence or zeros. For Elimination that is one target's.
func (s *Solver) MethodCost(ctx context.Context, method Method, jt *graph.JunctionTree) (operations, cells float64, err error) {
	if method.storesCliques() {
		operations, cells = method.architecture().Cost(jt, s.m.Cards)
		return operations, cells, nil
	}
	var c compiled
	none := s.m.NewEvidence()
	s.shapeWhole(&none, wanted, mode{})
	c.copy(&s.shape)
	if err := s.planTree(ctx, &c, jt.Order); err != nil {
		return estimate(err)
	}
	if method == Elimination {
		c.query.Wanted = nil
	}
	work, cells, largest := c.tree.Size()
	if largest > program.MaxCells/2 {
		return min(work*c.sweeps(), graph.MaxSize), min(cells, graph.MaxSize), nil
	}
	p := c.sweep.Compile(c.tree, &c.query)
	return p.MultiplyAdds(), float64(p.Bytes() / 8), nil
}
