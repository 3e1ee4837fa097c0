package decision_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/juncture/juncture/decision"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/jtree"
	"github.com/juncture/juncture/model"
)

var diagrams = flag.Uint64("diagrams", 500, "how many random diagrams each property is tried on")

func near(got, want float64) bool {
	return got == want || math.Abs(got-want) <= 1e-8*max(1, math.Abs(want))
}

// A trial is a random diagram in a random case, with its oracle.
type trial struct {
	*testing.T
	*oracle
	seed      uint64
	decisions []int
	opt       decision.Options
	problem   *decision.Problem
}

func (t *trial) check(what string, got, want float64) {
	t.Helper()
	if !near(got, want) {
		t.Fatalf("seed %d: %s is %v, want %v", t.seed, what, got, want)
	}
}

func (t *trial) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("seed %d: %v", t.seed, err)
	}
}

// eachTrial visits the trials whose case is accepted, and requires that many reach a verdict.
func eachTrial(t *testing.T, ordered, limited bool, visit func(*trial) (judged bool)) {
	judged := uint64(0)
	for seed := range *diagrams {
		rng := testnet.Rand(seed)
		n, decisions := randomDiagram(rng, ordered)
		var c model.Evidence
		if seed%2 == 1 {
			c = randomCase(rng, n)
		}
		curve, utility := randomCurve(rng)
		tr := &trial{T: t, oracle: newOracle(n, c, utility), seed: seed, decisions: decisions, opt: decision.Options{Curve: curve, LimitedMemory: limited, MaxBytes: 1 << 30}}
		var err error
		tr.problem, err = decision.New(t.Context(), n, c, tr.opt)
		switch {
		case errors.As(err, new(*jtree.ImpossibleError)):
			tr.check("the number of worlds in an impossible case", float64(len(tr.worlds)), 0)
		case err != nil && (strings.Contains(err.Error(), "still open") || strings.Contains(err.Error(), "not allowed")):
		default:
			if tr.must(err); visit(tr) {
				judged++
			}
		}
	}
	if judged < *diagrams/4 {
		t.Errorf("only %d diagrams were judged", judged)
	}
}

// solve checks the solution against the best value, and the value against what the policies earn.
func (t *trial) solve(want float64) *decision.Solution {
	t.Helper()
	solution, err := t.problem.Solve(t.Context())
	if math.IsInf(want, -1) && err != nil && strings.Contains(err.Error(), "whole wealth") {
		return nil
	}
	t.must(err)
	t.check("the expected utility", solution.ExpectedUtility, want)
	t.check("the utility of the certainty equivalent", t.utility(solution.CertaintyEquivalent), want)
	t.check("what the policies earn", t.mean(t.follow(solution.Policies)), want)
	if !solution.Exact || len(solution.Policies) != len(t.problem.Open()) {
		t.Fatalf("seed %d: exact is %v, with %d policies", t.seed, solution.Exact, len(solution.Policies))
	}
	worth, err := t.problem.Evaluate(t.Context(), solution.Policies)
	t.must(err)
	t.check("the strategy's value", worth.ExpectedUtility, want)
	return solution
}

// checkValues compares the value of each option with a departure from the strategy in that one decision.
func (t *trial) checkValues(strategy decision.Strategy) {
	for i, policy := range strategy {
		if !policy.Total || policy.With != nil {
			continue
		}
		for option := range t.n.Variables[policy.Decision].States {
			departure := slices.Clone(strategy)
			departure[i].Choice = slices.Repeat([]int32{int32(option)}, len(policy.Choice))
			for row, worlds := range t.group(t.follow(departure), policy.Given) {
				t.check("an option's value", t.utility(policy.Values(row)[option]), t.mean(worlds))
			}
		}
	}
}

func TestNoForgettingMatchesTheRolledBackTree(t *testing.T) {
	eachTrial(t, true, false, func(t *trial) bool {
		if solution := t.solve(t.best(t.decisions)); solution != nil {
			t.checkValues(solution.Policies)
		}
		return true
	})
}

func TestLimitedMemoryMatchesEveryStrategyTried(t *testing.T) {
	eachTrial(t, false, true, func(t *trial) bool {
		want, ok := t.bestLimited(t.problem.Open())
		if ok {
			t.solve(want)
		}
		return ok
	})
}

