package graph

import (
	"slices"

	"github.com/juncture/juncture/internal/slab"
)

// MaxCardinalitySearch visits the vertices one by one, always taking one that has the most
// visited neighbours, the lowest of equals. It returns them in the order of their visits.
func (g *Undirected) MaxCardinalitySearch() []int {
	n := g.Len()
	var waiting queue
	waiting.reset(n)
	keys := slab.Filled([]int(nil), n, n) // n less the visited neighbours; none once visited
	for v := range n {
		waiting.set(int32(v), float64(n))
	}
	visits := make([]int, n)
	for i := range visits {
		v := waiting.pop()
		visits[i], keys[v] = int(v), none
		for _, u := range g.neighbours[v] {
			if keys[u] != none {
				keys[u]--
				waiting.set(int32(u), float64(keys[u]))
			}
		}
	}
	return visits
}

// PerfectOrder returns an elimination order that needs no fill-in. There is one exactly when
// the graph is chordal, and then a maximum-cardinality search, reversed, is one.
func (g *Undirected) PerfectOrder() (order []int, chordal bool) {
	order = g.MaxCardinalitySearch()
	if _, missing := g.missingLink(order); missing {
		return nil, false
	}
	slices.Reverse(order)
	return order, true
}

// IsChordal reports whether every cycle of four or more vertices has a chord.
// Such a graph is also called triangulated or decomposable.
func (g *Undirected) IsChordal() bool {
	_, chordal := g.PerfectOrder()
	return chordal
}

// IsPerfectOrder reports whether order holds each vertex once and eliminates them without fill-in.
func (g *Undirected) IsPerfectOrder(order []int) bool {
	if !isPermutation(order, g.Len()) {
		return false
	}
	visits := slices.Clone(order)
	slices.Reverse(visits)
	_, missing := g.missingLink(visits)
	return !missing
}

// missingLink finds the first vertex whose neighbours among earlier visits are not all linked,
// and returns a link that they lack. It is enough to try the latest of them against the others,
// because that one has passed the test itself.
func (g *Undirected) missingLink(visits []int) (link [2]int, missing bool) {
	visited := make([]int, g.Len()) // when, from 1
	for i, v := range visits {
		latest := none
		for _, u := range g.neighbours[v] {
			if latest == none || visited[u] > visited[latest] {
				latest = u
			}
		}
		for _, u := range g.neighbours[v] {
			if visited[u] > 0 && u != latest && !g.Linked(u, latest) {
				return [2]int{min(u, latest), max(u, latest)}, true
			}
		}
		visited[v] = i + 1
	}
	return link, false
}

// Triangulate makes the graph chordal by the textbook method, and returns the links it added:
// search by maximum cardinality and, where a vertex's visited neighbours lack a link, add it
// and start again. That is a search for each link, and pays no heed to table sizes;
// to compile a model, use [Searcher.Order].
func (g *Undirected) Triangulate() (added [][2]int) {
	for {
		link, missing := g.missingLink(g.MaxCardinalitySearch())
		if !missing {
			return added
		}
		g.Link(link[0], link[1])
		added = append(added, link)
	}
}

// MaximalCliques returns the maximal cliques of a chordal graph, each in ascending order.
// It reports false for any other graph, which may have exponentially many.
func (g *Undirected) MaximalCliques() (cliques [][]int, chordal bool) {
	order, chordal := g.PerfectOrder()
	if !chordal {
		return nil, false
	}
	return NewJunctionTree(slab.Filled([]int(nil), g.Len(), 2), g.Links(), order).Cliques, true
}
