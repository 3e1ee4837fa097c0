// Package plan decides in which order tables are multiplied and variables
// removed. A plan is a binary join tree: Shafer-Shenoy propagation in which
// every step combines just two tables, so that no clique is ever stored.
package plan

import (
	"math"
	"slices"

	"github.com/juncture/juncture/internal/slab"
)

// None stands for no node.
const None = -1

// Open is the stage of a variable that is never removed.
const Open = math.MaxInt32

// A Node is a table: a leaf, or what is left of the product of its children once
// the variables that occur nowhere else are removed.
type Node struct {
	Left, Right, Parent int32 // Right is None for a node with one child
	Stage               int32 // of the variables that it removes
	Scope               []int
	Cells               float64
	Work                float64 // multiply-adds; 0 for a leaf
}

// Removes reports whether the node sums or maximises over any variable.
func (n *Node) Removes() bool { return n.Work > n.Cells }

// A Tree is a forest of nodes, of which the first are the leaves. The zero
// value is ready for [Tree.Build], which reuses its memory.
type Tree struct {
	Nodes  []Node
	Leaves int
	Roots  []int32

	sizes    []int
	stages   []int
	holders  []int32 // by variable: the unjoined nodes that have it
	rank     []int32 // by variable: its place in the order
	mark     []uint8 // by variable; zero between uses
	first    []int32 // by rank: a node that waits for that variable
	next     []int32 // by node: the next that waits for the same variable
	bucket   []int32
	scratch  []int
	scopes   slab.Slab[int]
	walk     []int32
	stack    []int32
	improver improver
	shares   []share
}

// Build joins leaves with the given scopes, removing the variables in the given
// order. Scopes hold only variables of two or more states.
//
// Stages, unless nil, has an entry for each variable, and the order must follow
// it. No variable is removed from a table that still has one of a lower stage.
func (t *Tree) Build(sizes []int, scopes [][]int, order, stages []int) {
	n := len(sizes)
	t.sizes, t.stages, t.Leaves = sizes, stages, len(scopes)
	t.Nodes, t.Roots, t.next, t.walk = slices.Grow(t.Nodes[:0], 2*len(scopes)+n/2), t.Roots[:0], t.next[:0], t.walk[:0]
	t.scopes.Reset()
	t.holders, t.mark = slab.Zeroed(t.holders, n), slab.Zeroed(t.mark, n)
	t.rank, t.first = slab.Zeroed(t.rank, n), slab.Filled(t.first, n, None)
	for i, v := range order {
		t.rank[v] = int32(i)
	}
	for _, scope := range scopes {
		for _, v := range scope {
			t.holders[v]++
		}
		t.add(Node{Left: None, Right: None, Scope: scope, Cells: t.cells(scope)})
	}
	for leaf := range int32(len(scopes)) {
		t.enqueue(t.reduce(leaf))
	}
	for _, v := range order {
		t.bucket = t.bucket[:0]
		for node := t.first[t.rank[v]]; node != None; node = t.next[node] {
			t.bucket = append(t.bucket, node)
		}
		if len(t.bucket) > 0 {
			t.enqueue(t.joinBucket())
		}
	}
}

// Copy makes t the same tree as other, in t's own memory.
func (t *Tree) Copy(other *Tree) {
	t.sizes, t.stages, t.Leaves, t.mark = other.sizes, other.stages, other.Leaves, slab.Zeroed(t.mark, len(other.sizes))
	t.Nodes, t.Roots, t.walk = append(t.Nodes[:0], other.Nodes...), append(t.Roots[:0], other.Roots...), t.walk[:0]
	t.scopes.Reset()
	for i := t.Leaves; i < len(t.Nodes); i++ {
		t.Nodes[i].Scope = t.scopes.Copy(t.Nodes[i].Scope)
	}
}

func (t *Tree) add(n Node) int32 {
	n.Parent = None
	t.Nodes, t.next = append(t.Nodes, n), append(t.next, None)
	return int32(len(t.Nodes) - 1)
}

func (t *Tree) cells(scope []int) float64 {
	cells := 1.0
	for _, v := range scope {
		cells *= float64(t.sizes[v])
	}
	return cells
}

func (t *Tree) stage(v int) int32 {
	if t.stages == nil {
		return 0
	}
	return int32(t.stages[v])
}

// enqueue makes the node wait for the first of its variables to be removed.
func (t *Tree) enqueue(node int32) {
	rank := int32(math.MaxInt32)
	for _, v := range t.Nodes[node].Scope {
		if t.stage(v) != Open {
			rank = min(rank, t.rank[v])
		}
	}
	if rank == math.MaxInt32 {
		t.Roots = append(t.Roots, node)
		return
	}
	t.next[node], t.first[rank] = t.first[rank], node
}

