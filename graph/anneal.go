package graph

import (
	"math"

	"github.com/juncture/juncture/internal/anneal"
)

// regionLimit is the most vertices that the annealer works on at once.
const regionLimit = anneal.Limit

// annealer improves a small elimination tree by simulated annealing. Its one move rotates a
// vertex above its parent, which changes those two cliques and no other. Rotations lead from
// any tree to any other, so they both add fill-ins and remove the redundant ones.
type annealer struct {
	n     int // vertices that move; the rest, up to regionLimit, are eliminated after them all
	nodes [regionLimit]node
	cards [regionLimit]float64
	total float64

	best       float64
	bestParent [regionLimit]uint8
}

type node struct {
	linked   anneal.Set // neighbours before any fill-in
	later    anneal.Set // the rest of the clique
	children anneal.Set
	size     float64 // cells in the clique
	cost     float64 // size if the clique is maximal, else 0
	stage    int32
	parent   uint8 // the root is its own
}

// The annealing schedule. A temperature is relative to the size of the cliques that a move
// changes, plus a share of the mean size, so that small cliques stay fluid beside large ones.
const (
	hot       = 0.3
	cold      = 0.02
	meanShare = 0.05
)

// run makes the given number of sweeps over the vertices while it cools from hot to cold.
func (a *annealer) run(sweeps int, rng *anneal.Random) {
	a.best = math.Inf(1)
	floor := meanShare * a.total / float64(a.n)
	for i := range sweeps {
		temperature := hot * math.Pow(cold/hot, float64(i)/float64(sweeps))
		for range a.n {
			r := rng.Next()
			v := uint8(r & 0xffffffff * uint64(a.n) >> 32)
			a.rotate(v, temperature*anneal.Tolerance(r), floor)
		}
		if a.total < a.best {
			a.best = a.total
			for v := range a.n {
				a.bestParent[v] = a.nodes[v].parent
			}
		}
	}
}

// rotate moves v above its parent, unless that costs more than the tolerance allows.
func (a *annealer) rotate(v uint8, tolerance, floor float64) {
	low := &a.nodes[v%regionLimit]
	p := low.parent
	high := &a.nodes[p%regionLimit]
	if p == v || low.stage != high.stage {
		return
	}
	setV, setP := anneal.Only(v), anneal.Only(p)

	// The children of v that are linked to p go down with p.
	cliqueV := high.later.Or(setV)
	cliqueP := high.linked.And(high.later).Or(setV).Or(setP)
	childrenP := high.children.Without(setV)
	maximalV := true
	for rest := low.children; !rest.Empty(); {
		var c uint8
		c, rest = rest.Pop()
		if later := a.nodes[c].later; !later.And(setP).Empty() {
			childrenP = childrenP.Or(anneal.Only(c))
		} else if later == cliqueV {
			maximalV = false
		}
	}
	for rest := childrenP; !rest.Empty(); {
		var c uint8
		c, rest = rest.Pop()
		cliqueP = cliqueP.Or(a.nodes[c].later)
	}
	lost := cliqueV.Without(cliqueP)
	sizeP := high.size * a.cards[v%regionLimit]
	sizeV := sizeP / a.cards[p%regionLimit]
	if lost.Empty() {
		maximalV = false
	} else {
		sizeP /= a.cells(lost)
	}
	costV, costP := sizeV, sizeP
	if !maximalV {
		costV = 0
	}
	if a.held(cliqueP, childrenP) {
		costP = 0
	}
	change := costV + costP - low.cost - high.cost
	if change > tolerance*(min(max(low.size, high.size), max(sizeV, sizeP))+floor) {
		return
	}

	a.total += change
	for rest := childrenP.And(low.children); !rest.Empty(); {
		var c uint8
		c, rest = rest.Pop()
		a.nodes[c].parent = p
	}
	if low.parent = high.parent; high.parent == p {
		low.parent = v
	} else {
		above := &a.nodes[high.parent%regionLimit]
		above.children = above.children.Without(setP).Or(setV)
	}
	low.later, low.children, low.size, low.cost = high.later, low.children.Without(childrenP).Or(setP), sizeV, costV
	high.later, high.children, high.size, high.cost, high.parent = cliqueP.Without(setP), childrenP, sizeP, costP, v
}

// held reports whether the clique of one of the children holds the given clique.
func (a *annealer) held(clique, children anneal.Set) bool {
	for !children.Empty() {
		var c uint8
		if c, children = children.Pop(); a.nodes[c].later == clique {
			return true
		}
	}
	return false
}

func (a *annealer) cells(vertices anneal.Set) float64 {
	cells := 1.0
	for !vertices.Empty() {
		var v uint8
		v, vertices = vertices.Pop()
		cells *= a.cards[v]
	}
	return cells
}
