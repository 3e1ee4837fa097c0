package main

import (
	"cmp"
	"compress/gzip"
	"context"
	"io"
	"os"

	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/atomicfile"
)

func (b *bench) cold(ctx context.Context) (*table, error) {
	t := &table{
		note: "Milliseconds for `infer --json` on one case, from process start to exit and with decompression: the median run.\n" +
			"pyAgrum's are for loading and the first query alone, with Python already started and the file decompressed.",
		subject: "Network",
		columns: []column{{"pyAgrum", measure}, {"`infer`", measure}, {"Gain", gain}, {"`infer`, no evidence", measure}},
	}
	return t, b.eachNetwork(func(n *network) error {
		peer, errPeer := b.pyagrumTime(ctx, n, "cold")
		evidence, err := b.casesFile(n, 1)
		if err = cmp.Or(errPeer, err); err != nil {
			return err
		}
		given, errGiven := b.repeat(func() error { return execute(ctx, nil, b.binary, "infer", n.path, "--json", "--evidence", evidence) })
		prior, errPrior := b.repeat(func() error { return execute(ctx, nil, b.binary, "infer", n.path, "--json") })
		if err := cmp.Or(errGiven, errPrior); err != nil {
			return err
		}
		ours := given[len(given)/2]
		t.add(n.name, peer, ours, peer/ours, prior[len(prior)/2])
		return nil
	})
}

func (b *bench) size(ctx context.Context) (*table, error) {
	t := &table{
		note:    "Cells in all cliques, from `info`, beside the smallest total in the reference table.",
		subject: "Network",
		columns: []column{{"Reference", count}, {"Default", count}, {"`--thorough`", count}, {"Reference over thorough", gain}, {"Seconds", measure}},
	}
	return t, b.eachNetwork(func(n *network) error {
		var quick, thorough api.InfoResult
		took, err := stopwatch(func() error { return execute(ctx, &thorough, b.binary, "info", n.path, "--json", "--thorough") })
		if err = cmp.Or(err, execute(ctx, &quick, b.binary, "info", n.path, "--json")); err != nil {
			return err
		}
		reference := n.reference["total_table_size"]
		t.add(n.name, reference, quick.TotalTableSize, thorough.TotalTableSize, reference/thorough.TotalTableSize, took.Seconds())
		return nil
	})
}

func (b *bench) memory(ctx context.Context) (*table, error) {
	const megabyte = 1e6
	t := &table{
		note:    "Megabytes resident at the peak of a process with no evidence, beside the tables that `info` foresees for `infer`.",
		subject: "Network",
		columns: []column{{"Foreseen", measure}, {"`infer`", measure}, {"`map`", measure}},
	}
	return t, b.eachNetwork(func(n *network) error {
		var info api.InfoResult
		infer, errInfer := peakMemory(ctx, b.binary, "infer", n.path, "--json")
		best, errBest := peakMemory(ctx, b.binary, "map", n.path, "--json")
		err := execute(ctx, &info, b.binary, "info", n.path, "--json")
		t.add(n.name, info.MemoryBytes/megabyte, infer/megabyte, best/megabyte)
		return cmp.Or(errInfer, errBest, err)
	})
}

func decompress(from, to string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	zip, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	return atomicfile.Write(to, func(w io.Writer) error {
		_, err := io.Copy(w, zip)
		return err
	})
}
