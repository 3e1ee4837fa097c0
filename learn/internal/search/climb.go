package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/learn/internal/score"
)

// Climb adds, removes or reverses the arc that gains most, until none gains.
func (p *Problem) Climb(start graph.Directed) graph.Directed {
	return p.newClimber(start, nil).run(0)
}

// Tabu climbs, and then goes on by the least bad moves that lead to no graph seen before,
// until many in a row have found nothing better.
func (p *Problem) Tabu(start graph.Directed) graph.Directed {
	return p.newClimber(start, nil).run(100)
}

// A move changes the arc from parent to child.
type move struct {
	kind          moveKind
	parent, child int32
}

type moveKind uint8

const (
	addition moveKind = iota
	removal
	reversal
)

type option struct {
	parent int
	gain   float64
}

// A climber keeps the gain of every move, and rescores only the families that a move changes.
type climber struct {
	*Problem
	graph     graph.Directed
	scores    []float64
	with      [][]float64 // each family's score with each further parent
	additions [][]option  // the best of those that are allowed, best first
	curtailed []bool      // there may be more of them
	removals  [][]float64 // the gain from dropping each parent
	ancestors [][]uint64
	ceilings  []float64 // no move on the arcs into each child gains more

	hash    uint64 // of the graph's arcs
	visited map[uint64]bool

	offers  func(parent, child int) bool       // nil offers every arc
	accepts func(graph.Directed, move) verdict // nil accepts every graph
	refused map[move]bool
}

type verdict int

const (
	accepted verdict = iota
	refused
	refusedForGood // so the climb ends
)

func (p *Problem) newClimber(start graph.Directed, offers func(parent, child int) bool) *climber {
	n := p.size()
	c := &climber{
		Problem: p, graph: slices.Clone(start), offers: offers,
		curtailed: make([]bool, n), ceilings: slices.Repeat([]float64{math.Inf(1)}, n),
		scores: make([]float64, n), with: make([][]float64, n), additions: make([][]option, n), removals: make([][]float64, n),
		ancestors: slices.Collect(slices.Chunk(make([]uint64, n*((n+63)/64)), (n+63)/64)),
		visited:   map[uint64]bool{0: true}, refused: map[move]bool{},
	}
	p.Each(n, func(w *score.Worker, v int) {
		if !p.isOver() {
			c.rescore(w, v)
		}
	})
	c.findAncestors(func(int) bool { return true })
	return c
}

// run returns the best graph met. It ends after so many moves in a row that do not lead to one.
func (c *climber) run(patience int) graph.Directed {
	best, behind := slices.Clone(c.graph), 0.0
	for idle := 0; !c.stopped(); {
		m, gain := c.bestMove()
		if math.IsInf(gain, -1) || idle >= patience && gain-behind <= c.Tolerance {
			break
		}
		switch c.try(m) {
		case refused:
			continue
		case refusedForGood:
			return best
		}
		if behind, idle = behind-gain, idle+1; behind < -c.Tolerance {
			behind, idle = 0, 0
			copy(best, c.graph)
		}
	}
	return best
}

func (c *climber) rescore(w *score.Worker, child int) {
	parents := c.graph[child]
	w.ForeseeRemovals(child, parents)
	c.scores[child], c.with[child] = w.Additions(child, parents)
	c.shortlist(child, 8)
	c.removals[child] = c.removals[child][:0]
	for _, parent := range parents {
		gain := math.Inf(-1)
		if !c.requires(parent, child) {
			gain = w.Score(child, without(parents, parent)) - c.scores[child]
		}
		c.removals[child] = append(c.removals[child], gain)
	}
}

// shortlist lists so many of a child's best additions. A climb seldom looks further than the first few.
func (c *climber) shortlist(child, size int) {
	options, floor := c.additions[child][:0], math.Inf(-1)
	prune := func() {
		slices.SortFunc(options, func(a, b option) int { return cmp.Or(cmp.Compare(b.gain, a.gain), a.parent-b.parent) })
		if c.curtailed[child] = len(options) >= size; c.curtailed[child] {
			options, floor = options[:size], options[size-1].gain
		}
	}
	for v, score := range c.with[child] {
		if gain := score - c.scores[child]; gain > floor && c.mayAdd(child, c.graph[child], v) && c.isOffered(v, child) {
			if options = append(options, option{v, gain}); len(options) == 2*size {
				prune()
			}
		}
	}
	prune()
	c.additions[child] = options
}

func (c *climber) isOffered(parent, child int) bool {
	return (c.offers == nil || c.offers(parent, child)) && !c.refused[move{addition, int32(parent), int32(child)}]
}

