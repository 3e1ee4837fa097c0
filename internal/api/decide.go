package api

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/decision"
	"github.com/juncture/juncture/model"
)

// A DecideRequest asks what to do in an influence diagram, and what that is worth.
type DecideRequest struct {
	Evidence
	LimitedMemory *bool          `json:"limited_memory,omitempty"` // by default, as the diagram declares
	Order         []string       `json:"order,omitempty"`
	Utility       decision.Curve `json:"utility,omitzero"`     // as [decision.ParseCurve] reads it
	Strategy      *Strategy      `json:"strategy,omitempty"`   // to evaluate, in place of finding the best
	MaxListed     int            `json:"max_listed,omitempty"` // a longer policy is summarised; 0 means [DefaultMaxListed]

	RiskProfile bool     `json:"risk_profile,omitempty"`
	Marginals   bool     `json:"marginals,omitempty"`
	Targets     []string `json:"targets,omitempty"` // the only marginals to give

	// Information asks for the value of observing each variable before each decision.
	// Any of the other three asks for it too, and narrows it.
	Information bool                   `json:"information,omitempty"`
	Observe     []string               `json:"observe,omitempty"`
	Tests       map[string][][]float64 `json:"tests,omitempty"` // for each state, the probability of each reading
	Before      []string               `json:"before,omitempty"`
}

// DefaultMaxListed is the length of the longest policy that a result holds whole, unless the request says otherwise.
const DefaultMaxListed = 256

// A DecideResult holds a strategy and what was asked about it.
type DecideResult struct {
	ExpectedUtility     float64  `json:"expected_utility"`
	CertaintyEquivalent *float64 `json:"certainty_equivalent,omitempty"` // under a utility of money
	Memory              string   `json:"memory"`
	// Exact is false for a local optimum, and no strategy then passes the Upper, if there is one.
	Exact    bool     `json:"exact"`
	Upper    *float64 `json:"upper,omitempty"`
	Supplied bool     `json:"supplied,omitempty"` // the strategy is the request's
	// Next holds the choices that can be made now, with nothing more to observe.
	Next         juncture.Assignment `json:"next,omitempty"`
	Policies     []Policy            `json:"policies"`
	RiskProfile  []decision.Outcome  `json:"risk_profile,omitempty"`
	Marginals    juncture.Marginals  `json:"marginals,omitempty"`
	Information  []Information       `json:"information,omitzero"`
	SolveSeconds float64             `json:"solve_seconds"`

	strategy decision.Strategy
}

// Information is the value of one observation.
type Information struct {
	Variable string  `json:"variable"`
	Before   string  `json:"before"`
	Perfect  bool    `json:"perfect"`
	Value    float64 `json:"value"`
	Exact    bool    `json:"exact"`
}

// Forgets reports whether n, which is nil for a decision tree, is to be solved with limited memory.
func (r *DecideRequest) Forgets(n *model.Network) bool {
	if r.LimitedMemory != nil {
		return *r.LimitedMemory
	}
	return n != nil && n.LimitedMemory
}

// Answer solves the diagram, within the limits that the options set. A diagram is not
// compiled ahead of its case, so this takes the network where other requests take a model.
func (r *DecideRequest) Answer(ctx context.Context, n *model.Network, opt decision.Options) (*DecideResult, error) {
	started := time.Now()
	opt.LimitedMemory, opt.Order, opt.Curve = r.Forgets(n), r.Order, r.Utility
	opt.NoForgetting = !opt.LimitedMemory
	problem, err := decision.New(ctx, n, r.Observed(), opt)
	if err != nil {
		return nil, err
	}
	observations, err := r.observations(n, problem)
	if err != nil {
		return nil, err
	}
	targets, err := r.targets(n)
	if err != nil {
		return nil, err
	}
	solution, err := r.solve(ctx, n, problem)
	if err != nil {
		return nil, err
	}
	result := r.describe(n, problem, solution)
	if r.RiskProfile {
		if result.RiskProfile, err = problem.RiskProfile(ctx, solution.Policies); err != nil {
			return nil, err
		}
	}
	if len(targets) > 0 {
		marginals, err := problem.Marginals(ctx, solution.Policies)
		if err != nil {
			return nil, err
		}
		for _, v := range targets {
			result.Marginals = append(result.Marginals, juncture.Marginal{Variable: n.Variables[v].Name, States: n.Variables[v].States, Probabilities: marginals[v]})
		}
	}
	if r.AsksForInformation() {
		result.Information, err = rank(ctx, n, problem, observations)
	}
	result.SolveSeconds = time.Since(started).Seconds()
	return result, err
}