// relay has decisions that must signal through the state, which leaves many local optima.
func relay(rng *rand.Rand) (n *model.Network, decisions []int) {
	rows := func(count int) (table []float64) {
		for range count {
			table = append(table, randomRow(rng, 2)...)
		}
		return table
	}
	s := new(sketch)
	s.chance("h0", "a b", "", rows(1)...)
	for i := range 3 {
		state, sign, act := fmt.Sprint("h", i), fmt.Sprint("s", i), fmt.Sprint("d", i)
		s.chance(sign, "a b", state, rows(2)...)
		decisions = append(decisions, s.decide(act, "a b", sign))
		s.chance(fmt.Sprint("h", i+1), "a b", state+" "+act, rows(4)...)
	}
	s.utility("u", "h3 h0 d0 d1 d2", rows(16)...)
	return s.done(), decisions
}

func TestTheSearchEscapesLocalOptima(t *testing.T) {
	for seed := range *diagrams / 5 {
		rng := testnet.Rand(seed)
		n, decisions := relay(rng)
		curve, utility := randomCurve(rng)
		tr := &trial{T: t, oracle: newOracle(n, start, utility), seed: seed, problem: pose(t, n, start, decision.Options{Curve: curve, LimitedMemory: true})}
		want, _ := tr.bestLimited(decisions)
		tr.solve(want)
	}
}

// orders lists the orders of the decisions that the arcs allow.
func orders(n *model.Network, left []int) (all [][]int) {
	var waits func(v int) bool
	waits = func(v int) bool {
		return slices.ContainsFunc(n.Variables[v].Parents, func(parent int) bool { return slices.Contains(left, parent) || waits(parent) })
	}
	for i, d := range left {
		if !waits(d) {
			for _, rest := range orders(n, slices.Concat(left[:i], left[i+1:])) {
				all = append(all, append([]int{d}, rest...))
			}
		}
	}
	if len(left) == 0 {
		return [][]int{nil}
	}
	return all
}

func TestAnOrderIsDemandedWheneverItMatters(t *testing.T) {
	demanded := 0
	eachTrial(t, false, false, func(t *trial) bool {
		if t.seed%2 == 1 || len(t.decisions) > 4 {
			return false
		}
		_, err := t.problem.Solve(t.Context())
		refused := errors.As(err, new(*decision.OrderError))
		for _, order := range orders(t.n, t.decisions) {
			if refused {
				t.opt.Order = nil
				for _, d := range order {
					t.opt.Order = append(t.opt.Order, t.n.Variables[d].Name)
				}
				t.problem, err = decision.New(t.Context(), t.n, t.c, t.opt)
				t.must(err)
				demanded++
			}
			t.solve(t.best(order))
		}
		return true
	})
	if demanded == 0 {
		t.Error("no diagram needed an order")
	}
}

func TestRiskProfileAndMarginalsMatchEnumeration(t *testing.T) {
	eachTrial(t, true, false, func(t *trial) bool {
		solution := t.solve(t.best(t.decisions))
		if solution != nil {
			t.checkProfile(solution.Policies)
		}
		return solution != nil
	})
}

func (t *trial) checkProfile(strategy decision.Strategy) {
	worlds := t.follow(strategy)
	chance := func(event func(world) bool) (total float64) {
		for _, w := range worlds {
			if event(w) {
				total += w.weight
			}
		}
		return total
	}
	marginals, err := t.problem.Marginals(t.Context(), strategy)
	t.must(err)
	for v, variable := range t.n.Variables {
		for state := range variable.States {
			t.check("a marginal", marginals[v][state], chance(func(w world) bool { return w.states[v] == state }))
		}
	}
	profile, err := t.problem.RiskProfile(t.Context(), strategy)
	t.must(err)
	below := 0.0
	for i, outcome := range profile {
		if below += outcome.Probability; i+1 == len(profile) || profile[i+1].Total > outcome.Total+1e-7 {
			t.check("the chance of at most a total", below, chance(func(w world) bool { return w.total <= outcome.Total+1e-8 }))
		}
	}
	t.check("the chance of any total", below, 1)
}

// informed returns the diagram with a test added, which the decision observes.
func informed(n *model.Network, o decision.Observation) *model.Network {
	told := &model.Network{Variables: slices.Clone(n.Variables)}
	seen := o.Variable
	if o.Readings != nil {
		seen = len(n.Variables)
		told.Variables = append(told.Variables, model.Variable{States: []string{"x", "y"}, Parents: []int{o.Variable}, Table: slices.Concat(o.Readings...)})
	}
	d := &told.Variables[o.Before]
	d.Parents, d.Allowed = append([]int{seen}, d.Parents...), slices.Repeat(d.Allowed, len(told.Variables[seen].States))
	if len(d.Allowed) == 0 {
		d.Allowed = nil
	}
	return told
}

