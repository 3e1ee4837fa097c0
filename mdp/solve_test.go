package mdp_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/juncture/juncture/internal/testmdp"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/model"
)

var exactMethods = []mdp.Method{mdp.Auto, mdp.ValueIteration, mdp.PolicyIteration, mdp.ModifiedPolicyIteration}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 7)) }

func solve(t *testing.T, m *mdp.Model, opt mdp.Options) *mdp.Solution {
	t.Helper()
	s, err := mdp.Solve(t.Context(), m, opt)
	if err != nil {
		t.Fatalf("%v: %v", opt.Method, err)
	}
	if !s.Converged {
		t.Fatalf("%v stopped after %d iterations with the bound %g", opt.Method, s.Iterations, s.ErrorBound)
	}
	return s
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s is %v, which is not within %g of %v", what, got, tolerance, want)
	}
}

// judge checks that the values, and the policy's true values, are within the bound of the best.
func judge(t *testing.T, what string, toy *toy, m *mdp.Model, s *mdp.Solution, best []float64) {
	t.Helper()
	earned := toy.worth(s.Policy.Rules[0].Actions, m.Discount)
	for i, want := range best {
		if got := m.Own(s.Values[i]); math.IsNaN(got) && i > 0 || math.IsInf(got, -1) && want < -1e20 {
			continue
		}
		near(t, what+": a value", m.Own(s.Values[i]), want, s.ErrorBound+1e-20)
		near(t, what+": the policy's value", earned[i], want, s.ErrorBound+1e-20)
	}
}

func TestDiscountedSolversMatchBruteForce(t *testing.T) {
	for seed := range 120 {
		rng := seeded(seed)
		toy, discount := randomToy(rng, -3, -1, 0, 0.1, 1, 2), []float64{0.3, 0.9, 0.99, 0.999}[seed%4]
		m, best := toy.model(discount, 0), toy.best(discount)
		for _, method := range exactMethods {
			for _, epsilon := range []float64{3, 1e-2, 1e-7} {
				judge(t, fmt.Sprint(seed, method), toy, m, solve(t, m, mdp.Options{Method: method, Epsilon: epsilon}), best)
			}
			s, err := mdp.Solve(t.Context(), m, mdp.Options{Method: method, Epsilon: 1e-300})
			if err != nil || s.ErrorBound > 1e-7 {
				t.Fatal(seed, method, s, err)
			}
			judge(t, fmt.Sprint(seed, method, " at the limit of rounding"), toy, m, s, best)
		}
	}
}

func TestUndiscountedSolversMatchBruteForce(t *testing.T) {
	outcomes := map[string]int{}
	for seed := range 1000 {
		rewards := [][]float64{{-1, -2.5}, {0, 0, -1, -0.3}, {0, 0, 0, 0, 1}, {-3, -1, -1, 0, 1}}[seed%4]
		toy := randomToy(seeded(seed), rewards...)
		m, best := toy.model(1, 0), toy.best(1)
		for _, method := range exactMethods {
			s, err := mdp.Solve(t.Context(), m, mdp.Options{Method: method, Epsilon: []float64{0.5, 1e-7, 1e-7}[seed%3]})
			u, unbounded := errors.AsType[*mdp.UnboundedError](err)
			switch {
			case unbounded && strings.Contains(u.Reason, "cancel"):
				if outcomes["swings"]++; seed%4 != 3 {
					t.Fatal(seed, err)
				}
			case unbounded:
				outcomes["unbounded"]++
				if state, _ := m.States.Find("state", u.State); math.Abs(best[state]) < 1e20 || seed%4 < 2 && best[0] > -1e20 {
					t.Fatalf("seed %d: %v, but the values are %v", seed, err, best)
				}
			case err != nil || !s.Converged:
				t.Fatal(seed, method, s, err)
			default:
				if outcomes["solved"]++; math.IsInf(slices.Min(s.Values), 0) || math.IsNaN(slices.Min(s.Values)) {
					outcomes["avoided"]++
				}
				judge(t, fmt.Sprint(seed, method), toy, m, s, best)
			}
		}
	}
	if outcomes["solved"] < 1500 || outcomes["unbounded"] < 300 || outcomes["avoided"] < 50 || outcomes["swings"] > 100 {
		t.Error(outcomes)
	}
}

