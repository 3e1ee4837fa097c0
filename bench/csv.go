package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/juncture/juncture/dataset"
)

func (b *bench) csv(ctx context.Context) (*table, error) {
	t := &table{
		note:    "Milliseconds to read a decompressed CSV file into coded columns, on one thread: each side's best run.",
		subject: "Table",
		columns: []column{{"R's `read.csv`", measure}, {"`dataset.ReadAll`", measure}, {"Gain", gain}},
	}
	defer limitCores(1)()
	plain, script := filepath.Join(b.scratch, "plain.csv"), filepath.Join("bench", "peers", "read_csv.R")
	for _, name := range []string{"adult", "college-plans", "mushroom", "sachs", "sachs-discrete", "synthetic-alarm", "synthetic-hailfinder", "synthetic-insurance"} {
		if !b.only.MatchString(name) {
			continue
		}
		var peer float64
		packed := filepath.Join(b.shared, "corpus", "data", name+".csv.gz")
		if err := cmp.Or(decompress(packed, plain), execute(ctx, &peer, os.Getenv("JUNCTURE_RSCRIPT"), script, plain)); err != nil {
			return nil, err
		}
		times, err := b.repeat(func() error {
			source, err := dataset.Open(plain, dataset.Options{})
			if err != nil {
				return err
			}
			_, err = dataset.ReadAll(ctx, source, dataset.TableOptions{})
			return cmp.Or(err, source.Close())
		})
		if err != nil {
			return nil, err
		}
		t.add(name, peer, times[0], peer/times[0])
	}
	return t, nil
}
