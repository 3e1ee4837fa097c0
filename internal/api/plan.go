package api

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/mdp"
)

// A PlanRequest asks for the best policy of a decision process. Zeros keep the model's own settings.
type PlanRequest struct {
	Discount float64 `json:"discount,omitempty"`
	Horizon  int     `json:"horizon,omitempty"`
	Start    string  `json:"start,omitempty"` // a state
	Epsilon  float64 `json:"epsilon,omitempty"`
	Method   string  `json:"method,omitempty"`
	// Deterministic and Stationary restrict the policies of the method em.
	Deterministic bool `json:"deterministic,omitempty"`
	Stationary    bool `json:"stationary,omitempty"`
}

// PlanOptions are the resources that planning and simulation may use.
type PlanOptions struct {
	Threads  int
	MaxBytes int64
	Seed     uint64
	Time     time.Duration
	Progress func(done, total float64)
}

// A PlanResult holds what all kinds of process share, and the part for its own kind.
type PlanResult struct {
	Value        float64 `json:"value"`           // at the start
	Start        string  `json:"start,omitempty"` // the state, if it is certain
	Objective    string  `json:"objective"`       // reward or cost
	Discount     float64 `json:"discount"`
	Horizon      int     `json:"horizon,omitempty"`
	Method       string  `json:"method"`
	Converged    bool    `json:"converged"`
	SolveSeconds float64 `json:"solve_seconds"`
	*MDPPlan
	*POMDPPlan

	Runner `json:"-"`
}

// A Runner is a policy together with its process.
type Runner interface {
	// WritePolicy writes the policy in the format that a path stands for.
	WritePolicy(w io.Writer, path string) error
	Simulate(ctx context.Context, trials mdp.Trials) (*mdp.Estimate, error)
}

// A Planner does for one kind of process what plan and simulate need.
type Planner interface {
	Terms() *mdp.Terms
	// Check refuses a method, or a path for the policy, that does not suit the kind. An empty path is none.
	Check(r *PlanRequest, policyPath string) error
	// Plan fills in all but the fields that the terms and the clock give.
	Plan(ctx context.Context, r *PlanRequest, opt PlanOptions) (*PlanResult, error)
	ReadPolicy(ctx context.Context, source io.Reader, file string) (Runner, error)
}

// Planner returns the planner for a process, under the request's discount, horizon and start.
func (r *PlanRequest) Planner(p *format.Document) (Planner, error) {
	m, err := p.AsProcess()
	if err == nil {
		m, err = m.With(r.Discount, r.Horizon)
	}
	if err != nil {
		return nil, err
	}
	if r.Start != "" {
		s, err := m.States.Find("state", r.Start)
		if err != nil {
			return nil, err
		}
		m = m.From(s)
	}
	if p.POMDP != nil {
		return hide(p.POMDP, m), nil
	}
	return mdpPlanner{m}, nil
}

// Answer solves the process.
func (r *PlanRequest) Answer(ctx context.Context, p Planner, opt PlanOptions) (*PlanResult, error) {
	started := time.Now()
	result, err := p.Plan(ctx, r, opt)
	if err != nil {
		return nil, err
	}
	terms := p.Terms()
	result.Objective, result.Discount, result.Horizon = objective(terms), terms.Discount, terms.Horizon
	result.Start, result.SolveSeconds = certainStart(terms), time.Since(started).Seconds()
	return result, nil
}

func certainStart(terms *mdp.Terms) string {
	if s := slices.Index(terms.Start, 1); s >= 0 {
		return terms.States.Name(s)
	}
	return ""
}

func objective(terms *mdp.Terms) string {
	if terms.Costs {
		return "cost"
	}
	return "reward"
}
