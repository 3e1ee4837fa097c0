package pomdp

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/juncture/juncture/internal/distribution"
	"github.com/juncture/juncture/mdp"
)

// Simulate runs a policy from the start, under the model's discount and horizon. The agent sees only the percepts.
// Each step updates a belief, so the default is only 1,000 episodes.
func Simulate(ctx context.Context, m *Model, p *Policy, opt mdp.Trials) (*mdp.Estimate, error) {
	m, err := m.With(0, 0)
	if err != nil {
		return nil, err
	}
	if p.Horizon > 0 && p.Horizon != m.Horizon {
		return nil, fmt.Errorf("the policy is for a horizon of %d steps, so it needs the same horizon when it is run", p.Horizon)
	}
	first, err := NewAgent(m, p)
	if err = cmp.Or(err, m.check()); err != nil {
		return nil, err
	}
	agents := sync.Pool{New: func() any {
		return &Agent{Belief: &Belief{m: m, place: make([]int32, m.States.Len())}, policy: p}
	}}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	start := distribution.Drawer(m.Start)
	opt.Episodes = cmp.Or(opt.Episodes, 1000)
	estimate, err := m.Estimate(ctx, opt, func(rng *rand.Rand, most int) (gain float64, steps int, ended bool) {
		a := agents.Get().(*Agent)
		defer agents.Put(a)
		a.Steps, a.Belief.held = 0, append(a.Belief.held[:0], first.Belief.held...)
		gain, ended, err := a.play(ctx, start(rng), most, rng)
		if err != nil {
			fail(err)
		}
		return gain, a.Steps, ended
	})
	if cause := context.Cause(ctx); cause != nil {
		return nil, cause
	}
	return estimate, err
}

// play runs one episode from a state that the agent does not know.
func (a *Agent) play(ctx context.Context, state, most int, rng *rand.Rand) (total float64, ended bool, err error) {
	m, weight := a.Belief.m, 1.0
	if err := a.Belief.Look(m.view(state)); err != nil {
		return 0, false, err
	}
	for a.Steps < most && (a.Steps%64 != 63 || ctx.Err() == nil) {
		if m.Final == nil && m.Ended(state) {
			return total, true, nil
		}
		action, _, err := a.Act()
		if err != nil {
			return 0, false, err
		}
		next, seen, gain := m.Step(state, action, rng)
		if err := a.Observe(action, seen); err != nil {
			return 0, false, err
		}
		state, total, weight = next, total+weight*gain, weight*m.Discount
	}
	if m.Final != nil && a.Steps == m.Horizon {
		total += weight * m.Final[state]
	}
	return total, m.Final == nil && m.Ended(state), nil
}

// Step draws what follows an action in a state. A cost is returned as a negative gain.
func (m *Model) Step(state, action int, rng *rand.Rand) (next int, seen Percept, gain float64) {
	choice := state*m.Actions.Len() + action
	outcome := int32(m.Outcome(choice, rng))
	next = int(m.Next[outcome])
	observations, chances := m.Sights(action, next)
	i := distribution.Draw(chances, rng)
	if gain = m.Pays(choice, int(outcome)); m.SeenPaid[outcome] != nil {
		gain = m.SeenPaid[outcome][i]
	}
	return next, Percept{int(observations[i]), m.view(next)}, gain
}
