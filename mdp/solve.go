package mdp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/juncture/juncture/mdp/internal/bellman"
)

// DefaultEpsilon is the error bound that [Solve] aims at unless told otherwise.
// If every reward is below 1 in size, it is multiplied by the largest, lest any policy should do.
const DefaultEpsilon = 1e-7

// Options tunes [Solve]. Options{} is ready to use.
type Options struct {
	Method   Method
	Epsilon  float64       // the error bound to reach; 0 means [DefaultEpsilon]
	Time     time.Duration // stop iterating after this long, with a wider bound; 0 means no limit
	Threads  int           // 0 means all cores; the result does not depend on it
	MaxBytes int64         // refuse a horizon whose policy needs more; 0 means half of the machine's memory
	Progress func(done, total float64)

	// Deterministic makes [EM] search among policies that do not draw their action by lot.
	Deterministic bool
	// Stationary makes [EM] keep to one rule at all steps up to a horizon.
	Stationary bool
}

// A Solution is a policy with its values, which are costs if the model's numbers are.
type Solution struct {
	Value float64 // expected at the start
	// Values are those of each state, at step 0. With discount 1, one that the policy keeps away from may have no finite
	// value. It is then infinite if every policy risks an endless loss, and otherwise NaN, and its action is arbitrary.
	Values []float64
	Policy *Policy
	// ErrorBound is how far, at most, both Values and the policy's true values are from the best, rounding included.
	ErrorBound float64
	Converged  bool // ErrorBound is within epsilon
	Iterations int
	// Trace holds the value at the start before and after each iteration of [EM].
	Trace []float64
}

// Solve finds the policy with the highest expected sum of discounted rewards, or the lowest of costs.
// With discount 1 and no horizon, a start that has no finite value gives an [*UnboundedError].
func Solve(ctx context.Context, m *Model, opt Options) (*Solution, error) {
	m, err := m.With(0, 0)
	if err = cmp.Or(err, opt.check()); err != nil {
		return nil, err
	}
	if opt.Epsilon == 0 {
		opt.Epsilon = DefaultEpsilon
		if size := m.largestReward(); size > 1e-200 && size < 1 && opt.Method != KL { // whose costs of control do not shrink
			opt.Epsilon *= size
		}
	}
	run := &bellman.Run{Context: ctx, Threads: opt.Threads, Progress: opt.Progress, Start: m.Start}
	if opt.Time > 0 {
		run.Deadline = time.Now().Add(opt.Time)
	}
	var s *Solution
	switch {
	case opt.Method == EM:
		s, err = m.inferPolicy(run, opt)
	case opt.Method == KL:
		s, err = m.control(run, opt)
	case m.Horizon > 0:
		s, err = m.induce(run, opt.MaxBytes)
	default:
		run.Method = bellman.Method(opt.Method)
		s, err = m.iterate(run, opt.Epsilon)
	}
	if err != nil {
		return nil, m.explain(err, run)
	}
	for i, gain := range s.Values {
		s.Values[i] = m.Own(gain)
	}
	s.Value, s.Converged, s.Iterations = m.atStart(s.Values), s.ErrorBound <= opt.Epsilon, run.Iterations
	return s, nil
}

// largestReward returns the greatest size of an expected reward, at any step.
func (m *Model) largestReward() (size float64) {
	for _, rewards := range [][]float64{m.Reward, m.Final} {
		for _, reward := range rewards {
			size = max(size, math.Abs(reward))
		}
	}
	for _, c := range m.changes {
		size = max(size, c.to.largestReward())
	}
	return size
}

func (opt Options) check() error {
	switch {
	case opt.Method < Auto || opt.Method > KL:
		return fmt.Errorf("unknown method %d", int(opt.Method))
	case !(opt.Epsilon >= 0) || math.IsInf(opt.Epsilon, 0) || opt.Threads < 0:
		return errors.New("epsilon must be a positive number, and threads must not be negative")
	case (opt.Deterministic || opt.Stationary) && opt.Method != EM:
		return errors.New("only the method em can be told to be deterministic or stationary")
	}
	return nil
}

func (m *Model) atStart(values []float64) (sum float64) {
	for s, p := range m.Start {
		if p > 0 {
			sum += p * values[s]
		}
	}
	return sum
}

func (m *Model) problem(discount float64) *bellman.Problem {
	return &bellman.Problem{First: m.First, Row: m.Row, Next: m.Next, Probability: m.Probability, Reward: m.Reward, Discount: discount}
}

// iterate solves a model without a horizon.
func (m *Model) iterate(run *bellman.Run, epsilon float64) (*Solution, error) {
	r, err := m.problem(m.Discount).Solve(run, epsilon)
	if err != nil {
		return nil, err
	}
	m.clearEnds(r.Values)
	return &Solution{Values: r.Values, Policy: &Policy{Rules: []Rule{m.rule(r.Policy)}}, ErrorBound: r.Bound}, nil
}

// clearEnds gives exactly 0 to the states in which the process has ended.
func (m *Model) clearEnds(values []float64) {
	for s, value := range values {
		if value != 0 && m.Ended(s) {
			values[s] = 0
		}
	}
}
