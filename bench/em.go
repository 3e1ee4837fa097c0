package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"math"
	"path/filepath"

	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/atomicfile"
	"github.com/juncture/juncture/internal/testnet"
)

func (b *bench) em(ctx context.Context) (*table, error) {
	const cells, peerRows, peerVariables = 740_000, 200, 40 // 20,000 rows of alarm
	t := &table{
		note: "Microseconds for a row and an iteration of EM on one thread, from uniform tables, with a fifth of the cells missing.\n" +
			"`fit` is the whole process, for at most 30 iterations. pyAgrum's time is for iterations alone, on 200 rows of the small networks.",
		subject: "Network",
		columns: []column{{"Rows", count}, {"pyAgrum", measure}, {"`fit`", measure}, {"Gain", gain}},
	}
	return t, b.eachNetwork(func(n *network) error {
		start, data := filepath.Join(b.scratch, "uniform.bif"), filepath.Join(b.scratch, "gaps.csv")
		flat, err := fit.Uniform(n.Variables)
		if err != nil {
			return err
		}
		if _, err := format.WriteFile(start, "", flat); err != nil {
			return err
		}
		peer, rows := math.NaN(), min(cells/len(n.Variables), 20_000)
		if len(n.Variables) <= peerVariables && n.reference["total_table_size"] < 1e5 {
			if err := cmp.Or(writeGaps(data, n, peerRows), b.peer(ctx, &peer, "em_pyagrum.py", start, data)); err != nil {
				return err
			}
			peer *= 1e6 / peerRows
		}
		if err := writeGaps(data, n, rows); err != nil {
			return err
		}
		var result api.FitResult
		times, err := b.repeat(func() error {
			return execute(ctx, &result, b.binary, "fit", start, data, "--json", "--threads", "1", "--runs", "1", "--max-iterations", "30",
				"-o", filepath.Join(b.scratch, "fitted.bif"))
		})
		if err != nil {
			return err
		}
		ours := 1e3 * times[0] / float64(rows*result.Iterations)
		t.add(n.name, float64(rows), peer, ours, peer/ours)
		return nil
	})
}

// writeGaps writes forward samples, with a fifth of their cells missing.
func writeGaps(path string, n *network, rows int) error {
	records := make([][]string, 1+rows)
	for _, v := range n.Variables {
		records[0] = append(records[0], v.Name)
	}
	for row := 1; row <= rows; row++ {
		for v, state := range testnet.Sample(n.rng, n.Network) {
			cell := n.Variables[v].States[state]
			if n.rng.IntN(5) == 0 {
				cell = "?"
			}
			records[row] = append(records[row], cell)
		}
	}
	return atomicfile.Write(path, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(records) })
}
