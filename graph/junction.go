package graph

import (
	"math"
	"slices"

	"github.com/juncture/juncture/internal/slab"
)

// A JunctionTree joins the maximal cliques of a triangulated graph so that the cliques that
// hold any one vertex are connected. It is a forest if the graph is disconnected.
type JunctionTree struct {
	Cliques    [][]int // each in ascending order
	Parent     []int   // of each clique, or -1 for a root; children come before their parents
	Separators [][]int // what each clique shares with its parent, in ascending order
	Home       []int   // for each scope, a clique that holds it; -1 for an empty scope
	Order      []int   // the elimination order that made the tree

	problem hypergraph
}

// NewJunctionTree eliminates the vertices in the given order and joins the cliques that arise.
// It takes time proportional to the links of the triangulated graph, and panics unless order
// holds each vertex once.
//
// Cards and scopes are as for [Searcher.Order]. In particular a vertex with fewer than two
// states is linked to nothing: it has a clique to itself, and its scopes' homes may lack it.
func NewJunctionTree(cards []int, scopes [][]int, order []int) *JunctionTree {
	jt := &JunctionTree{Order: slices.Clone(order), Home: make([]int, len(scopes))}
	h := &jt.problem
	h.reset()
	for v, card := range cards {
		h.addVertex(v, float64(max(card, 1)), 0)
	}
	for _, scope := range scopes {
		from := len(h.members)
		for _, v := range scope {
			if cards[v] > 1 {
				h.members = append(h.members, int32(v))
			}
		}
		if len(h.members) == from && len(scope) > 0 {
			h.members = append(h.members, int32(scope[0]))
		}
		h.endScope()
	}
	tree := jt.eliminate()
	cliqueOf := jt.joinCliques(tree)
	for i := range jt.Home {
		jt.Home[i] = none
		if scope := h.scope(int32(i)); len(scope) > 0 {
			jt.Home[i] = cliqueOf[order[tree.firstPosition(scope)]]
		}
	}
	return jt
}

func (jt *JunctionTree) eliminate() *eliminationTree {
	if !isPermutation(jt.Order, jt.problem.len()) {
		panic("graph: an order must hold each vertex once")
	}
	order := make([]int32, len(jt.Order))
	for i, v := range jt.Order {
		order[i] = int32(v)
	}
	tree := new(eliminationTree)
	tree.build(&jt.problem, order, math.Inf(1))
	return tree
}

func isPermutation(order []int, n int) bool {
	seen := make([]bool, n)
	for _, v := range order {
		if v < 0 || v >= n || seen[v] {
			return false
		}
		seen[v] = true
	}
	return len(order) == n
}

// joinCliques merges each vertex whose clique is not maximal into the child that holds it,
// and returns the clique into which each vertex went.
func (jt *JunctionTree) joinCliques(t *eliminationTree) (cliqueOf []int) {
	cliqueOf = make([]int, len(jt.Order))
	var tops []int32 // the last vertex that each clique eliminates
	for _, v := range jt.Order {
		top := int32(v)
		if p := t.parent[top]; p != none && t.within[p] == top {
			continue
		}
		clique := sortedInts(t.later(top))
		jt.Separators = append(jt.Separators, slices.Clone(clique))
		for u := top; u != none; u = t.within[u] {
			cliqueOf[u] = len(tops)
			clique = append(clique, int(u))
		}
		slices.Sort(clique)
		jt.Cliques, tops = append(jt.Cliques, clique), append(tops, top)
	}
	jt.Parent = slab.Filled(jt.Parent, len(tops), none)
	for i, top := range tops {
		if p := t.parent[top]; p != none {
			jt.Parent[i] = cliqueOf[p]
		}
	}
	return cliqueOf
}

func sortedInts(vertices []int32) []int {
	out := make([]int, len(vertices), len(vertices)+1)
	for i, v := range vertices {
		out[i] = int(v)
	}
	slices.Sort(out)
	return out
}

// Width returns the number of vertices in the largest clique, less one; 0 if there is none.
func (jt *JunctionTree) Width() int {
	width := 0
	for _, clique := range jt.Cliques {
		width = max(width, len(clique)-1)
	}
	return width
}

// TableSize returns the number of cells in the table of clique i, or [MaxSize] if that is less.
func (jt *JunctionTree) TableSize(i int) float64 {
	size := 1.0
	for _, v := range jt.Cliques[i] {
		size *= jt.problem.cards[v]
	}
	return min(size, MaxSize)
}

// TotalTableSize returns the number of cells in all the cliques' tables, or [MaxSize] if that is less.
func (jt *JunctionTree) TotalTableSize() float64 {
	total := 0.0
	for i := range jt.Cliques {
		total += jt.TableSize(i)
	}
	return min(total, MaxSize)
}

// FillIns returns the links that elimination adds, as pairs with the lower vertex first,
// in the order in which it adds them.
func (jt *JunctionTree) FillIns() [][2]int {
	g := NewUndirected(jt.problem.len())
	for i := range int32(jt.problem.scopes()) {
		g.Complete(sortedInts(jt.problem.scope(i)))
	}
	var added [][2]int
	tree := jt.eliminate()
	for _, v := range jt.Order {
		if tree.within[v] == none {
			added = append(added, g.Complete(sortedInts(tree.later(int32(v))))...)
		}
	}
	return added
}
