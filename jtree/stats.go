package jtree

import (
	"context"
	"errors"

	"github.com/juncture/juncture/internal/engine"
)

// Stats says how hard a network is.
type Stats struct {
	// Width, Cliques and TotalTableSize describe [Tree.JunctionTree].
	Width, Cliques int
	TotalTableSize float64
	// MultiplyAdds and MemoryBytes are the cost of every marginal with no evidence.
	MultiplyAdds, MemoryBytes float64
}

// Stats plans for the whole network, and allocates no table.
func (t *Tree) Stats(ctx context.Context) (Stats, error) {
	jt, err := t.JunctionTree(ctx)
	if err != nil {
		return Stats{}, err
	}
	stats := Stats{Width: jt.Width(), Cliques: len(jt.Cliques), TotalTableSize: jt.TotalTableSize()}
	none := t.engine.NewEvidence()
	cost, err := t.engine.NewSolver().Cost(ctx, &none, nil)
	if stats.MultiplyAdds, stats.MemoryBytes = cost.MultiplyAdds, cost.Bytes; errors.Is(err, engine.ErrImpossible) {
		err = &ImpossibleError{}
	}
	return stats, err
}

// A Cost is what a method takes to propagate through the whole network, with no
// help from evidence or zeros. For [Elimination] it is what each target takes.
type Cost struct {
	Method     Method  `json:"method"`
	Operations float64 `json:"operations"` // a multiply-add counts as one
	Cells      float64 `json:"cells"`      // that are stored at once
}

// Costs compares the architectures, and allocates no table.
func (t *Tree) Costs(ctx context.Context) ([]Cost, error) {
	jt, err := t.JunctionTree(ctx)
	if err != nil {
		return nil, err
	}
	costs, solver := []Cost{{Method: ShaferShenoy}, {Method: Hugin}, {Method: LauritzenSpiegelhalter}, {Method: Elimination}}, t.engine.NewSolver()
	for i := range costs {
		c := &costs[i]
		if c.Operations, c.Cells, err = solver.MethodCost(ctx, engine.Method(c.Method), jt); err != nil {
			return nil, err
		}
	}
	return costs, nil
}