// varying returns a model that changes at each step, with its stages and its final gains.
func varying(seed int) (*mdp.Model, []*toy, []float64) {
	rng := seeded(seed)
	stages := []*toy{randomToy(rng, -1, 0, 2)}
	for len(stages) < 1+seed%4 {
		if t := randomToy(rng, -1, 0, 2); len(t.weight) == len(stages[0].weight) && len(t.weight[0]) == len(stages[0].weight[0]) {
			t.costs, stages = stages[0].costs, append(stages, t)
		}
	}
	m := stages[0].model([]float64{1, 0.8, 0.5}[seed%3], len(stages))
	for range m.States.Len() {
		m.Final = append(m.Final, rng.NormFloat64())
	}
	for step, stage := range stages[1:] {
		m = testmdp.Must(m.Then(step+1, stage.model(1, 0)))
	}
	return m, stages, m.Final
}

func TestHorizonsMatchTheWholeTree(t *testing.T) {
	for seed := range 200 {
		m, stages, final := varying(seed)
		for _, opt := range []mdp.Options{{}, {Method: mdp.EM}, {Method: mdp.EM, Deterministic: true}} {
			s := solve(t, m, opt)
			for state, value := range s.Values {
				want := search(stages, final, m.Discount, nil, 0, state)
				near(t, fmt.Sprint(seed, opt), m.Own(value), want, s.ErrorBound)
				near(t, "the policy's value", search(stages, final, m.Discount, s.Policy, 0, state), want, s.ErrorBound)
			}
		}
	}
}

// layered has clusters of states that mix within, and lead only to earlier clusters.
func layered(rng *rand.Rand, clusters, size, branches int) *mdp.Model {
	b := mdp.Builder{Terms: mdp.Terms{States: mdp.Numbered(1 + clusters*size), Actions: mdp.Numbered(2)}}
	for pair := range 2 * clusters * size {
		s := 1 + pair/2
		first, cost := s-(s-1)%size, -rng.Float64()
		for branch := range branches {
			next := first + rng.IntN(size)
			if branch == 0 && pair%2 == 0 {
				next = rng.IntN(s)
			}
			b.Add(s, pair%2, next, 1/float64(branches), cost)
		}
	}
	return testmdp.Must(b.Build())
}

// Value iteration shares none of the linear solvers and searches that larger models call on.
func TestStructuredSolversMatchValueIteration(t *testing.T) {
	rng := seeded(1)
	for name, tc := range map[string]struct {
		m         *mdp.Model
		discounts []float64
	}{
		"grid":            {testmdp.Grid(30, rng), []float64{0.9, 0.99}},
		"garnet":          {testmdp.Garnet(2000, 3, 4, rng), []float64{0.99}},
		"sparse garnet":   {testmdp.Garnet(2000, 2, 2, rng), []float64{0.99}},
		"certain garnet":  {testmdp.Garnet(2000, 3, 1, rng), []float64{0.99}},
		"acyclic":         {layered(rng, 3000, 1, 2), []float64{0.99, 1}},
		"small clusters":  {layered(rng, 300, 8, 3), []float64{0.99, 1}},
		"large clusters":  {layered(rng, 8, 400, 3), []float64{0.99, 1}},
		"one cluster":     {layered(rng, 1, 2500, 3), []float64{0.99, 1}},
		"weighted routes": {layered(rng, 4, 500, 1), []float64{0.9, 1}},
	} {
		for _, discount := range tc.discounts {
			t.Run(fmt.Sprint(name, discount), func(t *testing.T) {
				m := testmdp.Must(tc.m.With(discount, 0))
				want := solve(t, m, mdp.Options{Method: mdp.ValueIteration})
				for _, method := range []mdp.Method{mdp.Auto, mdp.PolicyIteration, mdp.ModifiedPolicyIteration} {
					got := solve(t, m, mdp.Options{Method: method})
					for s := range got.Values {
						near(t, method.String(), got.Values[s], want.Values[s], got.ErrorBound+want.ErrorBound)
					}
				}
			})
		}
	}
}

