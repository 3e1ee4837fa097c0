package main

import (
	"context"
	"math"
	"path/filepath"

	"github.com/juncture/juncture/format"
)

// readFormats are timed on both sides, but for the last two, which are set against pyAgrum's quickest.
var readFormats = []string{"bif", "net", "uai", "bifxml", "xdsl", "yaml", "json"}

func (b *bench) reading(ctx context.Context) (*table, error) {
	t := &table{
		note: "Milliseconds to read and check a file as `convert` writes it, on one thread, and the gain over `pyagrum.loadBN`: each side's best run.\n" +
			"YAML and JSON are set against the format that pyAgrum reads fastest.",
		subject: "Network",
	}
	for _, name := range readFormats {
		t.columns = append(t.columns, column{"." + name, measure}, column{"Gain", gain})
	}
	return t, b.eachNetwork(func(n *network) error {
		paths := make([]string, len(readFormats))
		for i, name := range readFormats {
			paths[i] = filepath.Join(b.scratch, "model."+name)
			if _, err := format.ExportFile(paths[i], &format.Document{Network: n.Network}, format.ExportOptions{}); err != nil {
				return err
			}
		}
		var peer []*float64 // nil for a file that it cannot read
		if err := b.peer(ctx, &peer, "read_pyagrum.py", paths[:len(paths)-2]...); err != nil {
			return err
		}
		defer limitCores(1)()
		var row []float64
		quickest := math.Inf(1)
		for i, path := range paths {
			times, err := b.repeat(func() error {
				_, _, err := format.ReadFile(path, "")
				return err
			})
			if err != nil {
				return err
			}
			theirs := math.NaN()
			if i >= len(peer) {
				theirs = quickest
			} else if peer[i] != nil {
				theirs, quickest = *peer[i], min(quickest, *peer[i])
			}
			row = append(row, times[0], theirs/times[0])
		}
		t.add(n.name, row...)
		return nil
	})
}
