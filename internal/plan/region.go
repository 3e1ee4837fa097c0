package plan

import (
	"slices"

	"github.com/juncture/juncture/internal/anneal"
	"github.com/juncture/juncture/internal/slab"
)

// A region is a connected part of a tree with so few variables that a scope fits in two
// registers. It is improved by rotations: ((a b) c) becomes ((a c) b). A rotation changes one
// node's scope and two nodes' work, so it is judged in a few dozen instructions, and on the
// true cost of the program, which an elimination order only approximates.
type region struct {
	nodes     []regionNode // the top first
	inner     []int32      // those below the top that have children in the region
	variables []int
	local     []uint8 // by variable of the tree: its place in variables, plus one
	classes   []class
	powers    []float64
}

type regionNode struct {
	scope       anneal.Set
	cells, work float64
	children    [2]int32
	parent      int32
	name        int32 // in the tree
}

// A class is the variables that have one number of states.
type class struct {
	members anneal.Set
	size    int
	powers  []float64 // of the size
}

// load copies out the region below a top.
func (r *region) load(t *Tree, top int32) {
	if len(r.local) < len(t.sizes) {
		r.local = make([]uint8, len(t.sizes))
	}
	r.nodes, r.inner, r.variables = append(r.nodes[:0], regionNode{name: top}), r.inner[:0], r.variables[:0]
	for i := int32(0); int(i) < len(r.nodes); i++ {
		name := r.nodes[i].name
		n, at := &t.Nodes[name], &r.nodes[i]
		at.scope, at.cells, at.work = r.set(n.Scope), n.Cells, n.Work
		if group := t.improver.group[name]; i == 0 || group != None && group != name {
			at.children = [2]int32{int32(len(r.nodes)), int32(len(r.nodes) + 1)}
			r.nodes = append(slab.Doubled(r.nodes), regionNode{name: n.Left, parent: i}, regionNode{name: n.Right, parent: i})
			r.inner = append(r.inner, i)
		}
	}
	r.inner = slices.Delete(r.inner, 0, 1)
	r.classify(t.sizes)
}

func (r *region) set(scope []int) (s anneal.Set) {
	for _, v := range scope {
		if r.local[v] == 0 {
			r.variables = append(r.variables, v)
			r.local[v] = uint8(len(r.variables))
		}
		s = s.Or(anneal.Only(r.local[v] - 1))
	}
	return s
}

func (r *region) classify(sizes []int) {
	r.classes, r.powers = r.classes[:0], slab.Zeroed(r.powers, 2*len(r.variables))
	for i, v := range r.variables {
		at := slices.IndexFunc(r.classes, func(c class) bool { return c.size == sizes[v] })
		if at < 0 {
			at, r.classes = len(r.classes), append(r.classes, class{size: sizes[v]})
		}
		r.classes[at].members, r.local[v] = r.classes[at].members.Or(anneal.Only(uint8(i))), 0
	}
	free := r.powers
	for i := range r.classes {
		c := &r.classes[i]
		c.powers, free = free[:c.members.Len()+1], free[c.members.Len()+1:]
		for k, power := 0, 1.0; k < len(c.powers); k, power = k+1, power*float64(c.size) {
			c.powers[k] = power
		}
	}
}

// rotate offers each inner node, so many times, one of its two rotations, by the Metropolis rule.
func (r *region) rotate(sweeps int, heat float64, rng *anneal.Random) {
	nodes, chance := r.nodes, *rng
	for range sweeps {
		for _, i := range r.inner {
			bits, n := chance.Next(), &nodes[i]
			top, rises, outer := &nodes[n.parent], &n.children[bits&1], 0
			if top.children[0] == i {
				outer = 1
			}
			a, b, c := &nodes[n.children[bits&1^1]], &nodes[*rises], &nodes[top.children[outer&1]]
			both := a.scope.Or(c.scope)
			scope := both.And(b.scope.Or(top.scope))
			above := scope.Or(b.scope)
			work, cells, topWork := 1.0, 1.0, 1.0
			for k := range r.classes {
				class := &r.classes[k]
				work *= class.powers[both.And(class.members).Len()]
				cells *= class.powers[scope.And(class.members).Len()]
				topWork *= class.powers[above.And(class.members).Len()]
			}
			// The conversions forbid fused multiply-adds, which would round differently on some processors.
			before := n.work + float64(cellCost*n.cells) + top.work
			if work+float64(cellCost*cells)+topWork > before*(1+float64(heat*anneal.Tolerance(bits))) {
				continue
			}
			n.scope, n.cells, n.work, top.work = scope, cells, work, topWork
			b.parent, c.parent = n.parent, i
			*rises, top.children[outer&1] = top.children[outer&1], *rises
		}
	}
	*rng = chance
}

// store copies the region back.
func (r *region) store(t *Tree) {
	r.link(t, &r.nodes[0])
	for _, i := range r.inner {
		at := &r.nodes[i]
		n, owned := r.link(t, at), &t.improver.owned[at.name]
		if !*owned || cap(n.Scope) < at.scope.Len() {
			n.Scope, *owned = t.scopes.Take(at.scope.Len()+4), true
		}
		n.Scope = n.Scope[:0]
		for rest := at.scope; !rest.Empty(); {
			var v uint8
			v, rest = rest.Pop()
			n.Scope = append(n.Scope, r.variables[v])
		}
	}
}

func (r *region) link(t *Tree, at *regionNode) *Node {
	n := &t.Nodes[at.name]
	n.Left, n.Right, n.Cells, n.Work = r.nodes[at.children[0]].name, r.nodes[at.children[1]].name, at.cells, at.work
	t.Nodes[n.Left].Parent, t.Nodes[n.Right].Parent = at.name, at.name
	return n
}
