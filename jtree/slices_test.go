package jtree_test

import (
	"context"
	"errors"
	"testing"

	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/jtree"
	"github.com/juncture/juncture/model"
)

// triangle is a loop of three variables with so many states each.
func triangle(states int) *model.Network {
	chain := testnet.Chain(2, states).Variables[1]
	b := model.Builder{Markov: true}
	for _, name := range []string{"a", "b", "c"} {
		b.Variable(name, chain.States...)
	}
	for v := range 3 {
		b.Factor([]int{v, (v + 1) % 3}, chain.Table)
	}
	return testnet.Must(b.Build())
}

func TestCancellationStopsShortSlices(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reached := 0.0
	s := compile(t, triangle(50), jtree.Options{Progress: func(done, total float64) {
		if reached = done / total; done > 0 {
			cancel()
		}
	}}).NewSession()
	s.Method = jtree.Cutset
	if _, err := s.LogEvidence(ctx); !errors.Is(err, context.Canceled) || reached > 0.1 {
		t.Errorf("got %v after %v of the slices", err, reached)
	}
}

func TestProgressOfSlicesSideBySide(t *testing.T) {
	last := 0.0
	s := compile(t, testnet.Ising(18), jtree.Options{Threads: 3, Progress: func(done, total float64) {
		if done/total < last || done > total {
			t.Errorf("progress went from %v to %v", last, done/total)
		}
		last = done / total
	}}).NewSession()
	_, err := s.Marginals(t.Context())
	if must(t, err); last != 1 {
		t.Errorf("progress ended at %v", last)
	}
}

func TestStoredCliquesShrinkWithEachCut(t *testing.T) {
	s := compile(t, testnet.Ising(8), jtree.Options{MaxBytes: 50_000}).NewSession()
	s.Method = jtree.Hugin
	_, err := s.Marginals(t.Context())
	if must(t, err); len(s.Cutset()) > 4 {
		t.Errorf("the cutset is %v, where two variables are enough", s.Cutset())
	}
}
