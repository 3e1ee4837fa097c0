package engine

import (
	"github.com/juncture/juncture/internal/plan"
	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/internal/slab"
)

// A compiled is a blueprint with a machine that runs it. Compiling another shape into it reuses its memory.
type compiled struct {
	blueprint
	valid    bool
	lastUse  int
	machine  program.Machine
	contents contents
}

// A blueprint is a shape with its plan and its program. Running it changes nothing, so copies may run side by side.
type blueprint struct {
	shape

	// The tree's leaves are the factors that have a free variable, those that
	// differ from lane to lane last, and then one for each entered variable.
	factors []int
	varying int // how many of the factors differ from lane to lane
	entries []int
	scalars []int // the used factors that are not leaves
	scopes  [][]int
	barren  []bool // by leaf
	wanted  []bool // by variable
	stages  []int  // by variable; empty if all are alike
	free    []int  // by variable: its size in the tree
	cutset  []int  // variables that are fixed at each of their states in turn
	cramped bool   // memory called for some of them, and not only speed
	storage slab.Slab[int]
	tree    *plan.Tree
	query   plan.Query
	sweep   plan.Sweep
	program *program.Program
	goal    program.Goal
	results []program.Table
}

// The stages of a query that sums some variables before it removes the others.
const (
	earlyStage = iota
	lateStage
)

// layOut lists the leaves of c's tree.
func (c *compiled) layOut(m *Model) {
	c.storage.Reset()
	c.factors, c.entries, c.scalars = c.factors[:0], c.entries[:0], c.scalars[:0]
	c.scopes, c.barren, c.cutset = c.scopes[:0], c.barren[:0], c.cutset[:0]
	c.free, c.cramped = append(c.free[:0], c.sizes...), false
	c.addFactors(m, 0)
	constants := len(c.factors)
	if c.batch {
		c.addFactors(m, perCase)
	}
	c.varying = len(c.factors) - constants

	var all role
	summed := false
	c.wanted = slab.Zeroed(c.wanted, len(c.sizes))
	for v, r := range c.roles {
		if r&entered != 0 {
			c.entries, c.barren = append(c.entries, v), append(c.barren, false)
			c.scopes = append(c.scopes, c.freeScope(c.storage.Copy([]int{v})))
		}
		if c.sizes[v] > 1 {
			all, c.wanted[v] = all|r, r&wanted != 0
			summed = summed || r&(maximised|late|open) == 0 && (!m.Directed || c.used[v])
		}
	}
	c.query = plan.Query{Lanes: 1, MaxFrom: plan.Open, Inputs: c.varying + len(c.entries), Trace: c.trace, Once: !c.resident && !c.batch}
	if c.derive {
		c.query.Derive, c.query.Count = len(c.factors), c.count
	}
	if all&wanted != 0 {
		c.query.Wanted = c.wanted
	}
	if all&barren != 0 {
		c.query.Barren = c.barren
	}
	if c.stages = c.stages[:0]; all&maximised != 0 {
		c.query.MaxFrom = earlyStage
	}
	if all&open != 0 || all&(maximised|late) != 0 && summed {
		c.assignStages()
	}
}

func (c *compiled) assignStages() {
	c.stages, c.query.MaxFrom = slab.Zeroed(c.stages, len(c.sizes)), max(c.query.MaxFrom, lateStage)
	for v, r := range c.roles {
		if r&(maximised|late) != 0 {
			c.stages[v] = lateStage
		} else if r&open != 0 {
			c.stages[v] = plan.Open
		}
	}
}

// addFactors adds the used factors that have a variable with the role perCase, or those that have none.
func (c *compiled) addFactors(m *Model, kind role) {
	for f, scope := range m.scopes {
		if !c.used[f] {
			continue
		}
		var roles role
		for i := 0; c.batch && i < len(scope); i++ {
			roles |= c.roles[scope[i]]
		}
		if roles&perCase != kind {
			continue
		}
		if scope = c.freeScope(c.storage.Copy(scope)); len(scope) == 0 && kind == 0 {
			c.scalars = append(c.scalars, f)
			continue
		}
		c.factors, c.scopes = append(c.factors, f), append(c.scopes, scope)
		c.barren = append(c.barren, m.Directed && c.roles[f]&barren != 0)
	}
}

func (c *compiled) freeScope(scope []int) []int {
	free := scope[:0]
	for _, v := range scope {
		if c.sizes[v] > 1 {
			free = append(free, v)
		}
	}
	return free
}

// sweeps says how many times the forward sweep's work one run takes.
func (c *compiled) sweeps() float64 {
	if c.query.Backward() {
		return 3
	}
	return 1
}

// timeOf estimates one run in nanoseconds, on a tree of some cost.
func (c *compiled) timeOf(cost float64) float64 { return cost * c.sweeps() * NanosPerCost }

// slices returns how many times the program runs for one query.
func (c *compiled) slices() float64 {
	n := 1.0
	for _, v := range c.cutset {
		n *= float64(c.sizes[v])
	}
	return n
}

// aim sets c's goal to the roots and the marginals of the targets, or to all that it has if none is listed.
func (c *compiled) aim(targets []int) {
	c.results = append(append(c.results[:0], c.sweep.Roots...), c.sweep.Derivatives...)
	for _, v := range targets {
		c.results = append(c.results, c.sweep.Marginals[v])
	}
	if targets == nil {
		c.results = append(c.results, c.sweep.Marginals...)
	}
	c.goal.Set(c.program, c.results)
}
