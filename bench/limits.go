package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/juncture/juncture/internal/engine"
	"github.com/juncture/juncture/internal/kernel"
	"github.com/juncture/juncture/internal/program"
)

// limits compares large steps and heavy networks with what one core can do.
func (b *bench) limits(ctx context.Context) (*table, error) {
	if !kernel.Vectorised() {
		return nil, errors.New("this needs AVX2")
	}
	const rounds, cells = 1 << 22, 1 << 25
	from, to := slices.Repeat([]float64{1}, cells), slices.Repeat([]float64{2}, cells)
	adding, errAdding := b.repeat(func() error { multiplyAdds(rounds); return nil })
	copying, errCopying := b.repeat(func() error { copy(to, from); return nil })
	if err := cmp.Or(errAdding, errCopying); err != nil {
		return nil, err
	}
	peak, bandwidth := 48*rounds/adding[0]/1e6, 16*cells/copying[0]/1e6
	t := &table{
		note: fmt.Sprintf(`One core does %.3g billion multiply-adds a second in registers, and moves %.3g GB a second when it copies 256 MiB.
Bytes are those that each step reads and writes, so tables that fit in a cache can pass 100%%.
Networks have a likelihood on every variable, and a warm plan.`, peak, bandwidth),
		subject: "Work",
		columns: []column{{"Milliseconds", measure}, {"Billion multiply-adds a second", measure}, {"% of peak", measure}, {"GB a second", measure}, {"% of bandwidth", measure}},
	}
	add := func(name string, ms, work, bytes float64) {
		t.add(name, ms, work/ms/1e6, 100*work/ms/1e6/peak, bytes/ms/1e6, 100*bytes/ms/1e6/bandwidth)
	}
	for _, step := range []struct {
		name    string
		sizes   []int
		a, b, c []int
	}{
		{"One step: a matrix product, 512 cubed", []int{512, 512, 512}, []int{0, 1}, []int{1, 2}, []int{0, 2}},
		{"One step: a matrix product, 1000 cubed", []int{1000, 1000, 1000}, []int{0, 1}, []int{1, 2}, []int{0, 2}},
		{"One step: 2^24 cells by 16, keeping the size", []int{4, 4, 1 << 22}, []int{0, 2}, []int{0, 1}, []int{1, 2}},
		{"One step: 2^24 cells by as many, summed to 64", []int{64, 1 << 18}, []int{0, 1}, []int{0, 1}, []int{0}},
	} {
		ms, p, err := b.timeStep(ctx, step.sizes, step.a, step.b, step.c)
		if err != nil {
			return nil, err
		}
		add(step.name, ms, p.MultiplyAdds(), p.Traffic())
	}
	return t, b.eachNetwork(func(n *network) error {
		if n.reference["total_table_size"] < 9e6 {
			return nil
		}
		ms, work, bytes, err := b.timeWhole(ctx, n)
		add(n.name, ms, work, bytes)
		return err
	})
}

func (b *bench) timeStep(ctx context.Context, sizes, x, y, keep []int) (float64, *program.Program, error) {
	var builder program.Builder
	builder.Reset(sizes, make([]int32, len(sizes)), 1)
	leaves := []program.Table{builder.Input(x), builder.Input(y)}
	result := builder.Keep(builder.Contract(leaves[0], leaves[1], keep, program.Sum))
	p := builder.Finish(0)
	var machine program.Machine
	var goal program.Goal
	machine.Bind(p)
	goal.Set(p, []program.Table{result})
	for _, leaf := range leaves {
		cells := machine.Write(leaf)
		for i := range cells {
			cells[i] = 1
		}
	}
	times, err := b.repeat(func() error {
		machine.Write(leaves[0]) // so that the step is stale
		return machine.Run(ctx, &goal)
	})
	if err != nil {
		return 0, nil, err
	}
	return times[0], p, nil
}

func (b *bench) timeWhole(ctx context.Context, n *network) (ms, work, bytes float64, err error) {
	potentials, err := n.Potentials()
	if err != nil {
		return 0, 0, 0, err
	}
	m := engine.New(potentials, len(n.Variables), engine.Options{MaxBytes: 1 << 32, MaxWork: 1e13})
	solver, e, out := m.NewSolver(), m.NewEvidence(), make([]float64, m.First[m.Visible])
	solver.Method = engine.ShaferShenoy // with no slices, whose shared steps would be counted but not run
	weight := 1.0
	times, err := b.repeat(func() error {
		weight++
		for v := range n.Variables {
			e.SetWeights(v, slices.Repeat([]float64{1 - 0.1/weight}, m.Cards[v]))
		}
		_, err := solver.Marginals(ctx, &e, nil, out)
		return err
	})
	if err != nil {
		return 0, 0, 0, err
	}
	cost, err := solver.Cost(ctx, &e, nil)
	return times[0], cost.MultiplyAdds, cost.Traffic, err
}
