package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/model"
)

// A shape makes networks that differ only in size. From one size to the next, the job grows tenfold.
type shape struct {
	name  string
	sizes [3]int
	make  func(size int) *model.Network
	// findings returns a new case. If it is nil, a fifth of the variables are observed.
	findings func(n *network) map[string]string
}

var shapes = []shape{
	{"chain", [...]int{1000, 10_000, 100_000}, func(length int) *model.Network { return testnet.Chain(length, 2) }, nil},
	{"hub", [...]int{100, 1000, 10_000}, func(children int) *model.Network { return testnet.Hub(children, 3) }, nil},
	{"states", [...]int{100, 316, 1000}, func(states int) *model.Network { return testnet.Chain(4, states) }, nil},
	{"grid", [...]int{10, 100, 1000}, grid, nil},
	{"sparse", [...]int{200, 2000, 20_000}, sparse, nil},
	{"range", [...]int{100, 1000, 10_000}, seesaw, tipSeesaw},
}

// binaryNetwork has random tables, and the parents that a function gives.
func binaryNetwork(size int, parentsOf func(rng *rand.Rand, v int) []int) *model.Network {
	var b model.Builder
	rng := testnet.Rand(1)
	for v := range size {
		parents := parentsOf(rng, v)
		var table []float64
		for range 1 << len(parents) {
			p := 0.05 + 0.9*rng.Float64()
			table = append(table, p, 1-p)
		}
		b.Table(b.Variable(fmt.Sprint("v", v), "s0", "s1"), parents, table)
	}
	return testnet.Must(b.Build())
}

// grid is ten variables wide. Each depends on the one before it in its row, and in its column.
func grid(length int) *model.Network {
	const width = 10
	return binaryNetwork(width*length, func(_ *rand.Rand, v int) (parents []int) {
		if v%width > 0 {
			parents = append(parents, v-1)
		}
		if v >= width {
			parents = append(parents, v-width)
		}
		return parents
	})
}

// sparse draws up to three parents from the twenty variables before, which bounds the width.
func sparse(size int) *model.Network {
	return binaryNetwork(size, func(rng *rand.Rand, v int) []int {
		parents := rng.Perm(min(v, 20))[:min(v, rng.IntN(4))]
		for i := range parents {
			parents[i] = v - 1 - parents[i]
		}
		return parents
	})
}

// seesaw is a chain of copies of one variable, each with a sensor that errs once in 1e100 times.
func seesaw(length int) *model.Network {
	var b model.Builder
	for i := range length {
		link := b.Variable(fmt.Sprint("v", 2*i), "s0", "s1")
		if i == 0 {
			b.Table(link, nil, []float64{0.5, 0.5})
		} else {
			b.Table(link, []int{link - 2}, []float64{1, 0, 0, 1})
		}
		b.Table(b.Variable(fmt.Sprint("v", 2*i+1), "s0", "s1"), []int{link}, []float64{1, 1e-100, 1e-100, 1})
	}
	return testnet.Must(b.Build())
}

// tipSeesaw has the first half of the sensors contradict the second, so that nearly every message needs an exponent for each cell.
func tipSeesaw(n *network) map[string]string {
	findings, size := map[string]string{}, len(n.Variables)
	for v := 1; v < size; v += 2 {
		if n.rng.IntN(10) > 0 {
			findings[n.Variables[v].Name] = n.Variables[v].States[2*v/size]
		}
	}
	return findings
}

// newCases returns so many cases, by name.
func (s *shape) newCases(n *network, count int) (cases []map[string]string) {
	if s.findings == nil {
		for row := range slices.Chunk(n.cases(0, count).States, len(n.Variables)) {
			cases = append(cases, n.findings(row))
		}
	}
	for len(cases) < count {
		cases = append(cases, s.findings(n))
	}
	return cases
}
