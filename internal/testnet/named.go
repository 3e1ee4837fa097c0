// Package testnet supplies models and cases for tests: well-known ones, seeded
// random ones, and the place of the corpus of public files.
package testnet

import (
	"fmt"
	"math"

	"github.com/juncture/juncture/model"
)

// Must returns something of a test's own making, and panics if it is faulty.
func Must[T any](n T, err error) T {
	if err != nil {
		panic(err)
	}
	return n
}

// Asia is the chest clinic of Lauritzen and Spiegelhalter (1988). Its variables
// are asia, tub, smoke, lung, bronc, either, xray and dysp, each yes or no.
func Asia() *model.Network {
	b := model.Builder{Name: "asia"}
	add := func(name string, parents []int, table ...float64) int {
		return b.Add(model.Variable{Name: name, States: []string{"yes", "no"}, Parents: parents, Table: table})
	}
	asia := add("asia", nil, 0.01, 0.99)
	tub := add("tub", []int{asia}, 0.05, 0.95, 0.01, 0.99)
	smoke := add("smoke", nil, 0.5, 0.5)
	lung := add("lung", []int{smoke}, 0.1, 0.9, 0.01, 0.99)
	bronc := add("bronc", []int{smoke}, 0.6, 0.4, 0.3, 0.7)
	either := add("either", []int{lung, tub}, 1, 0, 1, 0, 1, 0, 0, 1)
	add("xray", []int{either}, 0.98, 0.02, 0.05, 0.95)
	add("dysp", []int{bronc, either}, 0.9, 0.1, 0.8, 0.2, 0.7, 0.3, 0.1, 0.9)
	return Must(b.Build())
}

// Ising is a square lattice of binary variables, in which two neighbours weigh e if equal and 1 if not.
func Ising(side int) *model.Network {
	b := model.Builder{Name: "ising", Markov: true}
	for i := range side * side {
		v := declare(&b, i, 2)
		if v%side > 0 {
			b.Factor([]int{v - 1, v}, []float64{math.E, 1, 1, math.E})
		}
		if v >= side {
			b.Factor([]int{v - side, v}, []float64{math.E, 1, 1, math.E})
		}
	}
	return Must(b.Build())
}

// Chain is a Markov chain with positive tables that are the same at each call.
func Chain(length, states int) *model.Network {
	return tree("chain", length, states, func(v int) int { return v - 1 })
}

// Hub is variable 0 and its children, with positive tables that are the same at each call.
func Hub(children, states int) *model.Network {
	return tree("hub", 1+children, states, func(int) int { return 0 })
}

func tree(name string, size, states int, parentOf func(v int) int) *model.Network {
	b := model.Builder{Name: name}
	g := generator{rng: Rand(1)}
	b.Table(declare(&b, 0, states), nil, g.distributions(1, states))
	for v := 1; v < size; v++ {
		b.Table(declare(&b, v, states), []int{parentOf(v)}, g.distributions(states, states))
	}
	return Must(b.Build())
}

// declare adds a variable named like v7, with the states s0, s1 and so on.
func declare(b *model.Builder, number, states int) int {
	names := make([]string, states)
	for s := range names {
		names[s] = fmt.Sprint("s", s)
	}
	return b.Variable(fmt.Sprint("v", number), names...)
}
