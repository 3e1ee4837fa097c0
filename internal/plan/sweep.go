package plan

import (
	"math"
	"slices"

	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/internal/slab"
)

// A Query says what to compute on a tree.
type Query struct {
	// Lanes is the number of cases that run side by side.
	Lanes int
	// MaxFrom is the first stage whose variables are maximised rather than summed.
	MaxFrom int32
	// Inputs is how many of the last leaves change from case to case. The others are constants.
	Inputs int
	// Barren marks, by leaf, conditional tables of variables with no evidence on
	// or below them. Summed over those variables their product is 1. It may be nil.
	Barren []bool
	// Wanted marks the variables whose marginals are asked for. It may be nil.
	Wanted []bool
	// Derive is how many of the first leaves need the derivative of the total's
	// logarithm, summed over the lanes by their weights where the leaf is a constant.
	Derive int
	// Plain makes those the derivatives of each tree's own total, which may then be 0.
	Plain bool
	// Count multiplies each such derivative by its leaf, which makes it an expected count.
	Count bool
	// Once says that the program will hardly run twice.
	Once bool
	// Trace keeps every node's table, for tracing a best or a random state back.
	Trace bool
}

// Backward reports whether the query needs a backward sweep.
func (q *Query) Backward() bool { return q.Wanted != nil || q.Derive > 0 }

// A Sweep compiles a tree into a program. The forward sweep computes each
// node's table. The backward sweep computes the derivative of the root by each
// node, which is the product of everything outside it; a node times its
// derivative is the joint of its variables, with no division anywhere.
//
// The zero value is ready, and reuses its memory.
type Sweep struct {
	// Leaves holds each leaf's table, or One if the query does not need it.
	Leaves []program.Table
	// Values holds each node's table. Only roots may be read, unless the query asked to trace.
	Values []program.Table
	// Roots holds tables with no variables, whose product is the total.
	Roots []program.Table
	// Joint is the product of the roots that have open variables.
	Joint program.Table
	// Marginals holds, for each wanted variable in the tree, a table proportional to its marginal.
	Marginals []program.Table

	// Derivatives holds what [Query.Derive] asks for, and Weights is the input that weighs the lanes.
	Derivatives []program.Table
	Weights     program.Table

	tree     *Tree
	builder  program.Builder
	nodes    []sweepNode
	due      []int32
	remover  []int32 // by variable: the node that removes it
	source   []int32 // by variable: the node that gives its marginal
	price    []float64
	variable [1]int
}

type sweepNode struct {
	needValue, needDerivative bool
	unit                      bool  // its table is all ones
	heads                     int32 // barren variables not yet removed; negative if a leaf is not barren
	born, derivative          program.Table
	extra                     float64 // the work that needing its derivative would add
}

// Compile returns the program for the query. It is valid until the next call.
func (s *Sweep) Compile(t *Tree, q *Query) *program.Program {
	s.start(t, q)
	s.findUnits(q.Barren)
	s.chooseSources(q.Wanted)
	for leaf := range int32(q.Derive) {
		s.needDerivative(leaf)
	}
	s.builder.Reserve(s.findNeeds())

	s.forward(q)
	s.joinRoots()
	if q.Derive > 0 {
		s.derive(q)
	} else if q.Wanted != nil {
		s.backward()
	}
	keepBelow := 2048 // a table this small is cheaper to keep than to compute again
	if q.Lanes > 1 {
		keepBelow = 0 // every case is new, so only the cache matters
	}
	return s.builder.Finish(keepBelow)
}

func (s *Sweep) start(t *Tree, q *Query) {
	s.tree, s.nodes = t, slab.Zeroed(s.nodes, len(t.Nodes))
	s.Leaves, s.Values = slab.Zeroed(s.Leaves, t.Leaves), slab.Zeroed(s.Values, len(t.Nodes))
	s.Roots, s.Joint, s.Marginals = s.Roots[:0], program.One, slab.Zeroed(s.Marginals, len(t.sizes))
	s.Derivatives, s.Weights = slab.Zeroed(s.Derivatives, q.Derive), program.One
	s.findRemovers()
	s.builder.Reset(t.sizes, s.due, q.Lanes)
	s.builder.Once = q.Once
}

// leaf declares the table of a leaf.
func (s *Sweep) leaf(node int, q *Query) program.Table {
	if scope := s.tree.Nodes[node].Scope; node < s.tree.Leaves-q.Inputs {
		s.Leaves[node] = s.builder.Constant(scope)
	} else {
		s.Leaves[node] = s.builder.Input(scope)
	}
	return s.Leaves[node]
}

func (s *Sweep) joinRoots() {
	var open []int
	b := &s.builder
	for _, root := range s.tree.Roots {
		if scope := s.tree.Nodes[root].Scope; len(scope) == 0 {
			s.Roots = append(s.Roots, s.Values[root])
		} else {
			open = append(open, scope...)
			slices.Sort(open)
			open = slices.Compact(open)
			s.Joint = b.Contract(s.Joint, s.Values[root], open, program.Sum)
		}
	}
	if open != nil {
		s.Joint = b.Keep(s.Joint)
		s.Roots = append(s.Roots, b.Keep(b.Contract(s.Joint, program.One, nil, program.Sum)))
	}
}

// findRemovers finds the node at which each variable is removed, and how late that is.
func (s *Sweep) findRemovers() {
	t := s.tree
	s.due, s.remover = slab.Zeroed(s.due, len(t.sizes)), slab.Filled(s.remover, len(t.sizes), None)
	for i, node := range t.PostOrder() {
		n := &t.Nodes[node]
		for _, v := range n.Scope {
			s.due[v], s.remover[v] = math.MaxInt32-1, n.Parent
		}
		s.nodes[node].born = program.Table(i) // its place in the walk, until the forward sweep
	}
	for v, node := range s.remover {
		if node != None {
			s.due[v] = int32(s.nodes[node].born)
		}
	}
}

