package mdp_test

import (
	"math"
	"testing"

	"github.com/juncture/juncture/mdp"
)

func simulate(t *testing.T, m *mdp.Model, p *mdp.Policy, opt mdp.Trials) *mdp.Estimate {
	t.Helper()
	e, err := mdp.Simulate(t.Context(), m, p, opt)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// earns checks a solution's value against a run of its policy.
func earns(t *testing.T, m *mdp.Model, s *mdp.Solution) {
	t.Helper()
	e := simulate(t, m, s.Policy, mdp.Trials{Episodes: 2000})
	near(t, "the mean return", e.Mean, s.Value, 4.5*e.StandardError+1e-6)
}

func TestPoliciesEarnTheirValues(t *testing.T) {
	for seed := range 40 {
		m, _, _ := varying(seed)
		earns(t, m, solve(t, m, mdp.Options{}))
	}
}

func TestIntervalsCoverTheValue(t *testing.T) {
	m := example(t, "maintenance.yaml", 0.8)
	s, covered := solve(t, m, mdp.Options{}), 0
	for seed := range uint64(400) {
		if e := simulate(t, m, s.Policy, mdp.Trials{Episodes: 50, Seed: seed}); e.Low <= s.Value && s.Value <= e.High {
			covered++
		}
	}
	near(t, "the share covered", float64(covered)/400, 0.95, 0.035)
	if *simulate(t, m, s.Policy, mdp.Trials{Threads: 1}) != *simulate(t, m, s.Policy, mdp.Trials{Threads: 3}) {
		t.Error("the threads change the result")
	}
	if e := simulate(t, m, s.Policy, mdp.Trials{Episodes: 10, Steps: 1}); e.Mean != 100 || e.Unfinished != 10 {
		t.Errorf("one step gives %+v", e)
	}
}

func TestOutcomesOfAWideChoice(t *testing.T) {
	const n, draws = 100, 200_000
	b := mdp.Builder{Terms: mdp.Terms{States: mdp.Numbered(n), Actions: mdp.Numbered(1)}}
	for s := range 2 * n {
		b.Add(s/n, 0, s%n, float64(s%n+1)/(n*(n+1)/2), 0)
	}
	m, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	counts, rng := make([]float64, n), seeded(1)
	for range draws {
		counts[m.Next[m.Outcome(1, rng)]]++
	}
	for s, count := range counts {
		want := draws * float64(s+1) / (n * (n + 1) / 2)
		near(t, "a count", count, want, 5*math.Sqrt(want))
	}
}
