package graph

import "github.com/juncture/juncture/internal/slab"

// MaxSize is the largest table size that this package reports. Larger ones are cut to it,
// so that a size is always finite.
const MaxSize = 1e300

// eliminationTree is what an order does to a hypergraph. The clique of a vertex is itself
// and its later neighbours, fill-ins included; its parent is the first of those to go.
type eliminationTree struct {
	position []int32   // of each vertex in the order
	parent   []int32   // or none
	children buckets   // of each vertex
	homed    buckets   // the scopes that each vertex is the first to leave
	size     []float64 // cells in each vertex's clique
	within   []int32   // a child whose clique holds the vertex's, or none if that is maximal
	total    float64   // cells in the maximal cliques
	steps    int       // work done

	spans []span // of each vertex's later neighbours in arena
	arena []int32
	seen  []int32 // the last vertex whose clique took each vertex
}

type span struct{ from, to int }

// later returns the later neighbours of v, in no particular order.
func (t *eliminationTree) later(v int32) []int32 { return t.arena[t.spans[v].from:t.spans[v].to] }

// build computes the tree, in time proportional to the links of the triangulated graph.
// It stops, and reports false, as soon as the total is above cutoff.
func (t *eliminationTree) build(h *hypergraph, order []int32, cutoff float64) bool {
	t.reset(h, order)
	for _, v := range order {
		t.gather(h, v)
		size, parent, first := h.cards[v], int32(none), int32(len(order))
		for _, u := range t.later(v) {
			size *= h.cards[u]
			first = min(first, t.position[u])
		}
		if int(first) < len(order) {
			parent = order[first]
			t.children.add(parent, v)
		}
		t.parent[v], t.size[v] = parent, size
		t.steps += 40 + 5*len(t.later(v))
		if t.within[v] != none {
			continue
		}
		if t.total += size; t.total > cutoff {
			return false
		}
	}
	return true
}

func (t *eliminationTree) reset(h *hypergraph, order []int32) {
	n := h.len()
	t.position, t.parent, t.within = resized(t.position, n), resized(t.parent, n), resized(t.within, n)
	t.size, t.spans, t.seen = resized(t.size, n), resized(t.spans, n), slab.Filled(t.seen, n, none)
	t.arena, t.total, t.steps = t.arena[:0], 0, 5*len(h.members)
	t.children.reset(n, n)
	t.homed.reset(n, h.scopes())
	for i, v := range order {
		t.position[v] = int32(i)
	}
	for i := range int32(h.scopes()) {
		if scope := h.scope(i); len(scope) > 0 {
			t.homed.add(order[t.firstPosition(scope)], i)
		}
	}
}

func (t *eliminationTree) firstPosition(vertices []int32) int32 {
	first := t.position[vertices[0]]
	for _, v := range vertices[1:] {
		first = min(first, t.position[v])
	}
	return first
}

// gather finds v's later neighbours: those of its children, and the rest of its own scopes.
func (t *eliminationTree) gather(h *hypergraph, v int32) {
	from := len(t.arena)
	t.seen[v] = v
	for i := t.homed.first[v]; i != none; i = t.homed.next[i] {
		t.take(v, h.scope(i))
	}
	widest, width := int32(none), 0
	for c := t.children.first[v]; c != none; c = t.children.next[c] {
		later := t.later(c)
		t.take(v, later)
		if len(later) > width {
			widest, width = c, len(later)
		}
	}
	t.spans[v], t.within[v] = span{from, len(t.arena)}, none
	if width == len(t.arena)-from+1 {
		t.share(v, widest)
		t.arena = t.arena[:from]
	}
}

func (t *eliminationTree) take(v int32, vertices []int32) {
	arena, seen := t.arena, t.seen
	for _, u := range vertices {
		if seen[u] != v {
			seen[u] = v
			arena = append(arena, u)
		}
	}
	t.arena = arena
}

// share records that v's clique is its child's later neighbours, and lets the two lists
// overlap, so that only maximal cliques take memory.
func (t *eliminationTree) share(v, child int32) {
	later := t.later(child)
	for i, u := range later {
		if u == v {
			later[0], later[i] = v, later[0]
			break
		}
	}
	t.spans[v], t.within[v] = span{t.spans[child].from + 1, t.spans[child].to}, child
}
