package learn

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/model"
)

const (
	// fewestChildren is what it takes to tell a hidden cause from arcs among its effects.
	fewestChildren = 3
	mostHidden     = 16
)

// isIdentifiable reports whether each hidden variable has enough children.
func (c *candidate) isIdentifiable() bool {
	g := c.parents()
	for h := len(g) - c.hidden; h < len(g); h++ {
		if len(childrenOf(g, h)) < fewestChildren {
			return false
		}
	}
	return true
}

func childrenOf(g graph.Directed, v int) (children []int) {
	for child, parents := range g {
		if slices.Contains(parents, v) {
			children = append(children, child)
		}
	}
	return children
}

// raiseHidden reverses each arc from a variable of d to a hidden one whose other parents are just that
// variable's. The data cannot tell the two graphs apart, and a hidden variable is meant as a cause.
// If the arcs among the data's variables are free, it also reverses a chain that leads from a root to a hidden one.
func raiseHidden(g graph.Directed, d *Data, free bool) {
	mayTurn := func(v int) bool { return v < len(d.Variables) && (d.Forced == nil || d.Forced[v] == nil) }
	for h := len(d.Variables); h < len(g); h++ {
		chain, top := []int{h}, h
		for free && len(g[top]) == 1 && mayTurn(g[top][0]) {
			top = g[top][0]
			chain = append(chain, top)
		}
		if len(g[top]) == 0 {
			g[h] = nil
			for i, v := range chain[1:] {
				g[v] = []int{chain[i]}
			}
		}
		for i := 0; i < len(g[h]); i++ {
			v, others := g[h][i], slices.Concat(g[h][:i], g[h][i+1:])
			if mayTurn(v) && slices.Equal(g[v], others) {
				g[v], g[h], i = slices.Sorted(slices.Values(append(slices.Clip(others), h))), others, -1
			}
		}
	}
}

// addHidden adds one hidden variable at a time, while one shortens the description.
//
// See Elidan, Lotner, Friedman and Koller (2000), Discovering hidden variables: a structure-based approach.
func (e *refiner) addHidden(c *candidate) (*candidate, error) {
	for c.hidden < mostHidden && !e.late() {
		next, err := e.oneMore(c)
		if err != nil {
			return nil, err
		}
		if next == nil || next.score < c.score+e.naming(next) || e.aic(next) <= e.aic(c) {
			break
		}
		h := &next.network.Variables[len(next.network.Variables)-1]
		next.notes = append(slices.Clip(c.notes), fmt.Sprintf("the hidden variable %q, of %d states, shortens the description by %.1f bits",
			h.Name, len(h.States), (next.score-c.score)/math.Ln2))
		c = next
	}
	return c, e.ctx.Err()
}

// naming is what the newest hidden variable must gain besides its parameters, since the best of many proposals
// gains a little by chance: the cost of saying which its children are, and that of two more parameters.
func (e *refiner) naming(c *candidate) float64 {
	h := len(c.network.Variables) - 1
	return combin.LogGeneralizedBinomial(float64(h), float64(len(childrenOf(c.parents(), h)))) + math.Log(1+e.cases)
}

// aic estimates how well a candidate predicts new cases. A real cause does so better than arcs among its effects.
// One that merely packs sparse tables into fewer parameters can raise BIC, but it predicts worse.
func (e *refiner) aic(c *candidate) float64 {
	return c.score + e.penalty(c.network.Variables) - parameters(c.network.Variables)
}

// oneMore follows the most promising proposals by structural EM, and returns the best outcome, or nil.
func (e *refiner) oneMore(c *candidate) (best *candidate, err error) {
	const followed = 3
	filled, err := e.fill(c)
	if err != nil {
		return nil, err
	}
	proposals, err := e.roughBench(filled).propose(c)
	if err != nil {
		return nil, err
	}
	for _, p := range proposals[:min(len(proposals), followed)] {
		if e.late() {
			break
		}
		next, err := e.follow(c, filled, p.graph, p.members)
		if errors.Is(err, model.ErrLimit) {
			continue
		} else if err != nil {
			return nil, err
		}
		if next != nil && (best == nil || next.score > best.score) {
			best = next
		}
	}
	if best == nil || best.score < c.score {
		return nil, nil
	}
	return e.resize(best)
}

// follow gives c's members the families that they have in g, whose last variable is hidden, and runs
// structural EM. It returns nil if the tables would be too large, or a hidden variable loses its children.
func (e *refiner) follow(c *candidate, filled *Data, g graph.Directed, members []int) (*candidate, error) {
	p, err := e.fineBench(filled).bestSize(g, members)
	if p == nil {
		return nil, err
	}
	variables := slices.Clone(c.network.Variables)
	if slices.Contains(p.members, len(variables)) {
		variables = append(variables, model.Variable{})
	}
	for i, v := range p.members {
		variables[v] = p.variables[i]
	}
	var b model.Builder
	for _, v := range variables {
		b.Add(v)
	}
	n, err := b.Build()
	if err != nil {
		return nil, err
	}
	next, err := e.advance(&candidate{data: c.data, network: n, hidden: len(variables) - len(c.data.Variables)}, e.quickMethod())
	if err != nil || !next.isIdentifiable() {
		return nil, err
	}
	return e.ascend(next, e.quickMethod())
}

// resize chooses the newest hidden variable's number of states again, now that its neighbours are settled.
func (e *refiner) resize(c *candidate) (*candidate, error) {
	filled, err := e.fill(c)
	if err != nil {
		return nil, err
	}
	g, h := c.parents(), len(c.network.Variables)-1
	next, err := e.follow(c, filled, g, append(childrenOf(g, h), h))
	if next != nil && next.score > c.score {
		return next, err
	}
	if errors.Is(err, model.ErrLimit) {
		err = nil
	}
	return c, err
}
