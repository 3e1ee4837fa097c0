package count

import (
	"context"
	"slices"

	"github.com/juncture/juncture/internal/parallel"
)

// A Query names a family, and asks for [Counter.Extend] or else [Counter.Family].
type Query struct {
	Child    int
	Parents  []int
	Extended bool
}

// Cells answer a [Query] in a form that can be sent and added up.
type Cells struct {
	// States has each cell's parents' states and then its child's. Cells ascend in that order.
	States []uint16
	// Counts has as many numbers for each cell as a [Visitor] takes.
	Counts []float64
}

// Cells counts a family of a table that holds its own rows.
func (c *Counter) Cells(q Query) (cells Cells) {
	walk, size, i := c.Family, len(q.Parents)+1, 0
	if q.Extended {
		walk = c.Extend
	}
	walk(q.Child, q.Parents, func(state int, counts []float64, _ bool) {
		cells.Counts, cells.States = append(cells.Counts, counts...), slices.Grow(cells.States, size)[:(i+1)*size]
		cell, states := c.cells[i], cells.States[i*size:]
		for p, parent := range slices.Backward(c.family[:size-1]) {
			if c.isWide {
				states[p] = parent.states[c.order[cell.start]]
			} else {
				states[p], cell.parents = uint16(cell.parents%parent.radix), cell.parents/parent.radix
			}
		}
		states[size-1] = uint16(state)
		i++
	})
	return cells
}

// Add adds the cells of other rows. Both answer q.
func (c *Cells) Add(q Query, other Cells) {
	if len(other.States) == 0 {
		return
	}
	size := len(q.Parents) + 1
	width := len(other.Counts) * size / len(other.States)
	sum := Cells{make([]uint16, 0, len(other.States)), make([]float64, 0, len(other.Counts))}
	take := func(from *Cells) {
		sum.States, sum.Counts = append(sum.States, from.States[:size]...), append(sum.Counts, from.Counts[:width]...)
		from.States, from.Counts = from.States[size:], from.Counts[width:]
	}
	for len(c.States) > 0 && len(other.States) > 0 {
		switch order := slices.Compare(c.States[:size], other.States[:size]); {
		case order < 0:
			take(c)
		case order > 0:
			take(&other)
		default:
			for i, n := range other.Counts[:width] {
				c.Counts[i] += n
			}
			take(c)
			other.States, other.Counts = other.States[size:], other.Counts[width:]
		}
	}
	c.States, c.Counts = append(append(sum.States, c.States...), other.States...), append(append(sum.Counts, c.Counts...), other.Counts...)
}

// replay visits the cells as the counter that found them did.
func (c Cells) replay(parents, width int, visit Visitor) {
	for i, states := 0, c.States; len(states) > 0; i++ {
		next := states[parents+1:]
		visit(int(states[parents]), c.Counts[i*width:][:width], len(next) == 0 || !slices.Equal(states[:parents], next[:parents]))
		states = next
	}
}

// Answer counts each family, on so many threads.
func (t *Table) Answer(ctx context.Context, queries []Query, threads int) ([]Cells, error) {
	cells, counters := make([]Cells, len(queries)), make([]*Counter, max(threads, 1))
	parallel.Each(len(counters), len(queries), func(thread, i int) {
		if counters[thread] == nil {
			counters[thread] = t.NewCounter()
		}
		if ctx.Err() == nil {
			cells[i] = counters[thread].Cells(queries[i])
		}
	})
	return cells, ctx.Err()
}