// A fair walk on 0..n that stops at either end takes i (n - i) steps from i, and mixes too slowly for sweeps.
func TestSlowWalk(t *testing.T) {
	const n = 1000
	b := mdp.Builder{Terms: mdp.Terms{States: mdp.Numbered(n + 1), Actions: mdp.Listed("wait", "walk"), Discount: 1, Costs: true}}
	for i := 1; i < n; i++ {
		b.Add(i, 0, i, 1, 1e-3)
		b.Add(i, 1, i-1, 0.5, 1e-3)
		b.Add(i, 1, i+1, 0.5, 1e-3)
	}
	s := solve(t, testmdp.Must(b.Build()), mdp.Options{Epsilon: 1e-5})
	for i, value := range s.Values {
		near(t, "the cost", value, float64(i*(n-i))*1e-3, s.ErrorBound)
	}
}

// Plain policy iteration would switch one state of the ring at a time.
func TestDistantRewardTakesFewIterations(t *testing.T) {
	const n = 3000
	b := mdp.Builder{Terms: mdp.Terms{States: mdp.Numbered(n), Actions: mdp.Listed("on", "back"), Discount: 0.999}}
	for s := range n {
		b.Add(s, 0, (s+1)%n, 0.9, float64((s+1)/n))
		b.Add(s, 0, s, 0.1, 0)
		b.Add(s, 1, 0, 1, 1e-6)
	}
	s, step := solve(t, testmdp.Must(b.Build()), mdp.Options{}), 0.9*0.999/(1-0.1*0.999)
	near(t, "the value", s.Value, math.Pow(step, n)/0.999/(1-math.Pow(step, n)), 1e-7)
	if s.Iterations > 100 {
		t.Errorf("%d iterations", s.Iterations)
	}
}

func TestExtremeNumbers(t *testing.T) {
	build := func(discount, loop, exit float64) *mdp.Model {
		b := mdp.Builder{Terms: mdp.Terms{States: mdp.Numbered(3), Actions: mdp.Listed("loop", "exit", "forbidden"), Discount: discount}}
		for s := range 2 {
			b.Add(s, 0, 1-s, 1, loop)
			b.Add(s, 1, 2, 0.5, exit)
			b.Add(s, 1, s, 0.5, exit)
			b.Add(s, 2, 2, 1, -1e30)
		}
		return testmdp.Must(b.Build())
	}
	near(t, "with a loop that is nearly free", solve(t, build(1, -1e-11, -1), mdp.Options{}).Value, -2, 1e-7)
	near(t, "with a huge penalty", solve(t, build(0.9, 1, 0), mdp.Options{}).Value, 10, 1e-7)
	m := testmdp.Must(testmdp.Garnet(50, 3, 4, seeded(1)).With(0.999999, 0))
	near(t, "with a discount near 1", solve(t, m, mdp.Options{}).Value, solve(t, m, mdp.Options{Method: mdp.ValueIteration}).Value, 2e-7)
	if s, err := mdp.Solve(t.Context(), build(0.9, 1e15, 0), mdp.Options{}); err != nil || s.Converged || s.ErrorBound > 1e4 {
		t.Errorf("values of 1e16 cannot be known to 1e-7: %+v, %v", s, err)
	}
}

func TestThreadsDoNotChangeTheResult(t *testing.T) {
	for _, m := range []*mdp.Model{testmdp.Grid(190, seeded(1)), testmdp.Garnet(40_000, 2, 3, seeded(1))} {
		m = testmdp.Must(m.With(0.9, 0))
		one, three := solve(t, m, mdp.Options{Threads: 1}), solve(t, m, mdp.Options{Threads: 3})
		if !slices.Equal(one.Values, three.Values) || !slices.Equal(one.Policy.Rules[0].Actions, three.Policy.Rules[0].Actions) {
			t.Error("the results differ")
		}
	}
}

