package small

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAssemblyMatchesGo(t *testing.T) {
	has, rng := useAVX, rand.New(rand.NewPCG(1, 1))
	defer func() { useAVX = has }()
	numbers := func(count int) (list []float64) {
		for range count {
			list = append(list, float64(rng.IntN(4))/7) // with zeros and ties
		}
		return list
	}
	for n := 1; n <= Most; n++ {
		in, rows := numbers(n), numbers(n*n)
		var outs [2][]float64
		var bests [2][]uint8
		for i, avx := range []bool{false, has} {
			useAVX, outs[i], bests[i] = avx, make([]float64, 2*n), make([]uint8, n)
			Maximise(outs[i][n:], bests[i], in, rows)
			Multiply(outs[i][:n], in, rows)
		}
		if !slices.Equal(outs[0], outs[1]) || !slices.Equal(bests[0], bests[1]) {
			t.Errorf("%d states: got %v and %v, want %v and %v", n, outs[1], bests[1], outs[0], bests[0])
		}
	}
}
