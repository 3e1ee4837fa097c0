package explain

import (
	"fmt"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/engine"
	"github.com/juncture/juncture/model"
)

// An expansion is the network with a variable for the hypothesis, and with each
// noisy-MAX spelt out, so that every parameter is a cell of some factor.
type expansion struct {
	solver     *engine.Solver
	hypothesis int
	tables     []table
}

// A table is a factor whose cells are parameters.
type table struct {
	kind     Kind
	factor   int
	variable int   // the one that it describes, unless it is a Markov factor
	given    []int // the variables that pick a row or, in a Markov factor, a cell
	values   []float64
}

func expand(c *Case) (*expansion, error) {
	n, x := *c.network, &expansion{}
	n.Variables = slices.Clone(n.Variables)
	for f, factor := range n.Factors {
		x.tables = append(x.tables, table{Factor, f, -1, factor.Scope, factor.Values})
	}
	for v := range c.network.Variables {
		own := &c.network.Variables[v]
		_, forced := c.evidence.Interventions[own.Name]
		if own.NoisyMax != nil {
			if err := x.spellOut(&n, v); err != nil {
				return nil, err
			}
		} else if own.Table != nil && !forced {
			x.tables = append(x.tables, table{Table, v, v, own.Parents, own.Table})
		}
	}

	sides := slices.Repeat([]float64{holds: 0, fails: 1}, len(c.posterior))
	sides[2*c.state+holds], sides[2*c.state+fails] = 1, 0
	x.hypothesis = len(n.Variables)
	hypothesis := model.Variable{States: make([]string, 2)}
	if n.Markov {
		n.Factors = append(slices.Clip(n.Factors), model.Factor{Scope: []int{c.target, x.hypothesis}, Values: sides})
	} else {
		hypothesis.Parents, hypothesis.Table = []int{c.target}, sides
	}
	n.Variables = append(n.Variables, hypothesis)

	p, err := n.Potentials()
	if err != nil {
		return nil, err
	}
	opt := c.options
	x.solver = engine.New(p, len(n.Variables), engine.Options{
		MaxBytes: float64(opt.MaxBytes), MaxWork: opt.MaxWork, Seed: opt.Seed, Heuristic: opt.Heuristic, Thorough: opt.Thorough,
	}).NewSolver()
	x.solver.Threads, x.solver.Progress = opt.Threads, opt.Progress
	return x, nil
}

// spellOut gives the leak and each parent's proposal a variable, and makes v the last of a chain of maxima.
func (x *expansion) spellOut(n *model.Network, v int) error {
	own := n.Variables[v]
	m, width := own.NoisyMax, len(own.States)
	if math.Pow(float64(width), 3)*float64(len(own.Parents)) > maxExpansion {
		return fmt.Errorf("%w: the noisy-MAX %q has too many states and parents to be explained", model.ErrLimit, own.Name)
	}
	add := func(next model.Variable) int {
		next.Name, next.States = own.Name, own.States
		n.Variables = append(n.Variables, next)
		return len(n.Variables) - 1
	}
	var stronger []int
	for i := 0; len(own.Parents) > 0 && i < width*width; i++ {
		if a, b := i/width, i%width; m.FirstStrongest {
			stronger = append(stronger, min(a, b))
		} else {
			stronger = append(stronger, max(a, b))
		}
	}
	last := add(model.Variable{Table: m.Leak})
	x.tables = append(x.tables, table{Leak, last, v, nil, m.Leak})
	for i, effects := range m.Effects {
		parent := own.Parents[i : i+1]
		proposal := add(model.Variable{Parents: parent, Table: effects})
		x.tables = append(x.tables, table{Effect, proposal, v, parent, effects})
		last = add(model.Variable{Parents: []int{last, proposal}, Function: stronger})
	}
	n.Variables[v], n.Variables = n.Variables[last], n.Variables[:last]
	if len(own.Parents) == 0 {
		x.tables[len(x.tables)-1].factor = v
	}
	return nil
}

// gradients are those of the weight of the evidence on each side of the hypothesis.
type gradients [2]engine.Gradient

func (g *gradients) total() split { return split{g[holds].Total, g[fails].Total} }

func (g *gradients) at(table, cell int) split {
	return split{g[holds].By[table][cell], g[fails].By[table][cell]}
}

// sweep differentiates each side in turn, with the same program. The evidence must be possible.
func (x *expansion) sweep(e *engine.Evidence, derive func() (engine.Gradient, error)) (g gradients, err error) {
	defer e.Retract(x.hypothesis)
	for side := 0; side < len(g) && err == nil; side++ {
		var weights [2]float64
		weights[side] = 1
		e.SetWeights(x.hypothesis, weights[:])
		g[side], err = derive()
	}
	return g, err
}

// maxExpansion is the most cells that a compact variable may become.
const maxExpansion = 1 << 24
