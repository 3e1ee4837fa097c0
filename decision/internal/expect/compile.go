package expect

import (
	"cmp"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/plan"
	"github.com/juncture/juncture/internal/program"
)

// none stands for a table of zeros.
const none program.Table = -1

// A potential is what one node of a tree holds. Two combine as (p1 p2, p1 w2 + p2 w1).
// See Jensen, Jensen and Dittmer (1994), From influence diagrams to junction trees.
//
// If the utilities are exponential factors, f is p times their product, and the parts of w
// make up f - p, whose digits f itself loses when it is near p. Then w is f1 w2 + p2 w1.
type potential struct {
	p program.Table        // the product of the probabilities below
	w [parts]program.Table // p times each part of the sum of the utilities below
	z program.Table        // p without the barren tables
	f program.Table        // p times the factors below

	signs        Signs
	heads        int  // barren variables that are not yet summed; negative if p has any other table
	partial      bool // z leaves something out
	needP, needZ bool
}

// A compiler turns a job's tree into a program.
type compiler struct {
	*job
	builder program.Builder
	nodes   []potential
	factors bool // the utilities are exponentials, so f is a result too
}

func (j *job) compile() {
	c := &compiler{job: j, nodes: make([]potential, len(j.tree.Nodes))}
	order := j.tree.PostOrder()
	c.builder.Reset(j.sizes, c.survey(order), 1)
	c.findNeeds(order)
	for _, node := range order {
		if int(node) < j.tree.Leaves {
			c.declare(&c.nodes[node], &j.inputs[node], j.tree.Nodes[node].Scope)
		} else {
			c.combine(&c.nodes[node], &j.tree.Nodes[node])
		}
	}
	c.divide()
	keepBelow := 512 // small tables stay, so that a second run may skip their steps
	if j.cutset != nil {
		keepBelow = 8
	}
	j.program = c.builder.Finish(keepBelow)
}

// survey finds what each node's subtree holds, and returns how late each variable is summed.
func (c *compiler) survey(order []int32) (due []int32) {
	due = make([]int32, len(c.sizes))
	remover := slices.Repeat([]int32{plan.None}, len(c.sizes))
	place := make([]int32, len(c.nodes))
	for i, node := range order {
		place[node] = int32(i)
		for _, v := range c.tree.Nodes[node].Scope {
			remover[v] = c.tree.Nodes[node].Parent
		}
	}
	for v, node := range remover {
		if due[v] = math.MaxInt32 - 1; node != plan.None {
			due[v] = place[node]
			c.nodes[node].heads--
		}
	}
	for _, node := range order {
		at := &c.nodes[node]
		if int(node) < c.tree.Leaves {
			c.surveyLeaf(at, c.inputs[node].leaf)
			continue
		}
		left, right := c.children(&c.tree.Nodes[node])
		at.signs, at.partial = left.signs|right.signs, left.partial || right.partial
		if at.heads += left.heads + right.heads; min(left.heads, right.heads) < 0 {
			at.heads = -1
		}
	}
	return due
}

func (c *compiler) surveyLeaf(at *potential, l leaf) {
	switch l.role {
	case term:
		at.signs = l.Signs
	case barren:
		at.heads, at.partial = 1, true
	case factor:
		at.signs, c.factors = cmp.Or(l.Signs&^(1<<ruin), 1<<gain), true
	default:
		at.heads = -1
	}
}

func (c *compiler) children(n *plan.Node) (left, right *potential) {
	if n.Right == plan.None {
		return &c.nodes[n.Left], &potential{w: [parts]program.Table{none, none, none}}
	}
	return &c.nodes[n.Left], &c.nodes[n.Right]
}

// findNeeds marks the tables that something reads. Where no head is left, p is all ones.
func (c *compiler) findNeeds(order []int32) {
	for _, node := range slices.Backward(order) {
		n, at := &c.tree.Nodes[node], &c.nodes[node]
		if n.Parent == plan.None {
			at.needZ = true
		}
		at.needP = (at.needP || at.needZ && !at.partial) && at.heads != 0
		if n.Left == plan.None {
			continue
		}
		left, right := c.children(n)
		left.needP, right.needP = at.needP || right.signs != 0, at.needP || left.signs != 0
		left.needZ = at.needZ && at.partial
		right.needZ = left.needZ
	}
}

func (c *compiler) declare(at *potential, in *input, scope []int) {
	at.w = [parts]program.Table{none, none, none}
	in.slots, in.whole = at.w, none
	switch {
	case in.role == factor:
		at.f = c.builder.Constant(scope)
		in.whole = at.f
	case in.role != term && at.needP:
		at.p = c.builder.Constant(scope)
		in.whole, at.f = at.p, at.p
	}
	if !at.partial {
		at.z = at.p
	}
	for part := range parts {
		if at.signs.has(part) {
			at.w[part] = c.builder.Constant(scope)
			in.slots[part] = at.w[part]
		}
	}
}

func (c *compiler) combine(at *potential, n *plan.Node) {
	left, right := c.children(n)
	product := func(x, y program.Table) program.Table {
		if x == none || y == none {
			return none
		}
		return c.builder.Contract(x, y, n.Scope, program.Sum)
	}
	for part := range parts {
		first, second := product(left.w[part], right.p), product(left.f, right.w[part])
		if at.w[part] = max(first, second); min(first, second) != none {
			at.w[part] = c.builder.Plus(first, second)
		}
	}
	if at.needP {
		at.p = product(left.p, right.p)
	}
	if at.f = at.p; c.factors && at.signs != 0 {
		at.f = product(left.f, right.f)
	}
	if !at.partial {
		at.z = at.p
	} else if at.needZ {
		at.z = product(left.z, right.z)
	}
}

// divide turns the root into the job's results. There is just one, since hidden variables link all leaves.
func (c *compiler) divide() {
	b := &c.builder
	open := c.tree.Nodes[c.tree.Roots[0]].Scope
	root := &c.nodes[c.tree.Roots[0]]
	c.tallies = nil
	c.weight, c.product = c.tally(root.z, open), none
	for part, w := range root.w {
		c.means[part] = c.tally(w, open)
	}
	inverse := program.One
	if c.weight != program.One {
		inverse = b.Reciprocal(c.weight)
	}
	c.weight = b.Keep(c.weight)
	if c.factors {
		c.product = b.Keep(b.Contract(c.tally(root.f, open), inverse, open, program.Sum))
	}
	for part, w := range c.means {
		if w != none {
			c.means[part] = b.Keep(b.Contract(w, inverse, open, program.Sum))
		}
	}
}
