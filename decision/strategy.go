package decision

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/juncture/juncture/decision/internal/expect"
	"github.com/juncture/juncture/model"
)

// Evaluate returns what a strategy earns. It needs a policy for each open decision,
// which uses only what that decision knows and chooses an allowed option in every
// situation that can arise. Policies of decisions that the case fixes are ignored.
func (p *Problem) Evaluate(ctx context.Context, strategy Strategy) (Worth, error) {
	b, _, err := p.adopt(ctx, strategy)
	if err != nil {
		return Worth{}, err
	}
	value, err := b.mean(ctx, b.utilities)
	if err != nil {
		return Worth{}, err
	}
	return p.opt.Curve.worth(value)
}

// Marginals returns the distribution of each chance variable and decision when the
// strategy is followed, by variable. A utility has none.
func (p *Problem) Marginals(ctx context.Context, strategy Strategy) ([][]float64, error) {
	_, strategy, err := p.adopt(ctx, strategy)
	if err != nil {
		return nil, err
	}
	session, err := p.following(ctx, strategy)
	if err != nil {
		return nil, err
	}
	posterior, err := session.Marginals(ctx)
	if err != nil {
		return nil, err
	}
	marginals := make([][]float64, len(p.net.Variables))
	for v := range marginals {
		if p.net.Variables[v].Kind != model.Utility {
			marginals[v] = posterior.Of(v)
		}
	}
	return marginals, nil
}

// joint returns the distribution of some variables under a strategy that adopt returned.
func (p *Problem) joint(ctx context.Context, strategy Strategy, scope []int) ([]float64, error) {
	if len(scope) == 0 {
		return []float64{1}, nil
	}
	session, err := p.following(ctx, strategy)
	if err != nil {
		return nil, err
	}
	return session.Joint(ctx, scope...)
}

// adopt checks a strategy, and returns the policies of the open decisions with a bench on which they are followed.
func (p *Problem) adopt(ctx context.Context, strategy Strategy) (*bench, Strategy, error) {
	strategy, err := p.checkKnowledge(strategy)
	if err != nil {
		return nil, nil, err
	}
	b := p.newBench()
	var faults []*expect.Table
	var culprits []int
	for _, policy := range strategy {
		d := policy.Decision
		b.graph.Define(d, policy.Given, indicators(policy.Choice, p.cards[d]))
		if slices.Contains(policy.Choice, None) {
			gaps := make([]float64, len(policy.Choice))
			for row, choice := range policy.Choice {
				if choice == None {
					gaps[row] = math.Inf(-1)
				}
			}
			faults, culprits = append(faults, b.graph.Utility(policy.Given, gaps)), append(culprits, d)
		}
		if mask := p.masks[d]; mask.Values != nil {
			faults, culprits = append(faults, b.graph.Utility(mask.Scope, mask.Values)), append(culprits, d)
		}
	}
	b.graph.Tolerance = 0
	if harm, err := b.mean(ctx, faults); err != nil {
		return nil, nil, err
	} else if harm < 0 {
		return nil, nil, b.findFault(ctx, strategy, faults, culprits)
	}
	b.graph.Tolerance = p.opt.Curve.tolerance
	return b, strategy, nil
}

// findFault describes the earliest situation in which a strategy has no choice, or one that is not allowed.
func (b *bench) findFault(ctx context.Context, strategy Strategy, faults []*expect.Table, culprits []int) error {
	for i, fault := range faults {
		if harm, err := b.mean(ctx, faults[i:i+1]); err != nil {
			return err
		} else if harm == 0 {
			continue
		}
		scope := slices.DeleteFunc(slices.Clone(fault.Scope()), b.graph.Fixed)
		joint, err := b.joint(ctx, strategy, scope)
		if err != nil {
			return err
		}
		harms, worst := make([]float64, len(joint)), unknown
		b.graph.Spread(fault, scope).Add(harms, fault.Values(), 1)
		for row, harm := range harms {
			if harm < 0 && (worst == unknown || joint[row] > joint[worst]) {
				worst = row
			}
		}
		d, situation := culprits[i], b.net.Configuration(scope, worst)
		switch {
		case slices.Contains(scope, d):
			return fmt.Errorf("the policy of %q makes a choice that is not allowed: %s", b.name(d), situation)
		case len(scope) == 0:
			return fmt.Errorf("the policy of %q has no choice in this case", b.name(d))
		}
		return fmt.Errorf("the policy of %q has no choice when %s", b.name(d), situation)
	}
	return ctx.Err()
}

// checkKnowledge returns the policy of each open decision, each after those that it uses.
func (p *Problem) checkKnowledge(strategy Strategy) (Strategy, error) {
	policies, uses := map[int]*Policy{}, make([][]int, len(p.net.Variables))
	for i := range strategy {
		policy := &strategy[i]
		d := policy.Decision
		switch {
		case policy.net != p.net:
			return nil, fmt.Errorf("policy %d of the strategy was not made for this diagram", i+1)
		case policies[d] != nil:
			return nil, fmt.Errorf("the strategy has two policies for %q", p.name(d))
		case !p.isOpen(d):
			continue
		}
		for _, v := range policy.Given {
			if !p.knows(d, v) {
				return nil, fmt.Errorf("the policy of %q uses %q, which is not known when that decision is taken", p.name(d), p.name(v))
			}
		}
		policies[d], uses[d] = policy, policy.Given
	}
	sorted, cycle := sortFrom(p.order, uses)
	if cycle != nil {
		return nil, fmt.Errorf("the policies wait for one another: %s", p.describe(cycle))
	}
	var open Strategy
	for _, d := range sorted {
		if !p.isOpen(d) {
			continue
		}
		if policies[d] == nil {
			return nil, fmt.Errorf("the strategy has no policy for %q", p.name(d))
		}
		open = append(open, *policies[d])
	}
	return open, nil
}

// knows reports whether decision d can depend on v.
func (p *Problem) knows(d, v int) bool {
	if p.opt.LimitedMemory {
		return p.states[v] != unknown || slices.Contains(p.observes[d], v)
	}
	return p.states[v] != unknown || p.times[v] <= p.times[d]
}
