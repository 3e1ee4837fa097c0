package expect

import "slices"

// A Question asks for the expected sum of some utilities, given what a view knows.
// Every variable without a table that the utilities depend on must be known.
type Question struct {
	View
	Terms []*Table
	// Sunk holds all other utilities. Only an exponential utility needs them: to
	// it they weigh the hidden variables as a likelihood would.
	Sunk []*Table
}

// A role is what a table is to a question.
type role uint8

const (
	barren      role = iota // probabilities with nothing known at or below them
	informative             // any other probabilities
	term                    // a utility that is asked for
	tilt                    // the exponential of a sunk utility
	factor                  // the exponential of a utility that is asked for
)

// A leaf is a table that a question needs.
type leaf struct {
	*Table
	role role
}

// walk is the scratch memory of the search for those tables. A variable is marked
// with the number of the search, so that a search costs only what it reaches.
type walk struct {
	search                int
	reached, used, hinted []int
	local                 []int // by variable: its number among those that were reached
	variables             []int
}

// gather returns the tables that link the question's terms to hidden variables, with
// those terms first. It leaves all variables that are not fixed in g.variables.
func (g *Graph) gather(q *Question) (leaves []leaf) {
	g.search++
	g.variables = g.variables[:0]
	kind := term
	var tilts map[int][]*Table
	if g.Tolerance != 0 {
		kind, tilts = factor, g.markSunk(q)
	}
	add := func(t *Table, r role) {
		leaves = append(leaves, leaf{t, r})
		g.reach(t.Scope())
	}
	for _, t := range q.Terms {
		if g.reach(t.Scope()); q.hides(t) {
			add(t, kind)
		}
	}
	use := func(v int, r role) {
		if g.used[v] != g.search && g.tables[v] != nil {
			g.used[v] = g.search
			add(g.tables[v], r)
		}
	}
	added := map[*Table]bool{}
	for queued := 0; queued < len(g.variables); {
		v := g.variables[queued]
		queued++
		if q.knows(v) {
			continue
		}
		if !g.informative(q, v) {
			use(v, barren)
			continue
		}
		use(v, informative)
		for _, child := range g.children[v] {
			if g.informative(q, child) {
				use(child, informative)
			}
		}
		for _, t := range tilts[v] {
			if !added[t] {
				added[t] = true
				add(t, tilt)
			}
		}
	}
	return leaves
}

func (g *Graph) reach(scope []int) {
	for _, v := range scope {
		if g.reached[v] != g.search && !g.Fixed(v) {
			g.reached[v], g.local[v], g.variables = g.search, len(g.variables), append(g.variables, v)
		}
	}
}

func (v *View) hides(t *Table) bool {
	return slices.ContainsFunc(t.Scope(), func(variable int) bool { return !v.knows(variable) })
}

func (g *Graph) informative(q *Question, v int) bool {
	return q.hinted[v] <= q.now || g.hinted[v] == g.search
}

// markSunk makes the ancestors of the sunk utilities informative, and lists those utilities by hidden variable.
func (g *Graph) markSunk(q *Question) map[int][]*Table {
	tilts := map[int][]*Table{}
	var stack []int
	for _, t := range q.Sunk {
		for _, v := range t.Scope() {
			if !q.knows(v) {
				tilts[v], stack = append(tilts[v], t), append(stack, v)
			}
		}
	}
	for len(stack) > 0 {
		v := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; !g.informative(q, v) {
			g.hinted[v], stack = g.search, append(stack, g.parents(v)...)
		}
	}
	return tilts
}

// Requisite returns the known variables, fixed ones aside, on which the answer depends.
// It reaches the same ones as Shachter's Bayes-ball.
func (g *Graph) Requisite(q Question) (known []int) {
	g.gather(&q)
	for _, v := range g.variables {
		if q.knows(v) {
			known = append(known, v)
		}
	}
	return known
}

// Linked returns the hidden variables that could tell something about the answer.
func (g *Graph) Linked(q Question) (hidden []int) {
	g.gather(&q)
	for queued := 0; queued < len(g.variables); {
		v := g.variables[queued]
		if queued++; !q.knows(v) {
			hidden = append(hidden, v)
			g.reach(g.children[v])
		}
	}
	return hidden
}

// Used reports whether the question last put to [Graph.Requisite] depends on v's table.
func (g *Graph) Used(v int) bool { return g.used[v] == g.search }

// components divides the leaves that were just gathered into groups with no hidden variable in common.
func (g *Graph) components(view *View, leaves []leaf) (groups [][]leaf) {
	up := slices.Repeat([]int{-1}, len(g.variables))
	find := func(v int) int {
		at := g.local[v]
		for ; up[at] >= 0; at = up[at] {
			if above := up[up[at]]; above >= 0 {
				up[at] = above
			}
		}
		return at
	}
	first := make([]int, len(leaves)) // of each leaf's hidden variables
	for i, l := range leaves {
		first[i] = -1
		for _, v := range l.Scope() {
			switch {
			case view.knows(v):
			case first[i] < 0:
				first[i] = v
			case find(v) != find(first[i]):
				up[find(v)] = find(first[i])
			}
		}
	}
	group := make([]int, len(up)) // by root, from 1
	for i, l := range leaves {
		root := find(first[i])
		if group[root] == 0 {
			groups = append(groups, nil)
			group[root] = len(groups)
		}
		groups[group[root]-1] = append(groups[group[root]-1], l)
	}
	return groups
}
