package dataset_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"testing"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/testnet"
)

func BenchmarkReadAll(b *testing.B) {
	for _, name := range []string{"adult", "mushroom", "sachs", "synthetic-alarm", "synthetic-hailfinder"} {
		b.Run(name, func(b *testing.B) {
			file, err := os.Open(testnet.Corpus(b, "data", name+".csv.gz"))
			must(b, err)
			defer file.Close()
			unpacked, err := gzip.NewReader(file)
			must(b, err)
			text, err := io.ReadAll(unpacked)
			must(b, err)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				r, err := dataset.NewReader(bytes.NewReader(text), "data.csv", dataset.Options{})
				must(b, err)
				_, err = dataset.ReadAll(b.Context(), r, dataset.TableOptions{})
				must(b, err)
			}
		})
	}
}
