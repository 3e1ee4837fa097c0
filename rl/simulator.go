package rl

import (
	"fmt"
	"math/rand/v2"

	"github.com/juncture/juncture/internal/distribution"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/model"
)

// maxPairs is the most pairs of a state and an action that a [Simulator] may offer.
const maxPairs = 1 << 24

// A Simulator is a model as an [Environment]. With a horizon the best action depends
// on the step, so there is then a state for each of the model's at each step.
type Simulator struct {
	m           *mdp.Model
	start       func(*rand.Rand) int
	step, state int
}

// NewSimulator hides a model behind an environment. Costs become negative rewards.
func NewSimulator(m *mdp.Model) (*Simulator, error) {
	m, err := m.With(0, 0)
	if err != nil {
		return nil, err
	}
	for step, pairs := 0, 0; step < max(m.Horizon, 1); step++ {
		if pairs += len(m.At(step).Action); pairs > maxPairs {
			return nil, fmt.Errorf("%w: a learner can face at most %d pairs of a state and an action, over all steps", model.ErrLimit, maxPairs)
		}
	}
	return &Simulator{m: m, start: distribution.Drawer(m.Start)}, nil
}

// States implements [Environment].
func (e *Simulator) States() int { return e.m.States.Len() * max(e.m.Horizon, 1) }

// Actions implements [Environment].
func (e *Simulator) Actions(state int) int {
	n := e.m.States.Len()
	first := e.m.At(state / n).First
	return int(first[state%n+1] - first[state%n])
}

// Reset implements [Environment].
func (e *Simulator) Reset(rng *rand.Rand) int {
	e.step, e.state = 0, e.start(rng)
	return e.state
}

// Step implements [Environment].
func (e *Simulator) Step(action int, rng *rand.Rand) (next int, reward float64, done bool) {
	m, stage := e.m, e.m.At(e.step)
	choice := int(stage.First[e.state]) + action
	outcome := stage.Outcome(choice, rng)
	e.state, reward = int(stage.Next[outcome]), stage.Pays(choice, outcome)
	if m.Horizon > 0 {
		e.step++
	}
	done = m.Horizon > 0 && e.step == m.Horizon
	if done && m.Final != nil {
		reward += m.Discount * m.Final[e.state]
	}
	return e.step*m.States.Len() + e.state, reward, done || m.Final == nil && !m.Varies() && m.Ended(e.state)
}

// Policy turns a learner's policy into one for the model.
func (e *Simulator) Policy(learnt []int32) *mdp.Policy {
	n, p := e.m.States.Len(), &mdp.Policy{Rules: make([]mdp.Rule, max(e.m.Horizon, 1))}
	for step := range p.Rules {
		stage, actions := e.m.At(step), make([]int32, n)
		for s := range actions {
			actions[s] = stage.Action[stage.First[s]+learnt[step*n+s]]
		}
		p.Rules[step].Actions = actions
	}
	return p
}
