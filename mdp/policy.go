package mdp

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/juncture/juncture/internal/distribution"
)

// A Policy says what to do in each state.
type Policy struct {
	// Rules has a rule for each step up to the horizon, or one for all steps.
	Rules []Rule
}

// A Rule is a policy for one step.
type Rule struct {
	// Actions holds each state's action, or its likeliest if there are Shares.
	Actions []int32
	// Shares, if the rule draws by lot, holds the probability of each choice of the model at that step.
	Shares []float64
	// Transitions, in [KL] control, holds the probability of each outcome of the model at that step, given its state.
	// Only the move is then chosen, and the divergence is part of its cost.
	Transitions []float64
}

// At returns the rule for a step, counted from 0.
func (p *Policy) At(step int) *Rule { return &p.Rules[min(step, len(p.Rules)-1)] }

// Act returns the action for a state at a step. Only a rule that draws by lot uses rng.
func (p *Policy) Act(m *Model, step, state int, rng *rand.Rand) int {
	r := p.At(step)
	if r.Shares == nil {
		return int(r.Actions[state])
	}
	m = m.At(step)
	from, to := m.First[state], m.First[state+1]
	return int(m.Action[int(from)+distribution.Draw(r.Shares[from:to], rng)])
}

// Check returns an error unless the policy fits the model.
func (p *Policy) Check(m *Model) error {
	switch {
	case len(p.Rules) == 0:
		return errors.New("the policy has no rules")
	case len(p.Rules) > 1 && len(p.Rules) != m.Horizon:
		return fmt.Errorf("the policy is for a horizon of %d steps, which is not the model's", len(p.Rules))
	}
	for step := range p.Rules {
		if err := p.Rules[step].check(m.At(step)); err != nil {
			return err
		}
	}
	for _, c := range m.changes {
		if len(p.Rules) > 1 || c.step >= m.Horizon {
			break
		}
		if r := p.Rules[0]; r.Shares != nil && !sameChoices(m, c.to) || r.Transitions != nil {
			return errors.New("the policy draws by one rule, but the model's choices change over time")
		}
		if err := p.Rules[0].check(c.to); err != nil {
			return fmt.Errorf("from step %d, %w", c.step, err)
		}
	}
	return nil
}

func (r *Rule) check(m *Model) error {
	if len(r.Actions) != m.States.Len() || r.Shares != nil && len(r.Shares) != len(m.Action) || r.Transitions != nil && len(r.Transitions) != len(m.Next) {
		return errors.New("the policy is for a model of another size")
	}
	for s, a := range r.Actions {
		if m.Choice(s, int(a)) < 0 {
			return fmt.Errorf("the policy takes an action that state %q does not allow", m.States.Name(s))
		}
	}
	return nil
}

// rule turns a choice for each state into its action, in place.
func (m *Model) rule(choices []int32) Rule {
	for s, c := range choices {
		choices[s] = m.Action[c]
	}
	return Rule{Actions: choices}
}

// Lottery returns the rule that takes each choice with the given probability.
func (m *Model) Lottery(shares []float64) Rule {
	r := Rule{Actions: make([]int32, m.States.Len())}
	for s := range r.Actions {
		r.Actions[s] = m.Action[m.likeliest(shares, s)]
	}
	if slices.ContainsFunc(shares, func(share float64) bool { return share != 0 && share != 1 }) {
		r.Shares = shares
	}
	return r
}

// likeliest returns the first of a state's choices with the highest weight.
func (m *Model) likeliest(weights []float64, s int) int32 {
	best := m.First[s]
	for c := best + 1; c < m.First[s+1]; c++ {
		if weights[c] > weights[best] {
			best = c
		}
	}
	return best
}

func sameChoices(a, b *Model) bool {
	return slices.Equal(a.First, b.First) && slices.Equal(a.Action, b.Action)
}
