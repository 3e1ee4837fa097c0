package graph

import (
	"fmt"
	"math"

	"github.com/juncture/juncture/internal/slab"
)

// peeler eliminates the vertices that lie in only one scope, until none is left. They need
// no fill-in, and finding them needs no graph: a few operations each, whatever the scope's size.
// This takes all of a polytree, and often half of another network.
type peeler struct {
	order []int   // the vertices eliminated
	total float64 // cells in their maximal cliques

	vertices []incidence // of the scopes that still link each vertex to another
	scopes   []incidence // of the vertices left in each scope
	cells    []float64   // of each scope, until a clique has counted them
	latest   []int32     // the last scope to list each vertex, plus one
}

// An incidence sums up a set. When one member is left, xor is that member.
type incidence struct{ count, xor int32 }

func (s *incidence) add(x int32)    { s.count, s.xor = s.count+1, s.xor^x }
func (s *incidence) remove(x int32) { s.count, s.xor = s.count-1, s.xor^x }

// load fills h with the scopes that link anything, less their repeats and one-state vertices.
// It leaves h's vertices to the caller, who seldom needs them.
func (p *peeler) load(h *hypergraph, cards []int, scopes [][]int) error {
	h.reset()
	p.vertices, p.latest = slab.Zeroed(p.vertices, len(cards)), slab.Zeroed(p.latest, len(cards))
	p.scopes, p.cells = resized(p.scopes, len(scopes)), resized(p.cells, len(scopes))
	members, vertices, latest := h.members, p.vertices[:len(cards)], p.latest[:len(cards)]
	for i, scope := range scopes {
		id, cells, set := int32(h.scopes()), 1.0, incidence{}
		for _, v := range scope {
			if v < 0 || v >= len(cards) {
				return fmt.Errorf("graph: scope %d holds vertex %d, but there are %d vertices", i, v, len(cards))
			}
			if cards[v] > 1 && latest[v] != int32(i+1) {
				latest[v], members = int32(i+1), append(members, int32(v))
				cells *= float64(cards[v])
				vertices[v].add(id)
				set.add(int32(v))
			}
		}
		if set.count > 1 {
			p.scopes[id], p.cells[id] = set, cells
			h.bounds = append(h.bounds, int32(len(members)))
		} else if set.count == 1 {
			vertices[set.xor].remove(id)
			members = members[:len(members)-1]
		}
	}
	h.members = members
	return nil
}

// run peels within the lowest stage. It also takes each vertex that is left with no neighbour,
// so the order still has to be sorted by stage.
func (p *peeler) run(cards, stages []int) {
	order, total, lowest := p.order[:0], 0.0, math.MaxInt
	for v, in := range p.vertices {
		if in.count == 0 {
			order, total = append(order, v), total+float64(max(cards[v], 1))
		} else if stages != nil {
			lowest = min(lowest, stages[v])
		}
	}
	for v := range int32(len(cards)) {
		for p.vertices[v].count == 1 && (stages == nil || stages[v] == lowest) {
			id := p.vertices[v].xor
			scope := &p.scopes[id]
			order, total = append(order, int(v)), total+p.cells[id]
			p.vertices[v], p.cells[id] = incidence{}, 0
			if scope.remove(v); scope.count > 1 {
				break
			}
			v = scope.xor
			if p.vertices[v].remove(id); p.vertices[v].count == 0 {
				order = append(order, int(v))
			}
		}
	}
	p.order, p.total = order, total
}

// cut makes rest the part of whole, as load left it, that has not been peeled.
func (p *peeler) cut(rest, whole *hypergraph, cards, stages []int) {
	rest.reset()
	rest.index = resized(rest.index, len(cards))
	for v, in := range p.vertices {
		if rest.index[v] = none; in.count > 0 {
			rest.index[v] = rest.addVertex(v, float64(cards[v]), stageOf(stages, v))
		}
	}
	for i := range int32(whole.scopes()) {
		if p.scopes[i].count > 1 {
			if p.cells[i] == 0 {
				rest.covered = append(rest.covered, int32(rest.scopes()))
			}
			rest.addPart(whole.scope(i))
		}
	}
}

func stageOf(stages []int, v int) int {
	if stages == nil {
		return 0
	}
	return stages[v]
}