func (t *Tree) lowestStage(scope []int) int32 {
	if t.stages == nil {
		return 0
	}
	stage := int32(Open)
	for _, v := range scope {
		stage = min(stage, t.stage(v))
	}
	return stage
}

func (t *Tree) removable(v int, stage int32) bool {
	return t.holders[v] == 1 && stage != Open && t.stage(v) == stage
}

// reduce removes from a node the variables that it alone has, a stage at a time.
func (t *Tree) reduce(node int32) int32 {
	for {
		scope := t.Nodes[node].Scope
		stage, found := t.lowestStage(scope), false
		for _, v := range scope {
			found = found || t.removable(v, stage)
		}
		if !found {
			return node
		}
		node = t.parent(node, None, scope)
	}
}

// join multiplies two nodes.
func (t *Tree) join(left, right int32) int32 {
	union := t.scratch[:0]
	union = append(union, t.Nodes[left].Scope...)
	t.flag(t.Nodes[left].Scope, 1)
	for _, v := range t.Nodes[right].Scope {
		if t.mark[v] != 0 {
			t.holders[v]--
		} else {
			union = append(union, v)
		}
	}
	t.unflag(t.Nodes[left].Scope)
	t.scratch = union
	node := t.parent(left, right, union)
	if t.stages != nil {
		node = t.reduce(node)
	}
	return node
}

// parent adds the node over left and right, whose variables together are the union.
func (t *Tree) parent(left, right int32, union []int) int32 {
	n := Node{Left: left, Right: right, Stage: t.lowestStage(union), Scope: t.scopes.Take(len(union))[:0], Cells: 1, Work: 1}
	for _, v := range union {
		size := float64(t.sizes[v])
		if n.Work *= size; !t.removable(v, n.Stage) {
			n.Scope, n.Cells = append(n.Scope, v), n.Cells*size
		}
	}
	node := t.add(n)
	t.Nodes[left].Parent = node
	if right != None {
		t.Nodes[right].Parent = node
	}
	return node
}

func (t *Tree) flag(scope []int, bit uint8) {
	for _, v := range scope {
		t.mark[v] |= bit
	}
}

func (t *Tree) unflag(scope []int) {
	for _, v := range scope {
		t.mark[v] = 0
	}
}

// PostOrder lists the nodes with children before their parents, and each subtree in one stretch.
func (t *Tree) PostOrder() []int32 {
	if len(t.walk) == len(t.Nodes) {
		return t.walk
	}
	t.walk, t.stack = slab.Zeroed(t.walk, len(t.Nodes)), append(t.stack[:0], t.Roots...)
	for i := range slices.Backward(t.walk) {
		node := t.stack[len(t.stack)-1]
		t.walk[i], t.stack = node, t.stack[:len(t.stack)-1]
		left, right := t.Nodes[node].Left, t.Nodes[node].Right
		if right != None && t.Nodes[right].Cells > t.Nodes[left].Cells {
			left, right = right, left
		}
		// The larger child comes just before its parent, while it is still in the cache.
		if right != None {
			t.stack = append(t.stack, right)
		}
		if left != None {
			t.stack = append(t.stack, left)
		}
	}
	return t.walk
}

// Order returns an elimination order that does what the tree does, with the variables that it never removes last.
func (t *Tree) Order() []int {
	order, removed := make([]int, 0, len(t.sizes)), make([]bool, len(t.sizes))
	for _, node := range t.PostOrder() {
		n := &t.Nodes[node]
		for _, v := range t.union(n) {
			if !slices.Contains(n.Scope, v) {
				order, removed[v] = append(order, v), true
			}
		}
	}
	for v := range removed {
		if !removed[v] {
			order = append(order, v)
		}
	}
	return order
}

// cellCost is the time to write a cell and read it back, in multiply-adds.
const cellCost = 10

func (n *Node) cost() float64 { return n.Work + cellCost*n.Cells }

// Cost estimates the time of one sweep, in multiply-adds.
func (t *Tree) Cost() (cost float64) {
	for i := t.Leaves; i < len(t.Nodes); i++ {
		cost += t.Nodes[i].cost()
	}
	return cost
}

// Size returns the multiply-adds of one sweep, the cells of all tables, and those of the largest.
func (t *Tree) Size() (work, cells, largest float64) {
	for i := range t.Nodes {
		n := &t.Nodes[i]
		work, cells, largest = work+n.Work, cells+n.Cells, max(largest, n.Cells)
	}
	return work, cells, largest
}
