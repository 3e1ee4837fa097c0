package temporal_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/juncture/juncture/decision"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/temporal"
)

// Nilsson's robot moves right from cell 0, senses cell 1, and must choose its next move.
func TestRobotInFiveCells(t *testing.T) {
	const left, right, cellOne = 0, 1, 3
	n := example("cells.yaml")
	m, move, reading := compile(n), must(n.Find("move")), must(n.Find("reading"))
	findings, belief := m.NoFindings(), make([]float64, 5)
	findings[move], findings[reading] = right, cellOne

	agent := must(m.NewAgent(temporal.AgentOptions{}))
	actions := must(agent.Step(t.Context(), findings, belief))
	near(t, "after the reading", belief, []float64{0, 1. / 74, 1. / 74, 36. / 37, 0}, 1e-15)
	near(t, "the reading's probability", []float64{math.Exp(agent.LogEvidence())}, []float64{0.4625}, 1e-15)
	if len(actions) != 1 || actions[0].Option != right || actions[0].Step != 2 {
		t.Fatalf("got %+v, and the robot should go right at step 2", actions)
	}
	near(t, "expected utilities", actions[0].Values, []float64{105. / 148, 179. / 148}, 1e-15)

	now, trial := must(m.NewFilter()), must(m.NewFilter())
	check(t, now.Step(t.Context(), findings, nil))
	for option, want := range [][]float64{left: {1. / 148, 3. / 296, 73. / 148, 73. / 296, 9. / 37}, right: {1. / 296, 1. / 148, 75. / 296, 1. / 4, 18. / 37}} {
		trial.CopyFrom(now)
		findings[move], findings[reading] = int32(option), temporal.Unobserved
		check(t, trial.Step(t.Context(), findings, belief))
		near(t, "after the next move", belief, want, 1e-15)
	}
}

// randomDiagram has a decision before each step's findings, one after them, or both.
func randomDiagram(rng *rand.Rand) *model.Network {
	m := &maker{rng: rng, zeros: rng.IntN(2) == 0}
	carry := func(v int) int {
		previous := m.variable(model.Chance, len(m.States(v)))
		m.Temporal(previous, v)
		m.table(previous)
		return previous
	}
	state, signal := m.variable(model.Chance, 2+rng.IntN(2)), m.variable(model.Chance, 2)
	causes, decisions, form := []int{carry(state)}, []int{}, rng.IntN(3)
	if form != 1 {
		early := m.variable(model.Decision, 2)
		causes, decisions = append(causes, early), append(decisions, early)
		if rng.IntN(2) == 0 {
			m.Observes(early, []int{carry(signal)})
		}
	}
	m.table(signal, append([]int{state}, decisions...)...)
	if form != 0 {
		late := m.variable(model.Decision, 2)
		if m.Observes(late, []int{signal}); rng.IntN(2) == 0 {
			m.Restrict(late, []bool{true, true, false, true})
		}
		causes, decisions = append(causes, carry(late)), append(decisions, late)
	}
	m.table(state, causes...)
	m.DecisionOrder(decisions)
	var parts []int
	for _, parents := range [][]int{append([]int{state}, decisions...), m.some(causes, 2)} {
		table := make([]float64, m.rows(parents))
		for i := range table {
			table[i] = 10 * rng.NormFloat64()
		}
		parts = append(parts, m.variable(model.Utility, 0))
		m.Table(parts[len(parts)-1], parents, table)
	}
	if rng.IntN(2) == 0 {
		m.Combine(m.variable(model.Utility, 0), parts, model.Combination{Weights: []float64{2, -0.5}})
	}
	return testnet.Must(m.Build())
}

// optionValues solves the diagram of all steps up to the horizon, once for each option of the next decision.
// Each value also counts the utilities of the past, which are the same for all.
func optionValues(t *testing.T, n *model.Network, known map[string]string, action temporal.Action, horizon int) (values []float64) {
	u := unroll(n, action.Step+horizon-1)
	v := &u.Variables[u.at(action.Decision, action.Step)]
	for o, option := range v.States {
		known[v.Name] = option
		problem, err := decision.New(t.Context(), u.Network, model.Evidence{Findings: known}, decision.Options{})
		if err != nil && math.IsInf(action.Values[o], -1) {
			values = append(values, math.Inf(-1))
			continue
		}
		check(t, err)
		values = append(values, must(problem.Solve(t.Context())).ExpectedUtility)
	}
	known[v.Name] = v.States[action.Option]
	return values
}

func TestAgentMatchesTheUnrolledDiagram(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := testnet.Rand(seed)
			n, horizon, known := randomDiagram(rng), 1+rng.IntN(3), map[string]string{}
			m, signal := compile(n), 1
			agent := must(m.NewAgent(temporal.AgentOptions{Horizon: horizon}))
			compare := func(actions []temporal.Action) {
				for _, action := range actions {
					want, got := optionValues(t, n, known, action, horizon), slices.Clone(action.Values)
					for o := range got {
						got[o] += slices.Max(want) - action.Values[action.Option]
					}
					near(t, "values, less that of the past", got, want, 1e-10)
					if action.Step == 1 {
						near(t, "first values", action.Values, want, 1e-10)
					}
				}
			}
			findings := m.NoFindings()
			for _, pair := range n.Temporal {
				if table := n.Variables[pair.Previous].Table; pair.Current == signal { // the first decision knows it
					findings[pair.Previous] = int32(slices.Index(table, slices.Max(table)))
					known["v1_0"] = fmt.Sprint("s", findings[pair.Previous])
					first := agent.Decisions()[0]
					findings[first], known[n.Variables[first].Name+"_1"] = 1, "s1"
				}
			}
			if len(known) == 0 {
				compare(must(agent.Next(t.Context())))
			}
			for step := 1; step <= 3; step, findings = step+1, m.NoFindings() {
				findings[signal] = rng.Int32N(2)
				actions, err := agent.Step(t.Context(), findings, nil)
				if errors.As(err, new(*temporal.ImpossibleError)) {
					findings[signal] ^= 1
					actions, err = agent.Step(t.Context(), findings, nil)
				}
				check(t, err)
				known[fmt.Sprint("v1_", step)] = fmt.Sprint("s", findings[signal])
				compare(actions)
			}
		})
	}
}

func TestLimitsAreMetBeforeTheWork(t *testing.T) {
	robot := example("cells.yaml")
	_, far := compile(robot).NewAgent(temporal.AgentOptions{Horizon: 40})
	_, long := temporal.Unroll(t.Context(), robot, 1000, temporal.UnrollOptions{MaxBytes: 1 << 20})
	wide := compile(factorial(40))
	for _, err := range []error{far, long, must(wide.NewFilter()).Step(t.Context(), wide.NoFindings(), nil)} {
		if !errors.Is(err, model.ErrLimit) {
			t.Errorf("got %v in place of a limit", err)
		}
	}
}
