package engine

import (
	"context"
	"testing"

	"github.com/juncture/juncture/internal/testnet"
)

// A fuse is a context that ends after so many looks.
type fuse struct {
	context.Context
	looks int
}

func (f *fuse) Err() error {
	if f.looks--; f.looks < 0 {
		return context.Canceled
	}
	return nil
}

func TestACancelledLookAtTheModelIsForgotten(t *testing.T) {
	for side := 13; side < 16; side++ { // some are near enough to being resident that their trees are tried
		p := testnet.Must(testnet.Ising(side).Potentials())
		find := func(ctx context.Context) error {
			_, err := New(p, side*side, Options{MaxBytes: 1e9}).findBase(ctx)
			return err
		}
		counter := fuse{t.Context(), 1 << 30}
		if err := find(&counter); err != nil {
			t.Fatal(err)
		}
		if find(&fuse{t.Context(), 1<<30 - counter.looks - 2}) == nil {
			t.Errorf("side %d: a search that was cut short is kept", side)
		}
	}
}
