package decision

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/juncture/juncture/decision/internal/expect"
	"github.com/juncture/juncture/model"
)

// An induction solves a diagram under no-forgetting, by eliminating in a strong order:
// first what the last decision cannot see, then that decision, and so on back to the
// start. Each decision takes in the utilities that it can affect, and leaves one in
// their place: the value of its best option, over the observations that matter.
//
// Probabilities are not passed on. Each stage takes the tables that d-separation
// says it needs, as in Madsen and Jensen's lazy evaluation of decision problems.
type induction struct {
	*bench
	jointly  bool // decisions with no observation between them are chosen together
	totals   bool // small policies also count the utilities that they cannot affect
	resident bool // it will be run many times
	// admit, if set, may end the planning with errUnwanted.
	admit func(decision int, given []int) bool

	// useful, if set, gets for each variable the time before which it could be of use to learn it.
	useful []int

	view    expect.View
	times   []int
	limits  []*expect.Table // by decision: its mask, if it has one
	stages  []*stage        // the last decision first
	opening *expect.Sum     // of what is left before the first
	cost    expect.Cost
	arena   float64
	ledger
}

// A stage is the elimination of one decision.
type stage struct {
	Policy
	mask *expect.Table
	sum  *expect.Sum   // over Given and the decision
	rest *expect.Sum   // of all other utilities, if the policy counts them
	best *expect.Table // what it leaves, if it affects anything
}

var errUnwanted = errors.New("the plan is not wanted")

func (p *Problem) newInduction(times []int, masks []model.Factor) *induction {
	b := &induction{bench: p.newBench(), times: times, limits: make([]*expect.Table, len(masks))}
	b.view, b.ledger = b.graph.Timeline(times), newLedger(b.graph, len(p.cards), b.utilities)
	for d, mask := range masks {
		if mask.Values != nil {
			b.limits[d] = b.graph.Utility(mask.Scope, mask.Values)
		}
	}
	return b
}

// plan compiles every stage, and allocates no table.
func (b *induction) plan(ctx context.Context) (err error) {
	var check *orderCheck
	if b.jointly && !b.total {
		check = b.newOrderCheck()
	}
	left := b.Open()
	for len(left) > 0 {
		i := b.pick(left)
		d := left[i]
		left = slices.Delete(left, i, i+1)
		q := b.question(d)
		q.Sunk = b.settle(q.Terms)
		if check != nil {
			check.note(d, q, b)
		}
		if b.useful != nil {
			for _, v := range b.graph.Linked(q) {
				b.useful[v] = max(b.useful[v], b.times[d]+1)
			}
		}
		if err := b.addStage(ctx, d, q, len(left) == 0); err != nil {
			return err
		}
	}
	if check != nil {
		if err := check.verdict(); err != nil {
			return err
		}
	}
	b.opening, err = b.compile(ctx, expect.Question{View: b.view.At(-1), Terms: b.open}, nil)
	return err
}

// question asks what the utilities that d can affect are worth to it.
func (b *induction) question(d int) expect.Question {
	return expect.Question{View: b.view.At(b.times[d]), Terms: b.downstream(d), Sunk: b.open}
}

// given returns what d needs to know to answer the question, and to know which options it has.
func (b *induction) given(d int, q expect.Question) []int {
	return slices.DeleteFunc(b.graph.Requisite(withMask(q, b.limits[d])), func(v int) bool { return v == d })
}

func withMask(q expect.Question, mask *expect.Table) expect.Question {
	if mask != nil {
		q.Terms = append(slices.Clip(q.Terms), mask)
	}
	return q
}

// pick returns the place of the decision to eliminate next. That is the last, unless
// its table would be large and another of its block has a much smaller one.
func (b *induction) pick(left []int) int {
	const large = 1 << 14
	last := len(left) - 1
	if !b.jointly || last == 0 || b.times[left[last-1]] != b.times[left[last]] {
		return last
	}
	rows := func(d int) float64 { return b.graph.Cells(b.given(d, b.question(d))) }
	best, least := last, rows(left[last])/4
	restricts := map[int]bool{} // a decision that limits a later one's options must wait for it
	for i := last; least > large/4 && i >= 0 && b.times[left[i]] == b.times[left[last]]; i-- {
		if i < last && !restricts[left[i]] {
			if r := rows(left[i]); r < least {
				best, least = i, r
			}
		}
		for _, v := range b.masks[left[i]].Scope {
			restricts[v] = true
		}
	}
	return best
}

