package graph

import "github.com/juncture/juncture/internal/slab"

// levels sorts vertices by their distance from a start. Eliminating them level by level sweeps
// a front through the graph, which on a lattice is far narrower than what local choices leave.
type levels struct {
	distance []int32 // links from the start of the vertex's component, plus one
	visited  []int32 // the vertices, breadth first, one component after another

	problem  *hypergraph
	from     []int32 // the scopes of vertex v are scopes[from[v]:from[v+1]]
	scopes   []int32
	expanded []bool // the scopes that the search has been through
}

// load prepares to search h.
func (l *levels) load(h *hypergraph) {
	l.problem = h
	l.from, l.scopes = slab.Zeroed(l.from, h.len()+1), resized(l.scopes, len(h.members))
	for _, v := range h.members {
		l.from[v]++
	}
	for v := range h.len() {
		l.from[v+1] += l.from[v]
	}
	for i := range int32(h.scopes()) {
		for _, v := range h.scope(i) {
			l.from[v]--
			l.scopes[l.from[v]] = i
		}
	}
}

// measure searches from start, and then through the other components. With fromRim it starts
// instead at a vertex as far from start as any, which keeps the front short.
func (l *levels) measure(start int32, fromRim bool) (steps int) {
	l.distance, l.visited = slab.Zeroed(l.distance, l.problem.len()), l.visited[:0]
	l.expanded, steps = slab.Zeroed(l.expanded, l.problem.scopes()), 10*len(l.scopes)
	l.spread(start)
	if fromRim {
		return steps + l.measure(l.visited[len(l.visited)-1], false)
	}
	for v, distance := range l.distance {
		if distance == 0 {
			l.spread(int32(v))
		}
	}
	return steps
}

func (l *levels) spread(start int32) {
	l.distance[start], l.visited = 1, append(l.visited, start)
	for i := len(l.visited) - 1; i < len(l.visited); i++ {
		v := l.visited[i]
		for _, s := range l.scopes[l.from[v]:l.from[v+1]] {
			if l.expanded[s] {
				continue
			}
			l.expanded[s] = true
			for _, u := range l.problem.scope(s) {
				if l.distance[u] == 0 {
					l.distance[u], l.visited = l.distance[v]+1, append(l.visited, u)
				}
			}
		}
	}
}
