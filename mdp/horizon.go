package mdp

import (
	"fmt"
	"slices"

	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/mdp/internal/bellman"
	"github.com/juncture/juncture/model"
)

// fits refuses a horizon that needs too much memory, at some bytes for each step.
func (m *Model) fits(perStep int, maxBytes int64) error {
	const ruleBytes = 72
	limit := float64(memlimit.Bytes(maxBytes))
	if need := float64(m.Horizon) * (float64(perStep) + ruleBytes); need > limit {
		return fmt.Errorf("%w: a policy for %d steps needs %s of memory, and the limit is %s",
			model.ErrLimit, m.Horizon, memlimit.Format(need), memlimit.Format(limit))
	}
	return nil
}

// induce solves a model with a horizon by backward induction.
func (m *Model) induce(run *bellman.Run, maxBytes int64) (*Solution, error) {
	if err := m.fits(4*m.States.Len(), maxBytes); err != nil {
		return nil, err
	}
	return m.backwards(run, func(stage *Model) (*bellman.Problem, error) { return stage.problem(m.Discount), nil },
		func(stage *Model, _ *bellman.Problem, _ []float64, choices []int32) Rule { return stage.rule(choices) })
}

// backwards passes values from the horizon to step 0. Each stage gives a problem, and each step a rule, from the values after it.
func (m *Model) backwards(run *bellman.Run, pose func(stage *Model) (*bellman.Problem, error),
	decide func(stage *Model, p *bellman.Problem, later []float64, choices []int32) Rule,
) (s *Solution, err error) {
	n := m.States.Len()
	s = &Solution{Values: make([]float64, n), Policy: &Policy{Rules: make([]Rule, m.Horizon)}}
	copy(s.Values, m.Final)
	var stage *Model
	var p *bellman.Problem
	earlier, choices, rounding := make([]float64, n), make([]int32, n), 0.0
	for step := m.Horizon - 1; step >= 0; step-- {
		if m.At(step) != stage {
			stage = m.At(step)
			if p, err = pose(stage); err != nil {
				return nil, err
			}
			rounding = p.Rounding()
		}
		s.ErrorBound = m.Discount*s.ErrorBound + 2*p.Step(earlier, s.Values, choices, rounding, run.Threads)
		rule := decide(stage, p, s.Values, choices)
		// Far from the horizon a policy seldom changes, so steps share their actions.
		if next := s.Policy.At(step + 1).Actions; slices.Equal(rule.Actions, next) {
			rule.Actions = next
		} else {
			choices = make([]int32, n)
		}
		s.Policy.Rules[step] = rule
		s.Values, earlier = earlier, s.Values
		if run.Count(m.Horizon); run.Context.Err() != nil {
			return nil, run.Context.Err()
		} else if step > 0 && run.Over() {
			return nil, fmt.Errorf("%w: the time ran out with %d of %d steps still to plan", model.ErrLimit, step, m.Horizon)
		}
	}
	return s, nil
}