// findUnits marks the subtrees that have only barren leaves and remove all their heads.
func (s *Sweep) findUnits(barren []bool) {
	if barren == nil {
		return
	}
	for _, node := range s.remover {
		if node != None {
			s.nodes[node].heads--
		}
	}
	for _, node := range s.tree.PostOrder() {
		n, at := &s.tree.Nodes[node], &s.nodes[node]
		switch {
		case n.Left == None && barren[node]:
			at.heads = 1
		case n.Left == None, s.nodes[n.Left].heads < 0, n.Right != None && s.nodes[n.Right].heads < 0:
			at.heads = -1
		case n.Right == None:
			at.heads += s.nodes[n.Left].heads
		default:
			at.heads += s.nodes[n.Left].heads + s.nodes[n.Right].heads
		}
		at.unit = at.heads == 0
	}
}

// chooseSources picks for each wanted variable the node that gives its marginal most cheaply.
func (s *Sweep) chooseSources(wanted []bool) {
	t := s.tree
	s.source, s.price = slab.Filled(s.source, len(t.sizes), None), slab.Filled(s.price, len(t.sizes), math.Inf(1))
	if wanted == nil {
		return
	}
	for v, node := range s.remover {
		if wanted[v] {
			s.needDerivative(node)
		}
	}
	for _, node := range slices.Backward(t.PostOrder()) {
		n, at := &t.Nodes[node], &s.nodes[node]
		if !at.needDerivative && n.Parent != None {
			at.extra = s.nodes[n.Parent].extra
			if parent := &t.Nodes[n.Parent]; parent.Right != None {
				at.extra += parent.Work + n.Cells + stepWork
			}
		}
		for _, v := range n.Scope {
			if price := at.extra + n.Cells; wanted[v] && price < s.price[v] {
				s.source[v], s.price[v] = node, price
			}
		}
	}
	for _, node := range s.source {
		s.needDerivative(node)
	}
}

// stepWork is the fixed cost of a step, in multiply-adds.
const stepWork = 30

func (s *Sweep) needDerivative(node int32) {
	for ; node != None && !s.nodes[node].needDerivative; node = s.tree.Nodes[node].Parent {
		s.nodes[node].needDerivative = true
	}
}

// findNeeds marks the nodes whose tables something reads, and estimates the steps that it all takes.
func (s *Sweep) findNeeds() (steps int) {
	t := s.tree
	for _, node := range s.source {
		if node != None {
			s.nodes[node].needValue = true
			steps++
		}
	}
	for _, node := range slices.Backward(t.PostOrder()) {
		n, at := &t.Nodes[node], &s.nodes[node]
		at.needValue = !at.unit && (at.needValue || n.Parent == None ||
			s.nodes[n.Parent].needValue || s.sibling(node) != None && s.nodes[s.sibling(node)].needDerivative)
		if at.needValue && n.Left != None {
			steps++
		}
		if at.needDerivative {
			steps++
		}
	}
	return steps + steps/4
}

func (s *Sweep) sibling(node int32) int32 {
	parent := &s.tree.Nodes[s.tree.Nodes[node].Parent]
	return parent.Left + parent.Right - node
}

// Value returns the node's table, or One for None.
func (s *Sweep) Value(node int32) program.Table {
	if node == None {
		return program.One
	}
	return s.Values[node]
}

func (s *Sweep) forward(q *Query) {
	t, b := s.tree, &s.builder
	for _, node := range t.PostOrder() {
		n := &t.Nodes[node]
		switch {
		case !s.nodes[node].needValue:
		case int(node) < t.Leaves:
			s.Values[node] = s.leaf(int(node), q)
		default:
			op := program.Sum
			if n.Stage >= q.MaxFrom {
				op = program.Max
			}
			s.Values[node] = b.Contract(s.Values[n.Left], s.Value(n.Right), n.Scope, op)
			// What the backward sweep reads must last until then anyway. Keeping
			// it lets a later run skip the subtrees that no new finding touched.
			if q.Trace && (op == program.Max || q.MaxFrom == Open) || q.Wanted != nil && q.Lanes <= 1 {
				s.keep(n.Left)
				s.keep(n.Right)
			}
		}
		if s.nodes[node].born = s.Values[node]; n.Parent == None {
			s.keep(node)
		}
	}
}

func (s *Sweep) keep(node int32) {
	if node != None {
		s.Values[node] = s.builder.Keep(s.Values[node])
	}
}

func (s *Sweep) backward() {
	t, b := s.tree, &s.builder
	for _, node := range slices.Backward(t.PostOrder()) {
		n, at := &t.Nodes[node], &s.nodes[node]
		if !at.needDerivative || n.Parent == None {
			continue
		}
		above, beside := s.nodes[n.Parent].derivative, s.Value(s.sibling(node))
		if len(b.Variables(at.born)) == len(n.Scope) {
			at.derivative = b.SumLike(above, beside, at.born)
		} else { // a unit below took variables out of the node's own table
			at.derivative = b.Contract(above, beside, n.Scope, program.Sum)
		}
		for _, v := range n.Scope {
			if s.source[v] == node {
				s.variable[0] = v
				s.Marginals[v] = b.Keep(b.Contract(s.Values[node], at.derivative, s.variable[:], program.Sum))
			}
		}
	}
}
