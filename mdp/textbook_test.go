package mdp_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/juncture/juncture/decision"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/testmdp"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/model"
)

func example(t *testing.T, name string, discount float64) *mdp.Model {
	t.Helper()
	p, err := format.ReadDocumentFile(t.Context(), "../examples/"+name, format.ReadOptions{Tables: true})
	if err != nil {
		t.Fatal(err)
	}
	return testmdp.Must(p.MDP.With(discount, 0))
}

// Barber, section 7.6.3.
func TestHanoi(t *testing.T) {
	t.Parallel()
	var m *mdp.Model
	for i, moves := range []float64{1, 3, 5, 9, 13, 17, 25, 33, 41, 49} {
		m = testmdp.Hanoi(i + 1)
		s := solve(t, m, mdp.Options{})
		run, err := mdp.Simulate(t.Context(), m, s.Policy, mdp.Trials{Episodes: 2})
		if err != nil || s.Value != -moves || s.ErrorBound != 0 || run.Mean != -moves || run.MeanSteps != moves {
			t.Fatalf("%d discs: %v ± %v, and played %+v, %v", i+1, s.Value, s.ErrorBound, run, err)
		}
	}
	if m.States.Len() != 1_048_576 || len(m.Action) != 6_285_312-3+1 { // the goal's three moves give way to Stop
		t.Errorf("%d states and %d choices", m.States.Len(), len(m.Action))
	}
	for discount, want := range map[float64]float64{0.95: -18.380105783648144, 0.99: -38.8882760467135} {
		near(t, "the start", solve(t, testmdp.Must(m.With(discount, 0)), mdp.Options{}).Value, want, 1e-12)
	}
}

// Barber, example 35.
func TestGridWorld(t *testing.T) {
	m := example(t, "gridworld.csv", 0.9)
	distance := func(s int) float64 {
		d := math.Inf(1)
		for _, goal := range [][2]int{{2, 3}, {7, 12}, {12, 5}} {
			d = min(d, math.Abs(float64(s/15-goal[0]))+math.Abs(float64(s%15-goal[1])))
		}
		return d
	}
	for _, method := range exactMethods {
		solution := solve(t, m, mdp.Options{Method: method})
		for s, value := range solution.Values {
			near(t, "a value", value, 10*math.Pow(0.9, distance(s)), 1e-7)
			next := int(m.Next[m.Outcome(m.Choice(s, solution.Policy.Act(m, 0, s, nil)), nil)])
			near(t, "the distance after a move", distance(next), max(distance(s)-1, 0), 0)
		}
	}
	m.Horizon, m.Final = 30, slices.Repeat([]float64{1}, 225)
	sum := 0.0
	for s, value := range solve(t, m, mdp.Options{}).Values {
		near(t, "a value after 30 updates", value, 10*math.Pow(0.9, distance(s))-0.381520424476946, 1e-13)
		sum += value
	}
	near(t, "their sum", sum, 1343.8439951526875, 1e-10)
}

// unroll returns the influence diagram of a model in which every state allows every action.
func unroll(m *mdp.Model) (*model.Network, error) {
	names := func(n mdp.Names) (list []string) {
		for i := range n.Len() {
			list = append(list, n.Name(i))
		}
		return list
	}
	n := m.States.Len()
	transitions := make([]float64, len(m.Action)*n)
	for c := range m.Action {
		for o := m.Row[c]; o < m.Row[c+1]; o++ {
			transitions[c*n+int(m.Next[o])] = m.Probability[o]
		}
	}
	var b model.Builder
	b.Add(model.Variable{Name: "s0", States: names(m.States), Table: m.Start})
	for step := range m.Horizon {
		s, a, rewards := 3*step, 3*step+1, slices.Clone(m.Reward)
		for c := range rewards {
			rewards[c] *= math.Pow(m.Discount, float64(step))
		}
		b.Add(model.Variable{Name: fmt.Sprint("a", step), Kind: model.Decision, States: names(m.Actions), Parents: []int{s}})
		b.Add(model.Variable{Name: fmt.Sprint("r", step), Kind: model.Utility, Parents: []int{s, a}, Table: rewards})
		b.Add(model.Variable{Name: fmt.Sprint("s", step+1), States: names(m.States), Parents: []int{s, a}, Table: slices.Clone(transitions)})
	}
	return b.Build()
}

func TestShortProcessEqualsItsInfluenceDiagram(t *testing.T) {
	for seed := range 20 {
		m := testmdp.Must(testmdp.Garnet(2+seed%4, 2+seed%2, 3, seeded(seed)).With(0.9, 1+seed%5))
		diagram, err := unroll(m)
		if err != nil {
			t.Fatal(err)
		}
		problem, err := decision.New(t.Context(), diagram, model.Evidence{}, decision.Options{})
		if err != nil {
			t.Fatal(err)
		}
		strategy, err := problem.Solve(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		near(t, "the value", solve(t, m, mdp.Options{}).Value, strategy.ExpectedUtility, 1e-12)
	}
}