func TestLimits(t *testing.T) {
	m := testmdp.Must(testmdp.Grid(20, seeded(1)).With(0.99, 0))
	early, err := mdp.Solve(t.Context(), m, mdp.Options{Time: time.Nanosecond})
	if err != nil || early.Converged {
		t.Fatal(early, err)
	}
	near(t, "a value cut short", early.Value, solve(t, m, mdp.Options{}).Value, early.ErrorBound)
	if _, err := mdp.Solve(t.Context(), testmdp.Must(m.With(0, 1e9)), mdp.Options{MaxBytes: 1 << 30}); !errors.Is(err, model.ErrLimit) {
		t.Errorf("a billion steps: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, method := range append(exactMethods, mdp.EM) {
		if _, err := mdp.Solve(ctx, m, mdp.Options{Method: method}); !errors.Is(err, context.Canceled) {
			t.Errorf("%v, cancelled: %v", method, err)
		}
	}
	endless := mdp.World[int]{Actions: []string{"on"}, MaxBytes: 1 << 20, Successors: func(s int, add func(int, int, float64, float64)) { add(0, s+1, 1, 0) }}
	if _, _, err := mdp.Explore(t.Context(), endless); !errors.Is(err, model.ErrLimit) {
		t.Errorf("an endless world: %v", err)
	}
}

func TestBuilderRefusals(t *testing.T) {
	for want, add := range map[string]func(*mdp.Builder){
		"outside":             func(b *mdp.Builder) { b.Add(0, 0, 2, 1, 0) },
		"indices":             func(b *mdp.Builder) { b.Add(0, -1, 0, 1, 0) },
		"sums to 0.5":         func(b *mdp.Builder) { b.Add(0, 0, 1, 0.5, 0) },
		"not a finite number": func(b *mdp.Builder) { b.Add(0, 0, 1, math.NaN(), 0) },
		"reward":              func(b *mdp.Builder) { b.Add(0, 0, 1, 1, math.Inf(1)) },
		"start":               func(b *mdp.Builder) { b.Start = []float64{1} },
		"discount":            func(b *mdp.Builder) { b.Discount = 1.1 },
	} {
		b := &mdp.Builder{Terms: mdp.Terms{States: mdp.Numbered(2), Actions: mdp.Numbered(1)}}
		add(b)
		if _, err := b.Build(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTinyRewardsStillDecide(t *testing.T) {
	b := mdp.Builder{Terms: mdp.Terms{States: mdp.Numbered(2), Actions: mdp.Listed("stay", "go"), Discount: 0.9}}
	b.Add(0, 0, 0, 1, 1e-13)
	b.Add(0, 1, 0, 0.5, 0)
	b.Add(0, 1, 1, 0.5, 0)
	b.Add(1, 0, 1, 1, 1e-12)
	m, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	const want = 0.45 * 1e-11 / 0.55
	for _, method := range []mdp.Method{mdp.Auto, mdp.ValueIteration} {
		if s, err := mdp.Solve(t.Context(), m, mdp.Options{Method: method}); err != nil || !s.Converged || math.Abs(s.Value/want-1) > 1e-6 {
			t.Error(method, s, err)
		}
	}
}

// A walk that drifts slowly to its end takes far more steps than it has states.
func TestLongWalksHaveABound(t *testing.T) {
	const n = 10_000
	b := mdp.Builder{Terms: mdp.Terms{States: mdp.Numbered(n + 1), Actions: mdp.Numbered(2), Discount: 1}}
	for s := range n {
		for a, forward := range []float64{0.4, 0.6} {
			b.Add(s, a, s+1, forward, -1-0.1*float64(a))
			b.Add(s, a, max(s-1, 0), 1-forward, -1-0.1*float64(a))
		}
	}
	m, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	s, err := mdp.Solve(t.Context(), m, mdp.Options{})
	if err != nil || s.ErrorBound > 1e-3 {
		t.Fatal(s, err)
	}
	near(t, "the value", s.Value, -1.1*(5*n-10), s.ErrorBound)
}

func TestARefusedStartCanBeReplaced(t *testing.T) {
	b := mdp.Builder{Terms: mdp.Terms{States: mdp.Listed("end", "trap"), Actions: mdp.Numbered(1), Discount: 1, Start: []float64{0.5, 0.5}}}
	b.Add(1, 0, 1, 1, -1)
	m, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := mdp.Solve(t.Context(), m, mdp.Options{}); !strings.Contains(fmt.Sprint(err), "give a start") {
		t.Errorf("got %v", err)
	}
	near(t, "the value of the end", solve(t, m.From(0), mdp.Options{}).Value, 0, 0)
}
