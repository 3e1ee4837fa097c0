package rl

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

type qLearning struct {
	exploration float64

	discount      float64
	first         []int
	q             []float64
	tries, visits []int
}

// NewQLearning returns a learner that finds the value of each action without a model (Watkins, 1989). Exploration is the
// least chance of a random action, and 0 means 0.1. In a state with n visits it is 100 / (100 + n) if that is more.
func NewQLearning(env Environment, discount, exploration float64) Learner {
	first := pairs(env)
	size := first[env.States()]
	return &qLearning{cmp.Or(exploration, 0.1), discount, first, make([]float64, size), make([]int, size), make([]int, env.States())}
}

// valuesOf returns the estimate for each action of a state.
func (l *qLearning) valuesOf(state int) []float64 { return l.q[l.first[state]:l.first[state+1]] }

func (*qLearning) Begin(context.Context, *rand.Rand) error { return nil }

// Act implements [Learner]. Ties are broken by lot.
func (l *qLearning) Act(state int, rng *rand.Rand) int {
	values := l.valuesOf(state)
	if rng.Float64() < max(l.exploration, 100/float64(100+l.visits[state])) {
		return rng.IntN(len(values))
	}
	best, action, ties := slices.Max(values), 0, 0
	for a, value := range values {
		if value == best {
			if ties++; ties == 1 || rng.IntN(ties) == 0 {
				action = a
			}
		}
	}
	return action
}

func (l *qLearning) Learn(t Transition) {
	const decay = 0.6 // of the rate of learning, which converges for any above 0.5 and up to 1
	pair, target := l.first[t.State]+t.Action, t.Reward
	if !t.Done && l.visits[t.Next] > 0 {
		target += l.discount * slices.Max(l.valuesOf(t.Next))
	}
	l.visits[t.State]++
	l.tries[pair]++
	l.q[pair] += (target - l.q[pair]) * math.Pow(float64(l.tries[pair]), -decay)
}

// Policy implements [Learner]. An action that was never tried is chosen only if none was.
func (l *qLearning) Policy(context.Context) ([]int32, error) {
	policy := make([]int32, len(l.visits))
	for s := range policy {
		best := math.Inf(-1)
		for a, value := range l.valuesOf(s) {
			if value > best && l.tries[l.first[s]+a] > 0 {
				policy[s], best = int32(a), value
			}
		}
	}
	return policy, nil
}
