package main

import (
	"context"

	"github.com/juncture/juncture/jtree"
)

func (b *bench) sampling(ctx context.Context) (*table, error) {
	t := &table{
		note:    "Thousands of rows a second from `Session.Sample` on one thread: with no evidence, and given one case.",
		subject: "Network",
		columns: []column{{"Forward", measure}, {"Given evidence", measure}},
	}
	return t, b.eachNetwork(func(n *network) error {
		defer limitCores(1)()
		tree, err := jtree.Compile(ctx, n.Network, jtree.Options{Threads: 1})
		if err != nil {
			return err
		}
		var row []float64
		for s := tree.NewSession(); len(row) < 2 && err == nil; err = enter(s, n.cases(0, 1).States) {
			rows := 4e6 / len(n.Variables)
			times, err := b.repeat(func() error { return s.Sample(ctx, rows, 1, func(*jtree.Cases) error { return nil }) })
			if err != nil {
				return err
			}
			row = append(row, float64(rows)/times[0])
		}
		t.add(n.name, row...)
		return err
	})
}
