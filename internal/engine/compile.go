package engine

import (
	"context"
	"fmt"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/internal/plan"
	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/internal/slab"
	"github.com/juncture/juncture/model"
)

// A compiled is a shape with its plan, its program and the machine that runs it.
// Compiling another shape into it reuses its memory.
type compiled struct {
	shape
	valid   bool
	lastUse int

	// The tree's leaves are the factors that have a free variable, those that
	// differ from lane to lane last, and then one for each entered variable.
	factors  []int
	varying  int // how many of the factors differ from lane to lane
	entries  []int
	scalars  []int // the used factors that are not leaves
	scopes   [][]int
	barren   []bool // by leaf
	wanted   []bool // by variable
	stages   []int  // by variable; empty if all are alike
	free     []int  // by variable: its size in the tree
	cutset   []int  // variables that are fixed at each of their states in turn
	storage  slab.Slab[int]
	tree     *plan.Tree
	query    plan.Query
	sweep    plan.Sweep
	program  *program.Program
	goal     program.Goal
	results  []program.Table
	machine  program.Machine
	contents contents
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
	c.free = append(c.free[:0], c.sizes...)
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

// fit compiles c's tree. If that takes too much memory, it first conditions on a cutset.
func (c *compiled) fit(ctx context.Context, m *Model) error {
	for {
		work, cells, largest := c.tree.Size()
		if work *= c.sweeps() * c.slices(); work > c.maxWork(m) {
			if len(c.cutset) > 0 {
				return fmt.Errorf("with only %s of memory, %w", memlimit.Format(m.MaxBytes), &TooWideError{work, m.MaxWork})
			}
			return &TooWideError{work, m.MaxWork}
		}
		var cliques *graph.JunctionTree
		if c.method.storesCliques() {
			cliques = graph.NewJunctionTree(c.free, c.scopes, c.tree.Order())
			cells = cliques.TotalTableSize()
			for i := range cliques.Cliques {
				largest = max(largest, cliques.TableSize(i))
			}
		} else if !c.trace && !c.query.Backward() {
			cells = largest
		}
		if 8*cells <= m.MaxBytes && largest <= program.MaxCells/2 {
			if cliques != nil {
				c.program, _ = c.sweep.CompileCliques(c.tree, cliques, &c.query, c.method.architecture())
			} else {
				c.program = c.sweep.Compile(c.tree, &c.query)
			}
			if float64(c.program.Bytes()) <= m.MaxBytes {
				break
			}
		}
		v := c.tree.Cheapest()
		if v == plan.None || 8*float64(len(c.tree.Nodes)) > m.MaxBytes { // no table has less than a cell
			return fmt.Errorf("%w: the query needs more than the %s of memory that it may take", model.ErrLimit, memlimit.Format(m.MaxBytes))
		}
		// A cut variable is no longer summed inside the tree, so no subtree sums to 1.
		c.cutset, c.query.Barren, c.query.Once = append(c.cutset, v), nil, false
		c.tree.Slice(v)
		c.tree.Improve(ctx, func(cost float64) float64 { return min(0.01*c.timeOf(cost)*c.slices(), 2e8) }, m.Seed)
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	c.aim(nil)
	return nil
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

// A TooWideError says that an exact answer would take too long.
type TooWideError struct{ MultiplyAdds, Limit float64 }

func (e *TooWideError) Error() string {
	estimate := fmt.Sprintf("about %.2g", e.MultiplyAdds)
	if e.MultiplyAdds >= graph.MaxSize {
		estimate = "over 1e+300"
	}
	return fmt.Sprintf("%v: an exact answer needs %s multiply-adds, and the limit is %.2g", model.ErrLimit, estimate, e.Limit)
}

func (e *TooWideError) Unwrap() error { return model.ErrLimit }