// solve finds the best strategy, or evaluates the request's.
func (r *DecideRequest) solve(ctx context.Context, n *model.Network, problem *decision.Problem) (*decision.Solution, error) {
	if r.Strategy == nil {
		return problem.Solve(ctx)
	}
	strategy, err := r.Strategy.resolve(n)
	if err != nil {
		return nil, err
	}
	worth, err := problem.Evaluate(ctx, strategy)
	open := problem.Open()
	strategy = slices.DeleteFunc(strategy, func(p decision.Policy) bool { return !slices.Contains(open, p.Decision) })
	return &decision.Solution{Worth: worth, Policies: strategy, Exact: true}, err
}

func (r *DecideRequest) describe(n *model.Network, problem *decision.Problem, solution *decision.Solution) *DecideResult {
	result := &DecideResult{
		ExpectedUtility: solution.ExpectedUtility, Memory: "no-forgetting", Exact: solution.Exact,
		Supplied: r.Strategy != nil, Policies: []Policy{}, strategy: solution.Policies,
	}
	if r.Forgets(n) {
		result.Memory = "limited"
	}
	if !r.Utility.Neutral() {
		result.CertaintyEquivalent = &solution.CertaintyEquivalent
	}
	if !solution.Exact && !math.IsInf(solution.Upper, 0) {
		result.Upper = &solution.Upper
	}
	for _, policy := range solution.Policies {
		result.Policies = append(result.Policies, summarise(n, solution.Policies, policy, r.MaxListed))
	}
	for _, action := range problem.Next(solution.Policies) {
		v := &n.Variables[action.Decision]
		result.Next = append(result.Next, juncture.Value{Variable: v.Name, State: v.States[action.Option]})
	}
	return result
}

// targets lists the variables whose marginals are asked for.
func (r *DecideRequest) targets(n *model.Network) (targets []int, err error) {
	for v := 0; r.Marginals && len(r.Targets) == 0 && v < len(n.Variables); v++ {
		if n.Variables[v].Kind != model.Utility {
			targets = append(targets, v)
		}
	}
	named, err := n.FindAll(r.Targets)
	for _, v := range named {
		if n.Variables[v].Kind == model.Utility {
			return nil, fmt.Errorf("%q is a utility, which has no marginal; the risk profile gives the distribution of the total", n.Variables[v].Name)
		}
	}
	return append(targets, named...), err
}

// AsksForInformation reports whether the result will rank observations.
func (r *DecideRequest) AsksForInformation() bool {
	return r.Information || len(r.Observe)+len(r.Tests)+len(r.Before) > 0
}

// observations lists those that are to be valued.
func (r *DecideRequest) observations(n *model.Network, problem *decision.Problem) (list []decision.Observation, err error) {
	if !r.AsksForInformation() {
		return nil, nil
	}
	if r.Strategy != nil {
		return nil, errors.New("information is valued under the best strategy, and not under one that is supplied")
	}
	named, err := r.namedObservations(n)
	if err != nil {
		return nil, err
	}
	before, err := n.FindAll(r.Before)
	if err != nil {
		return nil, err
	}
	if len(before) == 0 {
		if before = problem.Open(); len(before) == 0 {
			return nil, errors.New("no decision is open, so there is nothing for information to change")
		}
	}
	var possible []decision.Observation
	for _, d := range before {
		observable, err := problem.Observable(d)
		if possible = append(possible, observable...); err != nil {
			return nil, err
		}
	}
	if len(named) == 0 {
		return possible, nil
	}
	for _, o := range named {
		when := slices.DeleteFunc(slices.Clone(before), func(d int) bool {
			return len(r.Before) == 0 && !slices.ContainsFunc(possible, func(p decision.Observation) bool { return p.Variable == o.Variable && p.Before == d })
		})
		if len(when) == 0 {
			when = before[len(before)-1:] // it is known by then, or the solver will say why it cannot be
		}
		for _, o.Before = range when {
			list = append(list, o)
		}
	}
	return list, nil
}

func (r *DecideRequest) namedObservations(n *model.Network) (named []decision.Observation, err error) {
	perfect, err := n.FindAll(r.Observe)
	for _, v := range perfect {
		named = append(named, decision.Observation{Variable: v})
	}
	for _, name := range slices.Sorted(maps.Keys(r.Tests)) {
		v, err := n.Find(name)
		if err != nil {
			return nil, err
		}
		named = append(named, decision.Observation{Variable: v, Readings: append([][]float64{}, r.Tests[name]...)})
	}
	return named, err
}

func rank(ctx context.Context, n *model.Network, problem *decision.Problem, observations []decision.Observation) ([]Information, error) {
	ranked, err := problem.Information(ctx, observations...)
	list := make([]Information, len(ranked))
	for i, o := range ranked {
		list[i] = Information{n.Variables[o.Variable].Name, n.Variables[o.Before].Name, o.Readings == nil, o.Value, o.Exact}
	}
	return list, err
}
