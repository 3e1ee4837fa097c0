package engine

import (
	"context"
	"fmt"
	"math"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/internal/plan"
	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/model"
)

// fit compiles c's tree. If that takes too much memory, or more than is quick, it first conditions on a cutset.
func (c *compiled) fit(ctx context.Context, m *Model) error {
	for {
		work, cells, largest := c.tree.Size()
		if work *= c.sweeps() * c.slices(); work > c.maxWork(m) {
			return c.tooWide(m, work)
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
		fits := 8*cells <= m.MaxBytes && largest <= program.MaxCells/2
		if fits && (work > m.MaxWork/100 || !c.cutPays(cells)) {
			if cliques != nil {
				c.program, _ = c.sweep.CompileCliques(c.tree, cliques, &c.query, c.method.architecture())
			} else {
				c.program = c.sweep.Compile(c.tree, &c.query)
			}
			if fits = float64(c.program.Bytes()) <= m.MaxBytes; fits {
				break
			}
		}
		v := c.tree.Cheapest().Variable
		if v == plan.None || 8*float64(len(c.tree.Nodes)) > m.MaxBytes { // no table has less than a cell
			return fmt.Errorf("%w: the query needs more than the %s of memory that it may take", model.ErrLimit, memlimit.Format(m.MaxBytes))
		}
		c.cramped = c.cramped || !fits
		if err := c.cut(ctx, m, v); err != nil {
			return err
		}
	}
	c.aim(nil)
	return nil
}

// cut adds v to the cutset, and adapts the tree to its absence.
func (c *compiled) cut(ctx context.Context, m *Model, v int) error {
	c.cutset, c.query.Once = append(c.cutset, v), false
	c.tree.Slice(v)
	for leaf := range c.scopes {
		c.scopes[leaf] = c.tree.Nodes[leaf].Scope // it may have shrunk in place
	}
	c.tree.Improve(ctx, func(cost float64) float64 { return min(0.01*c.timeOf(cost)*c.slices(), 2e8) }, m.Seed)
	return ctx.Err()
}

// cachedCells is about how many cells of a tree stay in the processor's caches.
const cachedCells = 1e6

// cutPays reports whether a plain sum would be faster in more and smaller slices, which
// take fewer page faults and wait less for memory.
func (c *compiled) cutPays(cells float64) bool {
	if cells < cachedCells || c.mode != (mode{}) || len(c.stages) > 0 || c.query.MaxFrom != plan.Open {
		return false
	}
	cut := c.tree.Cheapest()
	if cut.Variable == plan.None {
		return false
	}
	const nanosPerNode = 150 // in each slice
	added := c.timeOf(c.tree.Cost())*(cut.Cost-1) + nanosPerNode*float64(len(c.tree.Nodes)*(c.free[cut.Variable]-1))
	nanosPerFarCell := min(4+2.5*math.Log2(cells/cachedCells), 14)
	return added < nanosPerFarCell*cells*(1-cut.Cells)
}

// tooWide refuses so much work, and blames memory if that multiplied it.
func (c *compiled) tooWide(m *Model, work float64) error {
	err := &TooWideError{work, m.MaxWork}
	if c.cramped {
		return fmt.Errorf("with only %s of memory, %w", memlimit.Format(m.MaxBytes), err)
	}
	return err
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
