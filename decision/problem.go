// Package decision solves influence diagrams: what to do, what that is worth, and
// which observation is worth buying.
//
// [New] joins a diagram to one case. The [Problem] then finds the best strategy,
// evaluates any other, and values information. Variables and states are given by
// their index in the network, except in evidence or a [Rule]. Results do not depend
// on the number of threads, and a question that would pass a limit fails with
// [model.ErrLimit] before its tables are allocated.
package decision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/juncture/juncture/decision/internal/expect"
	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/internal/parallel"
	"github.com/juncture/juncture/jtree"
	"github.com/juncture/juncture/model"
)

// Options tunes [New]. Options{} is ready to use.
type Options struct {
	// LimitedMemory lets each decision know only its parents. Otherwise it also
	// knows every earlier decision and whatever those knew.
	// It is implied for a diagram that has [model.Network.LimitedMemory].
	LimitedMemory bool
	// NoForgetting sets aside the diagram's own limited memory.
	NoForgetting bool
	// Order names every decision, the earliest first, in place of the diagram's own
	// order. A chance variable in it is observed before the decision that follows.
	Order []string
	// Curve is the utility of the total. The zero value is the total itself.
	Curve Curve
	// Time is how long the exact search of a limited-memory diagram may take.
	// Zero means a fixed amount of work, of a few seconds, so that results repeat.
	Time time.Duration

	// MaxBytes bounds the tables. Zero means half of the machine's or the container's memory.
	MaxBytes int64
	// MaxWork bounds the multiply-adds of one solution. Zero means [jtree.DefaultMaxWork].
	MaxWork float64
	// Threads is how many cores may be used. Zero means all.
	Threads int
	// Seed drives the searches for elimination orders and for strategies.
	Seed uint64
	// Progress, if set, is told now and then how far long work has come.
	Progress func(done, total float64)
}

// A Problem is a diagram in one case. It never changes, and may be shared.
type Problem struct {
	net *model.Network
	opt Options
	facts
	schedule
	tables
	terms []model.Factor // utilities whose sum is to be maximised
	masks []model.Factor // by decision: -Inf for an option that is not allowed, or else 0
}

// New joins a diagram to what has happened so far, which every decision that is left
// will know. A finding on a decision says that it has been taken, and an intervention
// commits to an option in advance. Evidence that runs ahead of an open decision is an
// error, and evidence of probability zero is a [*jtree.ImpossibleError].
func New(ctx context.Context, n *model.Network, evidence model.Evidence, opt Options) (*Problem, error) {
	if opt.MaxBytes < 0 || !(opt.MaxWork >= 0) || opt.Threads < 0 || opt.Time < 0 {
		return nil, errors.New("decision: MaxBytes, MaxWork, Threads and Time must not be negative")
	}
	if _, err := n.CheckFeatures("the solver of influence diagrams", ^(model.MarkovFactors | model.TwoSlices)); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(n.Variables, func(v model.Variable) bool { return v.Kind == model.Utility }) {
		return nil, errors.New("the model has no utility, so it is not an influence diagram")
	}
	opt.MaxBytes = memlimit.Bytes(opt.MaxBytes)
	opt.MaxWork, opt.Threads = cmp.Or(opt.MaxWork, jtree.DefaultMaxWork), parallel.Threads(opt.Threads)
	opt.LimitedMemory = opt.LimitedMemory || n.LimitedMemory && !opt.NoForgetting
	p := &Problem{net: n, opt: opt}
	for _, step := range []func() error{
		func() error { return p.enter(evidence) }, p.restrict, p.arrangeAsGiven, p.checkTiming,
		func() error { return p.tabulate(ctx) }, p.findTerms,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Worth is what a strategy earns.
type Worth struct {
	// ExpectedUtility is the mean of the total or, under a [Curve], of its utility.
	ExpectedUtility float64
	// CertaintyEquivalent is the sure total that is just as good.
	CertaintyEquivalent float64
}

// A Solution is the best strategy that was found.
type Solution struct {
	Worth
	// Policies has one for each decision that is still open, the earliest first.
	Policies Strategy
	// Exact is false only for a limited-memory diagram whose search was cut short.
	// The strategy is then a local optimum: no change to one policy improves it.
	Exact bool
	// Upper is an expected utility that no strategy passes. It is +Inf if none is known.
	Upper float64
}

// Solve finds the strategy with the greatest expected utility. Among options that
// tie it takes the first. The error is an [*OrderError] if the answer depends on
// an order of decisions that neither the diagram nor the options give.
func (p *Problem) Solve(ctx context.Context) (*Solution, error) { return p.solve(ctx, true) }

// solve leaves the policies out, and the work of valuing their options, unless they are wanted.
func (p *Problem) solve(ctx context.Context, withPolicies bool) (*Solution, error) {
	if p.opt.LimitedMemory {
		return p.solveLimited(ctx, withPolicies)
	}
	b := p.newInduction(p.times, p.masks)
	b.jointly, b.totals = true, withPolicies
	if err := b.plan(ctx); err != nil {
		return nil, err
	}
	return b.solve(ctx, withPolicies)
}

// A bench is what one question is worked out on.
type bench struct {
	*Problem
	graph     *expect.Graph
	utilities []*expect.Table // one for each term
	planner   expect.Planner
	runner    expect.Runner
}

func (p *Problem) newBench() *bench {
	states := slices.Repeat([]int{unknown}, len(p.cards))
	copy(states, p.states)
	b := &bench{Problem: p, graph: expect.NewGraph(p.cards, states)}
	b.planner.Limit, b.planner.Seed = expect.Cost{Work: p.opt.MaxWork, Bytes: float64(p.opt.MaxBytes)}, p.opt.Seed
	b.graph.Tolerance, b.runner.Threads = p.opt.Curve.tolerance, p.opt.Threads
	for v, f := range p.probabilities {
		if f.Values != nil {
			b.graph.Define(v, f.Scope[:len(f.Scope)-1], f.Values)
		}
	}
	for _, term := range p.terms {
		b.utilities = append(b.utilities, b.graph.Utility(term.Scope, term.Values))
	}
	return b
}

// report passes the runner's progress on, as a share of the given work.
func (b *bench) report(work float64) {
	if b.opt.Progress != nil {
		b.runner.Progress = func(done float64) { b.opt.Progress(min(done, work), work) }
	}
}

// mean returns the expected sum of the terms, given nothing but the case.
func (b *bench) mean(ctx context.Context, terms []*expect.Table) (float64, error) {
	sum, err := b.planner.Plan(ctx, b.graph, expect.Question{View: b.graph.Knowing(), Terms: terms}, nil)
	if err != nil {
		return 0, err
	}
	b.report(sum.Work)
	return b.scalar(ctx, sum)
}

func (b *bench) scalar(ctx context.Context, sum *expect.Sum) (float64, error) {
	var value [1]float64
	err := sum.Answer(ctx, &b.runner, value[:])
	return value[0], err
}

func (p *Problem) name(v int) string { return p.net.Variables[v].Name }

// isOpen reports whether v is a decision that the case leaves to be taken.
func (p *Problem) isOpen(v int) bool { return p.isDecision(v) && p.states[v] == unknown }

func (p *Problem) isDecision(v int) bool {
	return v < len(p.net.Variables) && p.net.Variables[v].Kind == model.Decision
}

// find returns the index of a chance variable or a decision.
func find(n *model.Network, name string) (int, error) {
	v, err := n.Find(name)
	if err == nil && n.Variables[v].Kind == model.Utility {
		err = fmt.Errorf("%q is a utility, which has no states", name)
	}
	return v, err
}