func (b *induction) addStage(ctx context.Context, d int, q expect.Question, first bool) (err error) {
	s := &stage{Policy: b.newPolicy(d, b.inTime(b.given(d, q))), mask: b.limits[d]}
	if b.admit != nil && !b.admit(d, s.Given) {
		return errUnwanted
	}
	rows := b.graph.Cells(s.Given)
	if err := b.checkPolicySize(d, s.Given); err != nil {
		return err
	}
	b.cost.Bytes += rows * float64(8*b.cards[d]+12)
	if s.sum, err = b.compile(ctx, withMask(q, s.mask), append(slices.Clip(s.Given), d)); err != nil {
		return err
	}
	if s.Total = len(q.Sunk) == 0; b.totals && !s.Total && rows <= readablePolicy {
		if err := b.addRest(ctx, s, q, first); err != nil {
			return err
		}
	}
	if len(q.Terms) > 0 {
		s.best = b.graph.Utility(s.Given, nil)
		for _, t := range q.Terms {
			s.best.Signs |= t.Signs
		}
		b.record(s.best)
	}
	b.stages = append(b.stages, s)
	return nil
}

func (b *bench) checkPolicySize(d int, given []int) error {
	if rows := b.graph.Cells(given); rows*float64(b.cards[d]) > model.MaxTableSize {
		return fmt.Errorf("%w: the policy of %q depends on %d variables, and a table may have at most %d cells",
			model.ErrLimit, b.name(d), len(given), model.MaxTableSize)
	}
	return nil
}

// The utilities that a decision cannot affect are of use only to a reader. A short policy
// gets them at any cost, and one that may be read in part gets them if they are cheap.
const shortPolicy, readablePolicy, cheap = 256, 1 << 16, 1e6

// addRest plans to count those utilities, if the policy's variables settle their expectation.
func (b *induction) addRest(ctx context.Context, s *stage, q expect.Question, first bool) error {
	if first {
		q.View = b.graph.Knowing(s.Given...)
	}
	// Most policies fail on the first few, so a long chain need not look at them all.
	for from := 0; from < len(q.Sunk); from = 2*from + 1 {
		some := expect.Question{View: q.View, Terms: q.Sunk[from:min(2*from+1, len(q.Sunk))]}
		if !subset(b.graph.Requisite(some), s.Given) {
			return nil
		}
	}
	cost, arena := b.cost, b.arena
	rest, err := b.compile(ctx, expect.Question{View: q.View, Terms: q.Sunk}, s.Given)
	if errors.Is(err, model.ErrLimit) || err == nil && b.graph.Cells(s.Given) > shortPolicy && rest.Work > cheap {
		b.cost, b.arena = cost, arena
		return nil
	}
	s.rest, s.Total = rest, true
	return err
}

func subset(some, all []int) bool {
	return !slices.ContainsFunc(some, func(v int) bool { return !slices.Contains(all, v) })
}

// compile plans a question and charges it to the limits.
func (b *induction) compile(ctx context.Context, q expect.Question, axes []int) (*expect.Sum, error) {
	b.planner.Held = b.cost.Bytes - b.arena
	sum, err := b.planner.Plan(ctx, b.graph, q, axes)
	if err != nil {
		return nil, err
	}
	if b.cost.Work += sum.Work; b.resident {
		sum.Reside()
		b.cost.Bytes += sum.Bytes
	} else if sum.Bytes > b.arena {
		b.cost.Bytes, b.arena = b.cost.Bytes+sum.Bytes-b.arena, sum.Bytes
	}
	return sum, b.cost.Within(b.planner.Limit)
}

// run returns the value of the best strategy.
func (b *induction) run(ctx context.Context) (float64, error) {
	for _, s := range b.stages {
		if s.values == nil {
			b.allocate(&s.Policy)
		}
		if err := s.sum.Answer(ctx, &b.runner, s.values); err != nil {
			return 0, err
		}
		var best []float64
		if s.best != nil {
			if best = s.best.Values(); best == nil {
				best = make([]float64, len(s.Choice))
			}
			s.best.Set(best)
		}
		b.choose(&s.Policy, s.mask, best)
	}
	return b.scalar(ctx, b.opening)
}

func (b *induction) solve(ctx context.Context, withPolicies bool) (*Solution, error) {
	b.report(b.cost.Work)
	value, err := b.run(ctx)
	if err != nil {
		return nil, err
	}
	solution, err := b.solution(value, value)
	if err != nil || !withPolicies {
		return solution, err
	}
	for _, s := range slices.Backward(b.stages) {
		if err := b.complete(ctx, &s.Policy, s.rest); err != nil {
			return nil, err
		}
		solution.Policies = append(solution.Policies, s.Policy)
	}
	if b.jointly {
		b.join(solution.Policies)
	}
	return solution, nil
}

// solution starts one from what the solver maximised, and a bound on that.
func (p *Problem) solution(value, bound float64) (*Solution, error) {
	worth, err := p.opt.Curve.worth(value)
	if err != nil {
		return nil, err
	}
	solution := &Solution{Worth: worth, Exact: bound <= value, Upper: math.Inf(1)}
	if finite(bound) {
		solution.Upper = p.opt.Curve.expected(max(bound, value))
	}
	return solution, nil
}
