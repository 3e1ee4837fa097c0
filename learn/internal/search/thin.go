package search

import (
	"slices"
	"time"

	"github.com/juncture/juncture/graph"
)

// A gauge tells whether graphs have a junction tree within the bounds. An elimination order is the
// proof, so a yes is certain. It tries the order that served last before it looks for another.
type gauge struct {
	*Problem
	searcher graph.Searcher
	scopes   [][]int
	order    []int
	filled   *filledGraph // of the last graph that fitted
	searches int          // that are left for moves
	refusals int          // that are left before a climb ends
}

func (g *gauge) proves(d graph.Directed, order []int) bool {
	filled := g.fill(d, order)
	if filled != nil {
		g.filled, g.order = filled, filled.order
	}
	return filled != nil
}

// search looks for an order that is a proof. If it has no order yet, it keeps even one that is not.
func (g *gauge) search(d graph.Directed, effort float64) bool {
	g.scopes = slices.Grow(g.scopes[:0], len(d))[:len(d)]
	for v, parents := range d {
		g.scopes[v] = append(append(g.scopes[v][:0], parents...), v)
	}
	opt := graph.Options{Seed: g.Seed, Effort: effort}
	if g.MaxWidth < g.size() {
		opt.Heuristic = graph.MinFill
	}
	order, cells, err := g.searcher.Order(g.Context, g.Cards, g.scopes, opt)
	if err != nil {
		return false
	}
	if g.order == nil {
		g.order = slices.Clone(order)
	}
	return cells <= g.MaxCells && g.proves(d, order)
}

// Fits reports whether a junction tree for d is found within the bounds.
func (p *Problem) Fits(d graph.Directed) bool { return (&gauge{Problem: p}).fits(d) }

func (g *gauge) fits(d graph.Directed) bool { return g.search(d, 0) || g.search(d, 2e7) }

// accepts judges the graph that a move has made of the last one that it accepted.
func (g *gauge) accepts(d graph.Directed, m move) verdict {
	grown := int(m.child)
	if m.kind == reversal {
		grown = int(m.parent)
	}
	if g.filled != nil && g.filled.add(grown, d[grown]) {
		if m.kind != addition {
			g.proves(d, g.order) // frees the links that are no longer needed
		}
		return accepted
	}
	if g.searches--; g.searches >= 0 && (m.kind != addition && g.proves(d, g.order) || g.search(d, 0)) {
		return accepted
	}
	if g.refusals--; g.refusals < 0 {
		return refusedForGood
	}
	return refused
}

// Thin returns d if it fits the bounds on the junction tree. Otherwise it builds d anew from the
// required arcs, best arcs first, and leaves out those that do not fit. With refill, it then
// climbs freely within the bounds.
func (p *Problem) Thin(d graph.Directed, refill bool) (thin graph.Directed, changed bool) {
	g := &gauge{Problem: p}
	if g.fits(d) || p.Context.Err() != nil {
		return d, false
	}
	g.searches = 1_000_000 / p.size() // each takes time in proportion to the graph
	if !g.proves(p.Required, g.order) {
		g.fits(p.Required)
	}

	// Stopping half-way would lose what the search has found, so the deadline does not apply.
	rebuild := *p
	rebuild.Deadline, rebuild.CutShort = time.Time{}, false
	c := rebuild.newClimber(p.Required, func(parent, child int) bool { return slices.Contains(d[child], parent) })
	c.accepts, g.refusals = g.accepts, p.size()*p.size()
	if thin = c.run(0); refill {
		c = p.newClimber(thin, nil)
		c.accepts, g.refusals = g.accepts, 1000+2*p.size()
		thin = c.run(0)
	}
	return thin, true
}
