package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/juncture/juncture/internal/chart"
	"github.com/juncture/juncture/internal/enum"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/rl"
)

// Learners lists the ways to learn by acting.
var Learners = enum.Names[int]{Kind: "learner", Names: []string{qLearning, "posterior-sampling"}}

const qLearning = "q-learning"

// A SimulateRequest asks what a policy earns: the one that is given, one that is learnt, or else the one that is planned.
type SimulateRequest struct {
	PlanRequest
	Episodes int    `json:"episodes,omitempty"`
	Steps    int    `json:"steps,omitempty"`
	Learner  string `json:"learner,omitempty"`
	Training int    `json:"training,omitempty"` // episodes of learning
	Given    Runner `json:"-"`
}

// A SimulateResult is the mean return of a policy.
type SimulateResult struct {
	mdp.Estimate
	Start     string `json:"start,omitempty"` // the state, if it is certain
	Objective string `json:"objective"`
	// Planned is the value that planning promises. Beside a learner, it is what there was to be learnt.
	Planned *float64 `json:"planned,omitempty"`
	Learner string   `json:"learner,omitempty"`
	// Returns are those of the episodes of learning, exploration included.
	Returns []float64 `json:"returns,omitempty"`

	Runner `json:"-"`
}

// SettleLearner gives the learner, if there is one, its usual spelling.
func (r *SimulateRequest) SettleLearner() error {
	learner, err := Learners.Parse(r.Learner)
	if err == nil && r.Learner != "" {
		r.Learner = Learners.String(learner)
	}
	return err
}

// Answer finds the policy and runs it.
func (r *SimulateRequest) Answer(ctx context.Context, p Planner, opt PlanOptions) (*SimulateResult, error) {
	if err := r.SettleLearner(); err != nil {
		return nil, err
	}
	result := &SimulateResult{Start: certainStart(p.Terms()), Objective: objective(p.Terms()), Learner: r.Learner, Runner: r.Given}
	if r.Given == nil {
		plan, err := r.PlanRequest.Answer(ctx, p, opt)
		if err != nil {
			return nil, err
		}
		result.Planned, result.Runner = &plan.Value, plan.Runner
	}
	if r.Learner != "" {
		seen, ok := p.(mdpPlanner)
		if !ok {
			return nil, errors.New("a learner must see the state, and this process hides it")
		}
		if err := r.learn(ctx, seen.m, opt, result); err != nil {
			return nil, err
		}
	}
	estimate, err := result.Simulate(ctx, mdp.Trials{Episodes: r.Episodes, Steps: r.Steps, Seed: opt.Seed, Threads: opt.Threads, Progress: opt.Progress})
	if err != nil {
		return nil, err
	}
	result.Estimate = *estimate
	return result, nil
}

func (r *SimulateRequest) learn(ctx context.Context, m *mdp.Model, opt PlanOptions, result *SimulateResult) error {
	env, err := rl.NewSimulator(m)
	if err != nil {
		return err
	}
	var learner rl.Learner
	if r.Learner == qLearning {
		learner = rl.NewQLearning(env, m.Discount, 0)
	} else {
		learner = rl.NewPosteriorSampling(env, m.Discount)
	}
	result.Returns, err = rl.Train(ctx, env, learner, rl.Options{
		Episodes: r.Training, Steps: cmp.Or(r.Steps, m.Patience()), Discount: m.Discount, Seed: opt.Seed, Progress: opt.Progress,
	})
	if err != nil {
		return err
	}
	for i, gain := range result.Returns {
		result.Returns[i] = m.Own(gain)
	}
	policy, err := learner.Policy(ctx)
	if err == nil {
		result.Runner = mdpRunner{m, env.Policy(policy), nil}
	}
	return err
}

// Curve returns the learning curve: the mean return of each run of episodes, within a band of two standard errors.
func (r *SimulateResult) Curve() *chart.Chart {
	const points = 50
	count := len(r.Returns)
	run := (count + points - 1) / points
	learning := chart.Series{Name: "while learning"}
	if run > 1 {
		learning.Name = fmt.Sprintf("while learning (mean of %d, ± 2 s.e.)", run)
	}
	for from := 0; from < count; from += run {
		returns, mean, squares := r.Returns[from:min(from+run, count)], 0.0, 0.0
		n := float64(len(returns))
		for _, x := range returns {
			mean += x / n
		}
		for _, x := range returns {
			squares += (x - mean) * (x - mean)
		}
		half := 2 * math.Sqrt(squares/max(n-1, 1)/n)
		learning.X, learning.Y = append(learning.X, float64(from)+(n+1)/2), append(learning.Y, mean)
		learning.Low, learning.High = append(learning.Low, mean-half), append(learning.High, mean+half)
	}
	level := func(name string, y float64, dashed bool) chart.Series {
		return chart.Series{Name: name, X: []float64{0, float64(count)}, Y: []float64{y, y}, Dashed: dashed}
	}
	c := &chart.Chart{Title: "Learning curve: " + r.Learner, XLabel: "episode", YLabel: "discounted " + r.Objective}
	if c.Series = []chart.Series{learning, level("learnt policy", r.Mean, false)}; r.Planned != nil {
		c.Series = append(c.Series, level("best policy", *r.Planned, true))
	}
	return c
}
