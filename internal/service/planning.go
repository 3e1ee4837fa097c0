package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/mdp"
)

// A Search bounds the time of planning.
type Search struct {
	// Seconds is how long to plan before the best policy so far is returned. Zero lets planning end by itself.
	Seconds float64 `json:"seconds,omitempty"`
}

// A PlanRequest asks for the best policy.
type PlanRequest struct {
	api.PlanRequest
	Search
	Brief bool `json:"brief,omitempty"` // leave out all that has an entry for each state
}

func plan(ctx context.Context, c *Call, r *PlanRequest) (*api.PlanResult, error) {
	planner, opt, err := c.planner(ctx, &r.PlanRequest, r.Search, "planning")
	if err != nil {
		return nil, err
	}
	result, err := r.Answer(ctx, planner, opt)
	if err == nil && r.Brief && result.MDPPlan != nil {
		result.Brief()
	}
	return result, err
}

// A SimulateRequest asks what a policy earns.
type SimulateRequest struct {
	api.SimulateRequest
	Search
}

func simulate(ctx context.Context, c *Call, r *SimulateRequest) (*api.SimulateResult, error) {
	if min(r.Episodes, r.Steps, r.Training) < 0 {
		return nil, errors.New("episodes, steps and training must not be negative")
	}
	const perEpisode, most = 48, 1 << 40 // its return is kept, and may be written out
	if err := c.claim.Take(ctx, perEpisode*(min(int64(r.Episodes), most)+min(int64(r.Training), most))); err != nil {
		return nil, err
	}
	planner, opt, err := c.planner(ctx, &r.PlanRequest, r.Search, "simulating")
	if err != nil {
		return nil, err
	}
	return r.Answer(ctx, planner, opt)
}

func (c *Call) planner(ctx context.Context, r *api.PlanRequest, search Search, stage string) (_ api.Planner, opt api.PlanOptions, err error) {
	e, err := c.model(ctx)
	switch {
	case err != nil:
		return nil, opt, err
	case e.MDP == nil:
		return nil, opt, c.wrongKind()
	case search.Seconds < 0 || search.Seconds > 1e9:
		return nil, opt, errors.New("the time limit must be from 0 to 1e9 seconds")
	}
	s := c.service
	opt = api.PlanOptions{
		Threads: s.opt.Threads, MaxBytes: s.shares.job, Seed: s.opt.Seed, Time: time.Duration(search.Seconds * float64(time.Second)),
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
