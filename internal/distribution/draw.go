package distribution

import (
	"math/rand/v2"
	"sort"
)

// Draw returns an index with the given probabilities. A single one needs no rng.
func Draw(probabilities []float64, rng *rand.Rand) int {
	if len(probabilities) == 1 {
		return 0
	}
	left, last := rng.Float64(), 0
	for i, p := range probabilities {
		if left -= p; left < 0 {
			return i
		} else if p > 0 {
			last = i
		}
	}
	return last
}

// Search is [Draw] in logarithmic time, given the running totals of positive probabilities.
func Search(totals []float64, rng *rand.Rand) int {
	return sort.SearchFloat64s(totals[:len(totals)-1], rng.Float64())
}

// Drawer returns a function that draws from one distribution many times.
func Drawer(probabilities []float64) func(*rand.Rand) int {
	var indices []int
	var totals []float64
	sum := 0.0
	for i, p := range probabilities {
		if sum += p; p > 0 {
			indices, totals = append(indices, i), append(totals, sum)
		}
	}
	return func(rng *rand.Rand) int { return indices[Search(totals, rng)] }
}
