package graph

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/anneal"
)

// Thorough is the [Options.Effort] for a model that is compiled once and used for long:
// some seconds on a large network, and far less on a small one.
const Thorough = 4e9

// Options tunes [Searcher.Order]. Options{} asks for one greedy pass.
type Options struct {
	// Heuristic restricts the greedy passes to one rule.
	Heuristic Heuristic
	// Seed breaks ties and drives the search. Equal inputs and options give equal orders.
	Seed uint64
	// Stages, unless nil, has an entry for each vertex. Lower stages are eliminated first.
	Stages []int
	// Effort is the budget for restarts and local search after the first greedy pass, in
	// counted steps of roughly a nanosecond. The clock is never read.
	Effort float64
	// EffortPerCell, if positive, also ends the search once it has taken this many steps
	// for each cell of the best tables so far, so that it never costs much more than it can save.
	EffortPerCell float64
}

// A Searcher finds elimination orders. The zero value is ready. It keeps its scratch memory,
// so once warm it allocates nothing; give each goroutine its own.
type Searcher struct {
	order    []int      // the result
	whole    hypergraph // the problem as it was given
	rest     hypergraph // what peeling leaves of it
	peeler   peeler
	greedy   greedy
	improver improver
	tree     eliminationTree
	trial    []int32 // an order of whole
}

// Order returns an order in which to eliminate the vertices 0 to len(cards)-1, chosen to make
// the total table size small, and that size: the cells in the maximal cliques, as
// [JunctionTree.TotalTableSize] counts them. The order is valid until the next call.
//
// Vertex v has cards[v] states, and the vertices of each scope are linked to each other.
// A vertex with fewer than two states cannot enlarge a table, and is linked to nothing.
// On a graph far too wide to compute with, the search ends early, with a plain sweep.
// It is an error if a scope or an option is out of range, or if ctx ends.
func (s *Searcher) Order(ctx context.Context, cards []int, scopes [][]int, opt Options) (order []int, totalTableSize float64, err error) {
	if err := opt.check(len(cards)); err != nil {
		return nil, 0, err
	}
	if err := s.peeler.load(&s.whole, cards, scopes); err != nil {
		return nil, 0, err
	}
	s.peeler.run(cards, opt.Stages)
	s.peeler.cut(&s.rest, &s.whole, cards, opt.Stages)

	g, rng := &s.greedy, anneal.Random(opt.Seed)
	first := rule{heuristic: cmp.Or(opt.Heuristic, WeightedMinFill), cutoff: math.Inf(1)}
	var total float64
	if g.run(ctx, &s.rest, first, &rng) {
		s.assemble(g.order, opt.Stages)
		if total = s.peeler.total + g.total; s.worthImproving(opt) {
			total = s.improve(ctx, cards, opt, rng)
		}
	} else if g.hopeless {
		// A plain sweep takes linear time, and still shows how far out of reach the graph is.
		l := &s.improver.levels
		l.load(&s.rest)
		l.measure(0, true)
		s.assemble(l.visited, opt.Stages)
		total = s.measure(cards)
	}
	if err := ctx.Err(); err != nil {
		return nil, 0, err
	}
	return s.order, min(total, MaxSize), nil
}

// worthImproving reports whether the first order has fill-ins, and the budget allows another look.
func (s *Searcher) worthImproving(opt Options) bool {
	g, budget := &s.greedy, opt.Effort
	if opt.EffortPerCell > 0 {
		budget = min(budget, opt.EffortPerCell*g.total)
	}
	return g.simplicial < s.rest.len() && g.total < MaxSize && budget > float64(g.graph.steps)/2
}

// improve searches for a better order than the first, and returns the total of the better one.
func (s *Searcher) improve(ctx context.Context, cards []int, opt Options, rng anneal.Random) float64 {
	m, g := &s.improver, &s.greedy
	before, tail := s.peeler.total+g.total, g.order[g.simplicial:]
	m.core.cut(&s.rest, tail)
	for i, v := range m.run(ctx, opt, rng) {
		tail[i] = int32(m.core.names[v])
	}
	s.assemble(g.order, opt.Stages)
	if total := s.measure(cards); total <= before {
		return total
	}
	// The core's own total misses that a clique outside it may hold one of its cliques.
	for i, v := range m.core.names {
		tail[i] = int32(v)
	}
	s.assemble(g.order, opt.Stages)
	return before
}

// assemble sets s.order to the peeled vertices and an order of the rest.
func (s *Searcher) assemble(rest []int32, stages []int) {
	s.order = append(s.order[:0], s.peeler.order...)
	for _, v := range rest {
		s.order = append(s.order, s.rest.names[v])
	}
	if stages != nil {
		slices.SortStableFunc(s.order, func(a, b int) int { return cmp.Compare(stages[a], stages[b]) })
	}
}

// measure returns the total table size of s.order.
func (s *Searcher) measure(cards []int) float64 {
	s.whole.cards, s.trial = resized(s.whole.cards, len(cards)), resized(s.trial, len(cards))
	for i, v := range s.order {
		s.whole.cards[v], s.trial[i] = float64(max(cards[v], 1)), int32(v)
	}
	s.tree.build(&s.whole, s.trial, MaxSize)
	return s.tree.total
}

func (opt *Options) check(vertices int) error {
	if opt.Stages != nil && len(opt.Stages) != vertices {
		return fmt.Errorf("graph: %d stages for %d vertices", len(opt.Stages), vertices)
	}
	if opt.Heuristic < Auto || opt.Heuristic > MinNeighbours {
		return fmt.Errorf("graph: unknown %v", opt.Heuristic)
	}
	return nil
}
