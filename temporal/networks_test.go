package temporal_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/temporal"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func example(name string) *model.Network {
	n, _, err := format.ReadFile("../examples/"+name, "")
	return must(n, err)
}

func compile(n *model.Network) *temporal.Model { return must(temporal.Compile(n, temporal.Options{})) }

func near(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(x, y float64) bool { return x == y || math.Abs(x-y) <= tolerance*max(1, math.Abs(y)) }) {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// A maker builds random two-slice models.
type maker struct {
	model.Builder
	rng            *rand.Rand
	zeros, extreme bool
	count          int
}

func (m *maker) variable(kind model.Kind, states int) int {
	v := model.Variable{Name: fmt.Sprint("v", m.count), Kind: kind}
	for s := range states {
		v.States = append(v.States, fmt.Sprint("s", s))
	}
	m.count++
	return m.Add(v)
}

func (m *maker) rows(parents []int) int {
	rows := 1
	for _, parent := range parents {
		rows *= len(m.States(parent))
	}
	return rows
}

func (m *maker) table(v int, parents ...int) {
	var table []float64
	for range m.rows(parents) {
		row, total := make([]float64, len(m.States(v))), 0.0
		sure := m.rng.IntN(len(row))
		for s := range row {
			switch row[s] = 0.05 + m.rng.Float64(); {
			case s == sure:
			case m.zeros && m.rng.IntN(3) == 0:
				row[s] = 0
			case m.extreme && m.rng.IntN(2) == 0:
				row[s] *= math.Pow(10, -300*m.rng.Float64())
			}
			total += row[s]
		}
		for _, x := range row {
			table = append(table, x/total)
		}
	}
	m.Table(v, parents, table)
}

// some returns up to so many of the variables, in any order.
func (m *maker) some(variables []int, most int) []int {
	own := slices.Clone(variables)
	m.rng.Shuffle(len(own), func(i, j int) { own[i], own[j] = own[j], own[i] })
	return own[:min(len(own), m.rng.IntN(most+1))]
}

// randomNetwork has so many variables in its second slice, of which up to three are carried.
func randomNetwork(rng *rand.Rand, variables int) *model.Network {
	m := &maker{rng: rng, zeros: rng.IntN(2) == 0, extreme: rng.IntN(3) == 0}
	var second, earlier []int
	for range variables {
		second = append(second, m.variable(model.Chance, []int{1, 2, 2, 2, 2, 3, 3}[rng.IntN(7)]))
	}
	for _, v := range rng.Perm(variables)[:1+rng.IntN(min(variables, 3))] {
		previous := m.variable(model.Chance, len(m.States(v)))
		m.Temporal(previous, v)
		m.table(previous, m.some(earlier, 2)...)
		earlier = append(earlier, previous)
	}
	for _, v := range rng.Perm(len(second)) {
		m.table(v, m.some(earlier, 3)...)
		earlier = append(earlier, v)
	}
	return testnet.Must(m.Build())
}

// hiddenMarkov has the variables before, state and symbol.
func hiddenMarkov(rng *rand.Rand, states, symbols int) *model.Network {
	m := &maker{rng: rng}
	before, state, symbol := m.variable(model.Chance, states), m.variable(model.Chance, states), m.variable(model.Chance, symbols)
	m.Temporal(before, state)
	m.table(before)
	m.table(state, before)
	m.table(symbol, state)
	return testnet.Must(m.Build())
}

// draw samples a sequence, and shows each variable with its own probability. The first slice shows only at the start.
func draw(rng *rand.Rand, m *temporal.Model, steps int, shown ...float64) *temporal.Sequence {
	q, sampler := &temporal.Sequence{Steps: steps, Columns: make([][]int32, len(shown))}, must(m.NewSampler(rng.Uint64()))
	for t := range steps {
		for v, state := range sampler.Next() {
			if rng.Float64() >= shown[v] || t > 0 && m.InFirstSlice(v) {
				state = temporal.Unobserved
			}
			if shown[v] > 0 {
				q.Columns[v] = append(q.Columns[v], state)
			}
		}
	}
	return q
}

func findingsAt(m *temporal.Model, q *temporal.Sequence, t int) []int32 {
	findings := m.NoFindings()
	for v, column := range q.Columns {
		if column != nil {
			findings[v] = column[t]
		}
	}
	return findings
}

// An unrolled is a network with some steps of it written out.
type unrolled struct {
	*model.Network
	slices *model.Network
}

func unroll(n *model.Network, steps int) unrolled {
	return unrolled{must(temporal.Unroll(context.Background(), n, steps, temporal.UnrollOptions{})), n}
}

// at returns the variable that stands for v at a step.
func (u unrolled) at(v, step int) int {
	for _, pair := range u.slices.Temporal {
		if pair.Previous == v {
			return u.at(pair.Current, step-1)
		}
	}
	return must(u.Find(fmt.Sprint(u.slices.Variables[v].Name, "_", step)))
}

// findings returns those of the first steps of q.
func (u unrolled) findings(q *temporal.Sequence, steps int) []int {
	findings := slices.Repeat([]int{-1}, len(u.Variables))
	for v, column := range q.Columns {
		for t := 0; column != nil && t < steps; t++ {
			if column[t] != temporal.Unobserved {
				findings[u.at(v, t+1)] = int(column[t])
			}
		}
	}
	return findings
}

func (u unrolled) marginals(all [][]float64, targets []int, step int) (marginals []float64) {
	for _, v := range targets {
		marginals = append(marginals, all[u.at(v, step)]...)
	}
	return marginals
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// factorial has so many binary chains, each as the variables before, state and symbol, and each led by its neighbour.
func factorial(chains int) *model.Network {
	m := &maker{rng: testnet.Rand(1)}
	for i := range chains {
		before, state, symbol := m.variable(model.Chance, 2), m.variable(model.Chance, 2), m.variable(model.Chance, 2)
		m.Temporal(before, state)
		m.table(before)
		m.table(state, slices.Compact([]int{3 * max(i-1, 0), before})...)
		m.table(symbol, state)
	}
	return testnet.Must(m.Build())
}
