package api

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/pomdp"
)

// A POMDPPlan is the part of a [PlanResult] for a process whose state is hidden.
type POMDPPlan struct {
	// Lower and Upper bound the best value. The policy is sure of the result's Value, which is one of them.
	Lower float64 `json:"lower"`
	Upper float64 `json:"upper"`
	// Action is the first to take. If that depends on the first view, Actions gives it by view instead.
	Action  string            `json:"action,omitempty"`
	Actions map[string]string `json:"actions,omitempty"`
	Vectors int               `json:"vectors"`
	Limit   string            `json:"limit,omitempty"` // what ended the search, unless it converged
}

type pomdpPlanner struct{ m *pomdp.Model }

// hide returns the planner for a POMDP whose hidden process has been given other terms.
func hide(m *pomdp.Model, hidden *mdp.Model) Planner {
	other := *m
	other.Model = hidden
	return pomdpPlanner{&other}
}

func (p pomdpPlanner) Terms() *mdp.Terms { return &p.m.Terms }

func (p pomdpPlanner) Check(r *PlanRequest, policyPath string) error {
	if _, err := pomdp.ParseMethod(r.Method); err != nil || policyPath == "" {
		return err
	}
	_, err := format.POMDPPolicyWriter(policyPath)
	return err
}

func (p pomdpPlanner) Plan(ctx context.Context, r *PlanRequest, opt PlanOptions) (*PlanResult, error) {
	method, err := pomdp.ParseMethod(r.Method)
	if err != nil {
		return nil, err
	}
	s, err := pomdp.Solve(ctx, p.m, pomdp.Options{
		Method: method, Epsilon: r.Epsilon, Time: opt.Time, Threads: opt.Threads, MaxBytes: opt.MaxBytes, Seed: opt.Seed, Progress: opt.Progress,
	})
	if err != nil {
		return nil, err
	}
	plan := &POMDPPlan{Lower: s.Lower, Upper: s.Upper, Vectors: s.Policy.Len(), Limit: s.Limit}
	actions, err := s.Policy.FirstActions(p.m)
	if err != nil {
		return nil, err
	}
	same := true
	for _, action := range actions {
		plan.Action = cmp.Or(plan.Action, p.m.Actions.Name(action))
		same = same && plan.Action == p.m.Actions.Name(action)
	}
	if !same {
		plan.Action, plan.Actions = "", map[string]string{}
		for view, action := range actions {
			plan.Actions[p.m.Views.Name(view)] = p.m.Actions.Name(action)
		}
	}
	return &PlanResult{Value: s.Value, Method: s.Method.String(), Converged: s.Converged, POMDPPlan: plan, Runner: pomdpRunner{p.m, s.Policy}}, nil
}

func (p pomdpPlanner) ReadPolicy(_ context.Context, source io.Reader, file string) (Runner, error) {
	policy, err := format.ReadPOMDPPolicy(source, file, p.m)
	return pomdpRunner{p.m, policy}, err
}

type pomdpRunner struct {
	m      *pomdp.Model
	policy *pomdp.Policy
}

func (r pomdpRunner) WritePolicy(w io.Writer, path string) error {
	write, err := format.POMDPPolicyWriter(path)
	if err != nil {
		return err
	}
	return write(w, r.m, r.policy)
}

func (r pomdpRunner) Simulate(ctx context.Context, trials mdp.Trials) (*mdp.Estimate, error) {
	return pomdp.Simulate(ctx, r.m, r.policy, trials)
}

// ErrNotHidden reports that observations were offered to a process that has none.
var ErrNotHidden = errors.New("only a POMDP has observations")

// Hidden reports whether a planner's process hides its state.
func Hidden(p Planner) bool {
	_, hidden := p.(pomdpPlanner)
	return hidden
}
