package service

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/mdp"
)

// A Search says how a search for the best policy runs.
type Search struct {
	Seeding
	// Seconds is how long to search before the best policy so far is returned. Zero lets the search end by itself.
	Seconds float64 `json:"seconds,omitempty"`
}

func (s Search) limit() (time.Duration, error) {
	if s.Seconds < 0 || s.Seconds > 1e9 {
		return 0, errors.New("the time limit must be from 0 to 1e9 seconds")
	}
	return time.Duration(s.Seconds * float64(time.Second)), nil
}

// A PlanRequest asks for the best policy.
type PlanRequest struct {
	api.PlanRequest
	Search
	Brief bool `json:"brief,omitempty"` // leave out all that has an entry for each state
	// WithPolicy asks for the policy in the form that simulate takes.
	WithPolicy bool `json:"with_policy,omitempty"`
}

// A PlanResult is the best policy.
type PlanResult struct {
	*api.PlanResult
	PolicyFile json.RawMessage `json:"policy_file,omitempty"` // what plan -o writes to a .json file
}

// policyFile is the name that a policy has in errors, and gives its format.
const policyFile = "policy.json"

func plan(ctx context.Context, c *Call, r *PlanRequest) (*PlanResult, error) {
	planner, opt, err := c.planner(ctx, &r.PlanRequest, r.Search, "planning")
	if err != nil {
		return nil, err
	}
	result, err := r.Answer(ctx, planner, opt)
	if err != nil {
		return nil, err
	}
	policy := c.newBuffer(ctx)
	if r.WithPolicy {
		err = result.WritePolicy(policy, policyFile)
	}
	if r.Brief && result.MDPPlan != nil {
		result.Brief()
	}
	return &PlanResult{result, policy.data}, err
}

// A SimulateRequest asks what a policy earns.
type SimulateRequest struct {
	api.SimulateRequest
	Search
	// Policy is the PolicyFile of a [PlanResult]. Without it, one is planned or learnt.
	Policy json.RawMessage `json:"policy,omitempty"`
	// Observations, even if there are none yet, ask for [Turns] in place of episodes.
	Observations []string `json:"observations,omitzero"`
}

// Turns has what a POMDP's policy does at the start, and after each observation.
type Turns struct {
	Turns []*api.Turn `json:"turns"`
}

func simulate(ctx context.Context, c *Call, r *SimulateRequest) (any, error) {
	if min(r.Episodes, r.Steps, r.Training) < 0 {
		return nil, errors.New("episodes, steps and training must not be negative")
	}
	if r.Policy != nil && r.Learner+r.Method != "" {
		return nil, errors.New("a policy that is given takes no learner and no method")
	}
	if r.Observations != nil && (r.Learner != "" || r.Episodes+r.Steps > 0) {
		return nil, errors.New("observations take no learner, episodes or steps")
	}
	const perEpisode, most = 48, 1 << 40 // its return is kept, and may be written out
	if err := c.claim.Take(ctx, perEpisode*(min(int64(r.Episodes), most)+min(int64(r.Training), most))); err != nil {
		return nil, err
	}
	planner, opt, err := c.planner(ctx, &r.PlanRequest, r.Search, "simulating")
	if err == nil && r.Policy != nil {
		r.Given, err = planner.ReadPolicy(ctx, bytes.NewReader(r.Policy), policyFile)
	}
	switch {
	case err != nil:
		return nil, err
	case r.Observations == nil:
		return r.Answer(ctx, planner, opt)
	case !api.Hidden(planner):
		return nil, api.ErrNotHidden
	case r.Given == nil:
		planned, err := r.PlanRequest.Answer(ctx, planner, opt)
		if err != nil {
			return nil, err
		}
		r.Given = planned.Runner
	}
	return c.follow(ctx, r.Given, r.Observations)
}

func (c *Call) follow(ctx context.Context, policy api.Runner, observations []string) (*Turns, error) {
	const perState = 64
	follower, err := api.Follow(policy)
	if err != nil {
		return nil, err
	}
	result := &Turns{Turns: []*api.Turn{}}
	for i := 0; ; i++ {
		if !follower.NeedsView() {
			turn, err := follower.Turn()
			if err == nil {
				err = cmp.Or(ctx.Err(), c.claim.Take(ctx, perState*int64(4+turn.Belief.Len())))
			}
			if err != nil {
				return nil, err
			}
			result.Turns = append(result.Turns, turn)
		}
		if i == len(observations) {
			return result, nil
		}
		if err := follower.See(strings.TrimSpace(observations[i])); err != nil {
			return nil, fmt.Errorf("observation %d, counted from 0: %w", i, err)
		}
	}
}

func (c *Call) planner(ctx context.Context, r *api.PlanRequest, search Search, stage string) (_ api.Planner, opt api.PlanOptions, err error) {
	e, errModel := c.model(ctx)
	limit, errLimit := search.limit()
	switch err = cmp.Or(errModel, errLimit); {
	case err != nil:
		return nil, opt, err
	case e.MDP == nil:
		return nil, opt, c.wrongKind()
	}
	s := c.service
	opt = api.PlanOptions{
		Threads: s.opt.Threads, MaxBytes: s.shares.job, Seed: c.seed(search.Seed), Time: limit,
		Progress: func(done, total float64) { c.report(stage, done, total) },
	}
	planner, err := r.Planner(&e.Document)
	if errors.Is(err, mdp.ErrNoDiscount) {
		err = fmt.Errorf(`%w: give "discount" or "horizon"`, err)
	}
	if err == nil {
		err = planner.Check(r, "")
	}
	if err == nil {
		err = c.claim.Reserve(ctx, opt.MaxBytes)
	}
	return planner, opt, err
}
