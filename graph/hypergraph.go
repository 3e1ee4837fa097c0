package graph

import (
	"cmp"
	"slices"

	"github.com/juncture/juncture/internal/slab"
)

// hypergraph is an elimination problem: vertices 0, 1, ..., and the scopes that link them.
type hypergraph struct {
	names   []int     // each vertex's number in the problem that this one was cut from
	index   []int32   // the reverse of names, or none
	cards   []float64 // states of each vertex
	stages  []int     // of each vertex
	staged  bool      // whether the stages differ
	members []int32   // the scopes, end to end
	bounds  []int32   // scope i is members[bounds[i]:bounds[i+1]]
	covered []int32   // the scopes that lie within a clique of the vertices that were cut away
}

func (h *hypergraph) reset() {
	h.names, h.cards, h.stages, h.staged = h.names[:0], h.cards[:0], h.stages[:0], false
	h.members, h.bounds, h.covered = h.members[:0], append(h.bounds[:0], 0), h.covered[:0]
}

func (h *hypergraph) len() int    { return len(h.cards) }
func (h *hypergraph) scopes() int { return len(h.bounds) - 1 }

func (h *hypergraph) scope(i int32) []int32 { return h.members[h.bounds[i]:h.bounds[i+1]] }

func (h *hypergraph) addVertex(name int, card float64, stage int) int32 {
	h.names, h.cards, h.stages = append(h.names, name), append(h.cards, card), append(h.stages, stage)
	h.staged = h.staged || stage != h.stages[0]
	return int32(len(h.cards) - 1)
}

// endScope makes a scope of the members appended since the last one.
func (h *hypergraph) endScope() { h.bounds = append(h.bounds, int32(len(h.members))) }

// cut makes h the part of whole that lies among the given vertices.
func (h *hypergraph) cut(whole *hypergraph, vertices []int32) {
	h.reset()
	h.index = slab.Filled(h.index, whole.len(), none)
	for _, v := range vertices {
		h.index[v] = h.addVertex(int(v), whole.cards[v], whole.stages[v])
	}
	for i := range int32(whole.scopes()) {
		h.addPart(whole.scope(i))
	}
}

// addPart adds what h has of a scope of the problem that it is cut from, if that links anything.
func (h *hypergraph) addPart(scope []int32) {
	from := len(h.members)
	members, end := slices.Grow(h.members, len(scope))[:from+len(scope)], from
	for _, v := range scope {
		members[end] = h.index[v]
		end += int(^uint32(h.index[v]) >> 31) // without a branch, which would be mispredicted
	}
	if h.members = members[:from]; end-from > 1 {
		h.members = members[:end]
		h.endScope()
	}
}

// sortByStage moves the vertices of lower stages to the front, and otherwise keeps their order.
func (h *hypergraph) sortByStage(vertices []int32) {
	if h.staged {
		slices.SortStableFunc(vertices, func(a, b int32) int { return cmp.Compare(h.stages[a], h.stages[b]) })
	}
}
