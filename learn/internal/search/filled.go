package search

import (
	"slices"

	"github.com/juncture/juncture/graph"
)

// A filledGraph is a moral graph with the links that one elimination order adds to it. It grows family by family,
// and a family touches only the cliques that it enlarges. Vertices are numbered by their places in the order.
type filledGraph struct {
	*Problem
	order, place []int
	later        [][]int         // each vertex's later neighbours, ascending; the first is its parent in the elimination tree
	children     []map[int]int32 // how many of each vertex's have so many later neighbours
	cells        float64         // in the maximal cliques
}

// fill returns the filled graph of d, or nil if that passes the bounds.
func (p *Problem) fill(d graph.Directed, order []int) *filledGraph {
	n := len(order)
	f := &filledGraph{Problem: p, order: slices.Clone(order), place: make([]int, n), later: make([][]int, n), children: make([]map[int]int32, n)}
	for i, v := range order {
		f.place[v], f.cells = i, f.cells+float64(p.Cards[v])
	}
	for child, parents := range d {
		if _, ok := f.link(child, parents); !ok {
			return nil
		}
	}
	if f.cells > p.MaxCells {
		return nil
	}
	return f
}

// add links a family, unless that passes the bounds.
func (f *filledGraph) add(child int, parents []int) bool {
	before, ok := f.link(child, parents)
	if ok && f.cells <= f.MaxCells {
		return true
	}
	for _, c := range slices.Backward(before) {
		f.set(c.vertex, c.later)
	}
	return false
}

type clique struct {
	vertex int
	later  []int
}

// link returns the cliques that it enlarged, as they were. It stops at one that alone passes the bounds.
func (f *filledGraph) link(child int, parents []int) (before []clique, ok bool) {
	var members []int
	for _, v := range append([]int{child}, parents...) {
		if f.Cards[v] > 1 {
			members = append(members, f.place[v])
		}
	}
	for slices.Sort(members); len(members) > 1; {
		v := members[0]
		members = slices.Concat(members[1:], f.later[v])
		slices.Sort(members)
		if members = slices.Compact(members); len(members) == len(f.later[v]) {
			break
		}
		if len(members) > f.MaxWidth || f.tableSize(v, members) > f.MaxCells {
			return before, false
		}
		before = append(before, clique{v, f.later[v]})
		f.set(v, members)
	}
	return before, true
}

func (f *filledGraph) set(v int, later []int) {
	f.cells -= f.ownCells(v)
	f.countChild(f.later[v], -1)
	f.later[v] = later
	f.countChild(later, 1)
	f.cells += f.ownCells(v)
}

func (f *filledGraph) countChild(later []int, change int32) {
	if len(later) == 0 {
		return
	}
	parent := later[0]
	if f.children[parent] == nil {
		f.children[parent] = map[int]int32{}
	}
	f.cells -= f.ownCells(parent)
	f.children[parent][len(later)] += change
	f.cells += f.ownCells(parent)
}

// ownCells is 0 if a child's clique holds the vertex's.
func (f *filledGraph) ownCells(v int) float64 {
	if f.children[v][len(f.later[v])+1] > 0 {
		return 0
	}
	return f.tableSize(v, f.later[v])
}

func (f *filledGraph) tableSize(v int, later []int) float64 {
	size := float64(f.Cards[f.order[v]])
	for _, u := range later {
		size *= float64(f.Cards[f.order[u]])
	}
	return min(size, graph.MaxSize)
}
