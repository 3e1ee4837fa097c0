package program

import (
	"context"
	"errors"
	"testing"
)

// A matrix product of prime size is a single call of the kernel, unless the machine takes it in parts.
func TestAProductOfPrimeSizeRunsInParts(t *testing.T) {
	const n = 337 // the last part has one row
	var b Builder
	b.Reset([]int{n, n, n}, make([]int32, 3), 1)
	x, y := b.Input([]int{0, 1}), b.Input([]int{1, 2})
	z := b.Keep(b.Contract(x, y, []int{0, 2}, Sum))
	p := b.Finish(0)
	var m Machine
	var goal Goal
	m.Bind(p)
	goal.Set(p, []Table{z})
	left, right := m.Write(x), m.Write(y)
	for i := range left {
		left[i], right[i] = float64(1+i/n), float64(1000+i%n)
	}
	m.Measure(x)
	m.Measure(y)

	clear(m.cells(z))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := m.Run(ctx, &goal); !errors.Is(err, context.Canceled) || m.cells(z)[n*n-1] != 0 {
		t.Errorf("a cancelled run gave %v and reached %v", err, m.cells(z)[n*n-1])
	}
	if err := m.Run(t.Context(), &goal); err != nil {
		t.Fatal(err)
	}
	eachState([]int{n, 1, n}, func(state []int) {
		if got, want := m.At(z, cellOf(p.Axes(z), p.sizes, state)).Float(), float64(n*(1+state[0])*(1000+state[2])); got != want {
			t.Fatalf("cell %v is %v, want %v", state, got, want)
		}
	})
}
