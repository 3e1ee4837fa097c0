package pomdp

import (
	"errors"
	"fmt"
)

// ErrUncovered reports a belief that a policy was not planned for.
var ErrUncovered = errors.New("the policy does not cover this belief: plan again with the same model and start")

// ErrHorizon reports that a policy has no steps left.
var ErrHorizon = errors.New("the policy has reached its horizon")

// An Agent runs a policy: it acts, observes and keeps its belief. It is for one goroutine.
type Agent struct {
	// Belief starts as the model's start. If that is [Belief.Blurred], let it Look before the first action.
	Belief *Belief
	// Steps counts the actions that have been taken.
	Steps int

	policy *Policy
	chooser
}

// NewAgent returns an agent at the start of the model.
func NewAgent(m *Model, p *Policy) (*Agent, error) {
	if err := p.Check(m); err != nil {
		return nil, err
	}
	b, err := m.NewBelief(nil)
	if err != nil {
		return nil, err
	}
	return &Agent{Belief: b, policy: p}, nil
}

// Act returns the action to take now, and the value that the policy promises from here, in the model's terms.
// The promise holds only if the policy was [Policy.PlannedFor] the model.
func (a *Agent) Act() (action int, value float64, err error) {
	if a.policy.Horizon > 0 && a.Steps >= a.policy.Horizon {
		return 0, 0, fmt.Errorf("%w of %d steps", ErrHorizon, a.policy.Horizon)
	}
	best, gain := a.best(a.policy, a.Steps, a.Belief)
	switch {
	case best != nil:
		return best.Action, a.Belief.m.Own(gain), nil
	case a.Belief.Blurred():
		return 0, 0, errors.New("the first action depends on the view, which has not been given")
	}
	return 0, 0, ErrUncovered
}

// Observe records that an action was taken, and what followed. On an error nothing changes.
func (a *Agent) Observe(action int, seen Percept) error {
	if err := a.Belief.Update(action, seen); err != nil {
		return err
	}
	a.Steps++
	return nil
}