func TestInformationIsWorthWhatAnArcAdds(t *testing.T) {
	for _, limited := range []bool{false, true} {
		eachTrial(t, true, limited, func(t *trial) bool {
			open, rng := t.problem.Open(), testnet.Rand(t.seed)
			without, err := t.problem.Solve(t.Context())
			if len(open) == 0 || err != nil {
				return false
			}
			observations, err := t.problem.Observable(open[rng.IntN(len(open))])
			t.must(err)
			observations = observations[:min(len(observations), 2)]
			for i := 0; len(observations) > 0 && i < len(t.n.Variables[observations[0].Variable].States); i++ {
				observations[0].Readings = append(observations[0].Readings, randomRow(rng, 2))
			}
			ranked, err := t.problem.Information(t.Context(), observations...)
			t.must(err)
			for i, information := range ranked {
				o := newOracle(informed(t.n, information.Observation), t.c, t.utility)
				want, ok := o.best(t.decisions), true
				if limited {
					want, ok = o.bestLimited(open)
				}
				if ok {
					t.check("the informed utility", t.utility(without.CertaintyEquivalent+information.Value), want)
				}
				t.check("a value in the ranking", information.Value, min(information.Value, ranked[max(i-1, 0)].Value))
			}
			return len(ranked) > 0
		})
	}
}

func TestRulesGiveThePolicyBack(t *testing.T) {
	eachTrial(t, true, false, func(t *trial) bool {
		solution, err := t.problem.Solve(t.Context())
		if err != nil {
			return false
		}
		var rebuilt decision.Strategy
		for _, policy := range solution.Policies {
			followed := solution.Policies.Followed(policy)
			again, err := decision.NewPolicy(t.n, t.n.Variables[policy.Decision].Name, followed.Rules(len(policy.Choice))...)
			t.must(err)
			rebuilt = append(rebuilt, again)
		}
		worth, err := t.problem.Evaluate(t.Context(), rebuilt)
		t.must(err)
		t.check("the value of the rules", worth.ExpectedUtility, solution.ExpectedUtility)
		return true
	})
}

func TestNearlyStraightCurvesAreNeutral(t *testing.T) {
	for seed := range *diagrams / 4 {
		n, _ := randomDiagram(testnet.Rand(seed), true)
		for _, limited := range []bool{false, true} {
			problem, err := decision.New(t.Context(), n, start, decision.Options{LimitedMemory: limited})
			if err != nil {
				continue
			}
			want, err := problem.Solve(t.Context())
			if err != nil || !want.Exact {
				continue
			}
			for _, text := range []string{"exp:1e18", "exp:-1e18", "exp:1e200", "log:1e18", "log:1e200", "table:-1e18=3,2e18=4"} {
				opt := curve(t, text)
				opt.LimitedMemory = limited
				if got := solve(t, n, start, opt).CertaintyEquivalent; !near(got, want.ExpectedUtility) {
					t.Fatalf("seed %d, %s: the certainty equivalent is %v, want %v", seed, text, got, want.ExpectedUtility)
				}
			}
		}
	}
}

func TestAHugePenaltyLeavesAGreatToleranceItsDigits(t *testing.T) {
	agree(t, "the certainty equivalent", solve(t, bet(100, -20, -1e21), start, curve(t, "exp:1e18")).CertaintyEquivalent, 40)
}

// Asking many times over makes it worth valuing all observations at once, if there is just one decision.
func TestInformationIsTheSameInBulk(t *testing.T) {
	eachTrial(t, true, false, func(t *trial) bool {
		open := t.problem.Open()
		if _, err := t.problem.Solve(t.Context()); len(open) == 0 || err != nil {
			return false
		}
		observations, err := t.problem.Observable(open[0])
		t.must(err)
		for _, o := range observations {
			for i := 0; t.seed%2 == 0 && i < len(t.n.Variables[o.Variable].States); i++ {
				o.Readings = append(o.Readings, randomRow(testnet.Rand(t.seed+uint64(i)), 3))
			}
			alone, err := t.problem.Information(t.Context(), o)
			t.must(err)
			if len(open) == 1 {
				many, err := t.problem.Information(t.Context(), slices.Repeat([]decision.Observation{o}, 200)...)
				t.must(err)
				t.check("the value", many[199].Value, alone[0].Value)
			}
		}
		return true
	})
}