// addAncestors notes a new arc. That frees no move, and changes gains only around its child.
func (c *climber) addAncestors(parent, child int) {
	for v, own := range c.ancestors {
		if v != child && !c.isAncestor(child, v) {
			continue
		}
		if c.ceilings[v] = math.Inf(1); !c.isAncestor(parent, v) {
			own[parent/64] |= 1 << (parent % 64)
			for i, word := range c.ancestors[parent] {
				own[i] |= word
			}
		}
	}
}

// findAncestors finds those of the stale variables afresh.
func (c *climber) findAncestors(stale func(v int) bool) {
	for _, v := range slices.DeleteFunc(Sorted(c.graph), func(v int) bool { return !stale(v) }) {
		own := c.ancestors[v]
		clear(own)
		for _, parent := range c.graph[v] {
			own[parent/64] |= 1 << (parent % 64)
			for i, word := range c.ancestors[parent] {
				own[i] |= word
			}
		}
	}
}

func (c *climber) isAncestor(a, of int) bool { return c.ancestors[of][a/64]>>(a%64)&1 != 0 }

// bestMove returns the first of the moves whose gain is greatest, to within rounding.
func (c *climber) bestMove() (best move, most float64) {
	most = math.Inf(-1)
	for child, ceiling := range c.ceilings {
		if ceiling > most+c.Tolerance {
			best, most = c.bestInto(child, best, most)
		}
	}
	return best, most
}

// bestInto looks for a better move among the arcs into a child, and lowers its ceiling.
func (c *climber) bestInto(child int, best move, most float64) (move, float64) {
	ceiling := math.Inf(-1)
	consider := func(kind moveKind, parent int, gain float64) {
		m := move{kind, int32(parent), int32(child)}
		if gain > most+c.Tolerance && c.refused[m] {
			return
		}
		if gain > ceiling { // which passes over the NaN of a family that cannot be scored
			ceiling = gain
		}
		if gain > most+c.Tolerance && !c.visited[c.hash^m.hash()] {
			best, most = m, gain
		}
	}
	for i := 0; i < len(c.additions[child]); i++ { //nolint:intrange // the list may grow
		o := c.additions[child][i]
		if o.gain <= most+c.Tolerance {
			ceiling = max(ceiling, o.gain)
			break
		}
		if i+1 == len(c.additions[child]) && c.curtailed[child] {
			c.shortlist(child, 4*(i+1))
		}
		if !c.isAncestor(child, o.parent) {
			consider(addition, o.parent, o.gain)
		}
	}
	for i, parent := range c.graph[child] {
		consider(removal, parent, c.removals[child][i])
		if gain := c.removals[child][i] + c.with[parent][child] - c.scores[parent]; gain <= most || c.mayReverse(parent, child) {
			consider(reversal, parent, gain)
		}
	}
	c.ceilings[child] = ceiling
	return best, most
}

func (c *climber) mayReverse(parent, child int) bool {
	return c.mayAdd(parent, c.graph[parent], child) && (c.offers == nil || c.offers(child, parent)) &&
		!slices.ContainsFunc(c.graph[child], func(other int) bool { return c.isAncestor(parent, other) })
}

// try makes a move, unless the graph that it leads to is refused.
func (c *climber) try(m move) verdict {
	parent, child := int(m.parent), int(m.child)
	changed, ofChild, ofParent := []int{child}, c.graph[child], c.graph[parent]
	switch m.kind {
	case addition:
		c.graph[child] = with(ofChild, parent)
	case reversal:
		c.graph[parent], changed = with(ofParent, child), append(changed, parent)
		fallthrough
	case removal:
		c.graph[child] = without(ofChild, parent)
	}
	if c.accepts != nil {
		if v := c.accepts(c.graph, m); v != accepted {
			c.graph[child], c.graph[parent], c.refused[m] = ofChild, ofParent, true
			if m.kind == addition {
				c.shortlist(child, 8)
			}
			return v
		}
	}
	c.hash ^= m.hash()
	c.visited[c.hash] = true
	c.Each(len(changed), func(w *score.Worker, i int) { c.rescore(w, changed[i]) })
	if m.kind == addition {
		c.addAncestors(parent, child)
	} else {
		top := changed[len(changed)-1] // of the variables whose parents changed
		c.findAncestors(func(v int) bool { return v == top || c.isAncestor(top, v) })
		for v := range c.ceilings {
			c.ceilings[v] = math.Inf(1)
		}
	}
	return accepted
}

// hash returns what the move does to the hash of a graph.
func (m move) hash() uint64 {
	arc := func(parent, child int32) uint64 {
		x := (uint64(parent)<<32 | uint64(child)) * 0x9e3779b97f4a7c15
		x = (x ^ x>>32) * 0xd6e8feb86659fd93
		return x ^ x>>32
	}
	if m.kind == reversal {
		return arc(m.parent, m.child) ^ arc(m.child, m.parent)
	}
	return arc(m.parent, m.child)
}
