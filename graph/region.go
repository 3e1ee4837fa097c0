package graph

import (
	"math"
	"slices"

	"github.com/juncture/juncture/internal/anneal"
	"github.com/juncture/juncture/internal/slab"
)

// refiner improves an order one region at a time. A region is a connected part of the
// elimination tree. The separators around it stay as they are, so it can be triangulated
// afresh without a look at the rest, and regions that do not overlap are independent.
type refiner struct {
	steps int // work done

	problem  *hypergraph
	tree     *eliminationTree
	annealer annealer

	cumulative []float64 // running sum of the maximal cliques' sizes, by vertex
	frontier   queue
	region     []int32
	local      []uint8 // the annealer's name for each vertex of the region and its top separator
	mark       []mark
	spliced    []span // for the top of each improved region, its new order in splices
	splices    []int32
}

type mark uint8

const (
	free mark = iota
	inRegion
	improved
)

// How a region grows, in powers of two of clique size.
const (
	regionJitter = 4.0  // the random part of a clique's priority
	regionDepth  = 20.0 // how far below the first clique the smallest may be
)

// begin starts a round on the tree of the current order.
func (r *refiner) begin(h *hypergraph, t *eliminationTree) {
	n := h.len()
	r.problem, r.tree, r.steps = h, t, 10*n
	r.cumulative, r.local = resized(r.cumulative, n), resized(r.local, n)
	r.mark, r.spliced, r.splices = slab.Zeroed(r.mark, n), slab.Zeroed(r.spliced, n), r.splices[:0]
	r.frontier.reset(n)
	sum := 0.0
	for v, size := range t.size {
		if t.within[v] == none {
			sum += size
		}
		r.cumulative[v] = sum
	}
}

// try anneals the region around a clique that is drawn in proportion to its size.
func (r *refiner) try(sweeps int, rng *anneal.Random) (steps int) {
	r.steps = 200
	seed, _ := slices.BinarySearch(r.cumulative, rng.Float()*r.cumulative[len(r.cumulative)-1])
	if r.mark[seed] != free {
		return r.steps
	}
	top := r.grow(int32(seed), rng)
	a, outcome := &r.annealer, free
	if len(r.region) > 1 {
		r.load(top)
		before := a.total
		a.run(sweeps, rng)
		r.steps += a.n * (300 + 40*sweeps)
		if a.best <= before {
			r.keep(top)
			outcome = improved
		}
	}
	for _, v := range r.region {
		r.mark[v] = outcome
	}
	return r.steps
}

// grow sets r.region to a subtree around seed, heavy cliques first, and returns its top vertex.
func (r *refiner) grow(seed int32, rng *anneal.Random) (top int32) {
	t := r.tree
	offer := func(v int32) {
		if v != none && r.mark[v] == free {
			r.steps += 30
			r.frontier.set(v, 2048-anneal.RoughLog2(t.size[v])-regionJitter*rng.Float())
		}
	}
	r.region, top = r.region[:0], seed
	smallest := t.size[seed] / math.Exp2(regionDepth)
	offer(seed)
	for !r.frontier.empty() {
		v, newTop := r.frontier.pop(), top
		if v == t.parent[top] {
			newTop = v
		}
		if len(r.region)+1+len(t.later(newTop)) > regionLimit || t.size[v] < smallest {
			continue
		}
		r.region, r.mark[v], top = append(r.region, v), inRegion, newTop
		offer(t.parent[v])
		for c := t.children.first[v]; c != none; c = t.children.next[c] {
			offer(c)
		}
	}
	return top
}

// load hands the region to the annealer.
func (r *refiner) load(top int32) {
	a, h, t := &r.annealer, r.problem, r.tree
	a.n, a.total = len(r.region), 0
	for i, v := range r.region {
		r.local[v], a.cards[i] = uint8(i), h.cards[v]
		a.nodes[i] = node{size: t.size[v], stage: int32(h.stages[v])}
	}
	for i, v := range t.later(top) {
		r.local[v], a.cards[a.n+i] = uint8(a.n+i), h.cards[v]
	}
	for i, v := range r.region {
		n := &a.nodes[i]
		n.later, n.parent = r.set(t.later(v)), uint8(i)
		if v != top {
			n.parent = r.local[t.parent[v]]
		}
		for s := t.homed.first[v]; s != none; s = t.homed.next[s] {
			r.complete(h.scope(s))
		}
		for c := t.children.first[v]; c != none; c = t.children.next[c] {
			if r.mark[c] == inRegion {
				n.children = n.children.Or(anneal.Only(r.local[c]))
			} else {
				r.complete(t.later(c))
			}
		}
		if c := t.within[v]; c == none || r.mark[c] != inRegion {
			n.cost = n.size
		}
		a.total += n.cost
	}
}

func (r *refiner) set(vertices []int32) (s anneal.Set) {
	for _, v := range vertices {
		s = s.Or(anneal.Only(r.local[v]))
	}
	return s
}

// complete links the vertices to each other in the annealer's graph.
func (r *refiner) complete(vertices []int32) {
	r.steps += 10 * len(vertices)
	all := r.set(vertices)
	for _, v := range vertices {
		n := &r.annealer.nodes[r.local[v]]
		n.linked = n.linked.Or(all)
	}
}

// keep records the annealer's best tree as the new order of the region.
func (r *refiner) keep(top int32) {
	a, from := &r.annealer, len(r.splices)
	var waiting [regionLimit]int // children not yet in the order
	for v, p := range a.bestParent[:a.n] {
		if int(p) != v {
			waiting[p]++
		}
	}
	for v := range uint8(a.n) {
		for waiting[v] == 0 {
			r.splices = append(r.splices, r.region[v])
			waiting[v] = none
			v = a.bestParent[v]
			waiting[v]--
		}
	}
	r.spliced[top] = span{from, len(r.splices)}
}

// apply returns, in out's memory, the order with the round's improvements.
func (r *refiner) apply(out, order []int32) []int32 {
	out = out[:0]
	for _, v := range order {
		if r.mark[v] == free {
			out = append(out, v)
		}
		out = append(out, r.splices[r.spliced[v].from:r.spliced[v].to]...)
	}
	r.problem.sortByStage(out)
	return out
}
