package plan

import (
	"context"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/anneal"
	"github.com/juncture/juncture/internal/slab"
)

// This file improves a tree by simulated annealing. It works in rounds: each cuts
// the heavy part of the tree into regions, and rotates within them at one temperature.

// Temperatures are shares of the cost of the two nodes that a rotation touches.
const hot, cold = 0.5, 0.08

const (
	heavyShare   = 0.02 // sets how much of the total a node must cost to be worth rotating
	fewestSweeps = 8    // of a round; fewer would not pay for setting up its regions
	mostRounds   = 32
	warmFrom     = 20 // sweeps; a shorter search cannot afford to get worse first
)

// What the search costs, in nanoseconds.
const (
	rotationTime = 14
	loadTime     = 100 // for each node of a region
	scanTime     = 8   // for each node of the tree, in every round
)

// An improver is the memory of [Tree.Improve].
type improver struct {
	saved  []Node
	owned  []bool   // by node: its scope is no longer that of the saved node
	inner  []int32  // the nodes that may trade a child with a heavy parent
	keys   []uint64 // the same, in the order of joining
	group  []int32  // by node: a union-find forest, whose roots are the tops of regions
	width  []int32  // by top: the variables in its region
	region region
}

// Improve leaves the tree no worse, and usually far better. The budget says how many nanoseconds a
// tree of some cost is worth, so the search shortens as it succeeds. Time is counted in steps, and
// never read from the clock. It stops early if ctx ends.
func (t *Tree) Improve(ctx context.Context, budget func(cost float64) float64, seed uint64) {
	m, before := &t.improver, t.Cost()
	if budget(before) < 2*scanTime*float64(len(t.Nodes)) || math.IsInf(before, 0) {
		return
	}
	t.walk, m.saved, m.owned = t.walk[:0], append(m.saved[:0], t.Nodes...), slab.Zeroed(m.owned, len(t.Nodes))
	rng, cost := anneal.Random(seed), before
	for spent := 0.0; spent < budget(cost) && ctx.Err() == nil; cost = t.Cost() {
		floor := heavyShare * cost / math.Sqrt(float64(len(t.Nodes)))
		if !t.findRegions(floor, &rng) {
			break
		}
		left, all := 1-spent/budget(cost), budget(cost)/(rotationTime*float64(len(m.inner)))
		sweeps, heat := max(min(fewestSweeps, left*all), all/mostRounds, 1), 0.0
		if spent == 0 {
			sweeps = min(sweeps, 2*fewestSweeps) // the budget is about to shrink
		} else if all > warmFrom && left*all > sweeps {
			heat = cold * math.Pow(hot/cold, left)
		}
		for i := t.Leaves; i < len(t.Nodes); i++ {
			if m.group[i] == int32(i) && m.width[i] <= anneal.Limit {
				m.region.load(t, int32(i))
				m.region.rotate(int(sweeps), heat, &rng)
				m.region.store(t)
			}
		}
		spent += float64(len(m.inner))*(loadTime+rotationTime*sweeps) + scanTime*float64(len(t.Nodes))
	}
	if cost > before {
		copy(t.Nodes, m.saved)
	}
}

// findRegions joins heavy nodes to their children for as long as a region's variables
// fit in a set. Large tables go first, so the cuts fall on small ones.
func (t *Tree) findRegions(floor float64, rng *anneal.Random) (found bool) {
	m := &t.improver
	m.inner, m.group, m.width = m.inner[:0], slab.Filled(m.group, len(t.Nodes), None), slab.Zeroed(m.width, len(t.Nodes))
	for i := t.Leaves; i < len(t.Nodes); i++ {
		n := &t.Nodes[i]
		if n.Right == None || n.Parent == None {
			continue
		}
		if top := &t.Nodes[n.Parent]; top.Right != None && top.Stage == n.Stage && top.cost()+n.cost() >= floor {
			m.inner = append(m.inner, int32(i))
		}
	}
	// Chance moves the cuts from round to round.
	m.keys = m.keys[:0]
	for _, node := range m.inner {
		m.keys = append(m.keys, uint64(1100-anneal.RoughLog2(t.Nodes[node].Cells)+2*rng.Float())<<48|rng.Next()>>48<<32|uint64(node))
	}
	slices.Sort(m.keys)
	for _, key := range m.keys {
		node := int32(key)
		low, high := t.regionOf(node), t.regionOf(t.Nodes[node].Parent)
		if width := m.width[low] + m.width[high] - int32(len(t.Nodes[node].Scope)); width <= anneal.Limit {
			m.group[low], m.width[high], found = high, width, true
		}
	}
	return found
}

// regionOf returns the top of the node's region.
func (t *Tree) regionOf(node int32) int32 {
	m := &t.improver
	if m.group[node] == None {
		m.group[node], m.width[node] = node, int32(len(t.union(&t.Nodes[node])))
	}
	for m.group[node] != node {
		m.group[node] = m.group[m.group[node]]
		node = m.group[node]
	}
	return node
}
