package plan

import (
	"math"
	"slices"

	"github.com/juncture/juncture/internal/slab"
)

// This file serves cutset conditioning: fixing a variable takes it out of every
// table, at the price of one run for each of its states.

// A share is the part of a tree's work and cells that has some variable.
type share struct{ work, cells float64 }

// A Cut is a variable to fix, and the factors by which that multiplies the cells of a slice and the cost of all slices.
type Cut struct {
	Variable    int
	Cells, Cost float64
}

// Cheapest returns the variable whose fixing saves the most memory for the work
// that it adds, or None. Slices are combined last, so it is of the last stage.
func (t *Tree) Cheapest() Cut {
	work, cells, _ := t.Size()
	t.shares = slab.Zeroed(t.shares, len(t.sizes))
	last := int32(0)
	for i := range t.Nodes {
		n := &t.Nodes[i]
		for _, v := range n.Scope {
			if t.shares[v].cells += n.Cells; t.stage(v) != Open {
				last = max(last, t.stage(v))
			}
		}
		for _, v := range t.union(n) {
			t.shares[v].work += n.Work
		}
	}
	best, bestRatio := Cut{Variable: None}, 0.0
	for v, s := range t.shares {
		if s.cells == 0 || t.stage(v) != last {
			continue
		}
		size := float64(t.sizes[v])
		saved := -math.Log1p(-s.cells / cells * (1 - 1/size))
		added := math.Log1p(max(1-s.work/work, 0) * (size - 1))
		if ratio := saved / (added + 0.05); ratio > bestRatio {
			repeated := 1 - (s.work+cellCost*s.cells)/(work+cellCost*cells)
			best, bestRatio = Cut{v, math.Exp(-saved), 1 + repeated*(size-1)}, ratio
		}
	}
	return best
}

// union returns the variables of the node's children. It is valid until the tree next changes.
func (t *Tree) union(n *Node) []int {
	t.scratch = t.scratch[:0]
	for _, child := range [...]int32{n.Left, n.Right} {
		for i := 0; child != None && i < len(t.Nodes[child].Scope); i++ {
			if v := t.Nodes[child].Scope[i]; t.mark[v] == 0 {
				t.mark[v], t.scratch = 1, append(t.scratch, v)
			}
		}
	}
	t.unflag(t.scratch)
	return t.scratch
}

// Slice takes v out of every node, and sets its size to 1 in the list that the tree was built with.
func (t *Tree) Slice(v int) {
	for i := range t.Nodes {
		n := &t.Nodes[i]
		if at := slices.Index(n.Scope, v); at >= 0 {
			n.Scope = slices.Delete(n.Scope, at, at+1)
			n.Cells = t.cells(n.Scope)
		}
	}
	for i := t.Leaves; i < len(t.Nodes); i++ {
		t.Nodes[i].Work = t.cells(t.union(&t.Nodes[i]))
	}
	t.sizes[v] = 1
}
