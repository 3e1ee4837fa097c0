package mdp

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/juncture/juncture/internal/distribution"
)

// Outcome draws one of a choice's outcomes. If there is just one, rng may be nil.
func (m *Model) Outcome(choice int, rng *rand.Rand) int {
	const few = 32
	from, to := int(m.Row[choice]), int(m.Row[choice+1])
	if to-from > few {
		return from + distribution.Search(m.totals()[from:to], rng)
	}
	return from + distribution.Draw(m.Probability[from:to], rng)
}

// runningTotals adds up the probabilities within each choice.
func (m *Model) runningTotals() []float64 {
	totals := slices.Clone(m.Probability)
	for c := range m.Reward {
		for o := m.Row[c] + 1; o < m.Row[c+1]; o++ {
			totals[o] += totals[o-1]
		}
	}
	return totals
}

// Simulate runs a policy from the start.
func Simulate(ctx context.Context, m *Model, policy *Policy, opt Trials) (*Estimate, error) {
	m, err := m.With(0, 0)
	if err != nil {
		return nil, err
	}
	if err := policy.Check(m); err != nil {
		return nil, err
	}
	start, steady := distribution.Drawer(m.Start), len(policy.Rules) == 1 && !m.Varies() && m.Final == nil
	return m.Estimate(ctx, opt, func(rng *rand.Rand, most int) (total float64, step int, ended bool) {
		s, weight := start(rng), 1.0
		for ; step < most && (step%4096 != 4095 || ctx.Err() == nil); step++ {
			next, gain, idle := m.At(step).follow(policy.At(step), s, rng)
			if idle && steady {
				return total, step, true
			}
			s, total, weight = next, total+weight*gain, weight*m.Discount
		}
		if m.Final != nil && step == m.Horizon {
			total += weight * m.Final[s]
		}
		return total, step, steady && m.Ended(s)
	})
}

// follow takes one step by a rule. It is idle if the rule is sure to stay, for nothing.
func (m *Model) follow(r *Rule, s int, rng *rand.Rand) (next int, gain float64, idle bool) {
	from, to := int(m.First[s]), int(m.First[s+1])
	switch {
	case m.Ended(s):
		return s, 0, true
	case r.Transitions != nil:
		o := int(m.Row[from]) + distribution.Draw(r.Transitions[m.Row[from]:m.Row[to]], rng)
		choice, passive := min(from+o-int(m.Row[from]), to-1), m.Probability[o]/float64(to-from)
		return int(m.Next[o]), m.Pays(choice, o) - math.Log(r.Transitions[o]/passive), false
	}
	choice := m.Choice(s, int(r.Actions[s]))
	if r.Shares != nil {
		choice = from + distribution.Draw(r.Shares[from:to], rng)
	}
	o := m.Outcome(choice, rng)
	next, gain = int(m.Next[o]), m.Pays(choice, o)
	return next, gain, r.Shares == nil && next == s && gain == 0 && m.Row[choice+1]-m.Row[choice] == 1
}
