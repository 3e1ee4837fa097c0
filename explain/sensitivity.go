package explain

import (
	"context"

	"github.com/juncture/juncture/internal/engine"
	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/model"
)

// Sensitivity holds the probability of the hypothesis as a function of each parameter,
// with the others fixed. When a probability changes, the rest of its row keeps its proportions
// or, if it is all zero, takes equal shares. A weight of a Markov factor changes alone.
// Its methods propagate nothing, and may be called at the same time.
type Sensitivity struct {
	network   *model.Network
	tables    []table
	gradients gradients
	total     split
	square    number   // of the total weight
	branches  []branch // in place of the gradients, under Jeffrey evidence
}

// Sensitivity differentiates by every parameter at once, with one sweep for the hypothesis
// and one against it. Jeffrey evidence takes those for each state of its variable, and on several variables is [ErrJeffrey].
func (c *Case) Sensitivity(ctx context.Context) (*Sensitivity, error) {
	revisions := c.revisions()
	if len(revisions) > 1 {
		return nil, ErrJeffrey
	}
	x, e, err := c.prepare()
	if err != nil {
		return nil, err
	}
	if len(revisions) == 0 {
		return x.sensitivity(ctx, c.network, &e)
	}
	s := &Sensitivity{network: c.network, tables: x.tables, square: program.NumberOf(1)}
	for state, share := range revisions[0].Distribution {
		if e.States[revisions[0].Var] = int32(state); share == 0 {
			continue
		}
		b := branch{share: program.NumberOf(share)}
		if b.Sensitivity, err = x.sensitivity(ctx, c.network, &e); err != nil {
			return nil, err
		}
		s.branches, s.total = append(s.branches, b), s.total.plus(b.total.scaled(b.share))
	}
	return s, nil
}

func (x *expansion) sensitivity(ctx context.Context, n *model.Network, e *engine.Evidence) (*Sensitivity, error) {
	g, err := x.sweep(e, func() (engine.Gradient, error) { return x.solver.ByCells(ctx, e, x.hypothesis) })
	if err != nil {
		return nil, err
	}
	total := g.total().total()
	return &Sensitivity{network: n, tables: x.tables, gradients: g, total: g.total(), square: total.Times(total)}, nil
}

// count returns the number of the model's parameters.
func (s *Sensitivity) count() (count int) {
	for i := range s.tables {
		count += len(s.tables[i].values)
	}
	return count
}

// Derivatives returns the derivative by each of the model's parameters. They come
// in the order of the variables or factors, and of their cells; a leak comes before its effects.
func (s *Sensitivity) Derivatives() []float64 {
	all := make([]float64, s.count())
	for c := range s.curves() {
		all[c.index] = s.derivative(c)
	}
	return all
}

func (s *Sensitivity) derivative(c *curve) float64 { return c.slope.over(s.square) }
