package fit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/juncture/juncture/internal/column"
	"github.com/juncture/juncture/internal/estep"
	"github.com/juncture/juncture/model"
)

// Complete returns the data with no gaps and no hidden variable: each incomplete row gives way to
// draws from its posterior in n, which share its weight. A row gets about so many draws for each case
// that it stands for, and at least one. Its counts estimate the expected counts of any family at all.
//
// Of the options, Complete uses MaxBytes and Seed. A row's draws depend on the sum of the seed and its index,
// so a part of a table is filled as it is in the whole if the seed is raised by the rows before it.
func Complete(ctx context.Context, n *model.Network, data *Data, draws float64, opt Options) (*Data, error) {
	if !(draws > 0) {
		return nil, errors.New("a row needs some draws")
	}
	f, err := New(n, Options{KeepZeros: true, MaxBytes: opt.MaxBytes})
	if err != nil {
		return nil, err
	}
	r, err := f.NewRows()
	if err != nil {
		return nil, err
	}
	size, err := data.check(n)
	if err != nil {
		return nil, err
	}
	c := &completion{given: data, Data: Data{Columns: make([][]int32, len(data.Columns))}}
	if data.Forced != nil {
		c.Forced = make([][]bool, len(data.Columns))
	}
	gappy, weights := c.sort(size)
	segment := estep.Segment{Weights: drawsFor(weights, draws)}
	for _, row := range gappy {
		segment.Cells = r.pack(segment.Cells, data, row)
	}
	next, width := 0, len(r.layout.Cards)
	var source rand.PCG
	reseed := func() {
		if next < len(gappy) {
			seed := (opt.Seed + uint64(gappy[next])) * 0x9e3779b97f4a7c15
			source.Seed(seed, seed>>32^0xd4a3)
		}
	}
	reseed()
	err = r.store.machine.Draw(ctx, &segment, rand.New(&source), func(rows []int32) {
		c.addDraws(gappy[next], slices.Collect(slices.Chunk(rows, width)), weights[next]/segment.Weights[next])
		next++
		reseed()
	})
	if err != nil && ctx.Err() == nil {
		err = data.fault(gappy[next], fmt.Errorf("filling the gaps: %w", err))
	}
	for row, weight := range c.Weights {
		c.Weights[row] = min(max(weight, column.LeastWeight), column.MostWeight)
	}
	return &c.Data, err
}

// A completion is complete data in the making.
type completion struct {
	Data
	given *Data
}

// sort copies the complete rows, and lists the others that have weight.
func (c *completion) sort(size int) (gappy []int, weights []float64) {
	states := make([]int32, len(c.Columns))
	for row := range size {
		weight := 1.0
		if c.given.Weights != nil {
			weight = c.given.Weights[row]
		}
		for v := range states {
			states[v] = c.given.state(v, row)
		}
		switch {
		case weight == 0:
		case slices.Contains(states, Missing):
			gappy, weights = append(gappy, row), append(weights, weight)
		default:
			c.add(row, states, weight)
		}
	}
	return gappy, weights
}

func drawsFor(weights []float64, perCase float64) []float64 {
	const mostForRow = 1 << 14
	draws := make([]float64, len(weights))
	for i, weight := range weights {
		draws[i] = min(max(math.Round(perCase*weight), 1), mostForRow)
	}
	return draws
}

// addDraws merges those that are equal.
func (c *completion) addDraws(row int, draws [][]int32, weight float64) {
	slices.SortFunc(draws, slices.Compare)
	for i, states := range draws {
		if i > 0 && slices.Equal(states, draws[i-1]) {
			c.Weights[len(c.Weights)-1] += weight
		} else {
			c.add(row, states, weight)
		}
	}
}

func (c *completion) add(row int, states []int32, weight float64) {
	c.Weights = append(c.Weights, weight)
	for v := range c.Columns {
		c.Columns[v] = append(c.Columns[v], states[v])
		if forced := c.given.forced(v); forced != nil {
			c.Forced[v] = append(c.Forced[v], forced[row])
		}
	}
}
