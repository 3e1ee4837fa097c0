package mdp

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/juncture/juncture/internal/distribution"
	"github.com/juncture/juncture/internal/parallel"
)

// Trials tunes a simulation. Trials{} is ready to use.
type Trials struct {
	Episodes int    // at least 2; 0 means 10,000
	Steps    int    // the most in an episode; 0 means [Terms.Patience]
	Seed     uint64 // equal seeds give equal results, on any number of threads
	Threads  int    // 0 means all cores
	Progress func(done, total float64)
}

// An Estimate is the mean discounted return of some episodes, in the model's own terms.
type Estimate struct {
	Mean          float64 `json:"mean"`
	StandardError float64 `json:"standard_error"`
	// Low and High are the ends of Student's 95% confidence interval.
	Low       float64 `json:"low"`
	High      float64 `json:"high"`
	Episodes  int     `json:"episodes"`
	MeanSteps float64 `json:"mean_steps"`
	// Unfinished counts the episodes that were cut off while the future still counted.
	Unfinished int `json:"unfinished"`
}

// negligible is the weight below which later rewards are not simulated.
const negligible = 1e-9

// Patience returns how long an episode runs unless it ends: to the horizon, until
// the discount has fallen to a billionth, or for 100,000 steps if there is neither.
func (t *Terms) Patience() int {
	switch {
	case t.Horizon > 0:
		return t.Horizon
	case t.Discount == 1:
		return 100_000
	}
	return int(min(math.Ceil(math.Log(negligible)/math.Log(t.Discount)), math.MaxInt32))
}

// moments are a count, a mean, and a sum of squares about it.
type moments struct {
	count, mean, squares float64
	steps, unfinished    int
}

func (a *moments) join(b moments) {
	count, gap := a.count+b.count, b.mean-a.mean
	a.squares += b.squares + gap*gap*a.count*b.count/count
	a.mean += gap * (b.count / count)
	a.count, a.steps, a.unfinished = count, a.steps+b.steps, a.unfinished+b.unfinished
}

// Estimate plays many episodes, on several threads at once. Each call of play runs the process for at most
// the given steps, and returns the discounted gain, the steps taken, and whether the process ended by itself.
func (t *Terms) Estimate(ctx context.Context, opt Trials, play func(rng *rand.Rand, most int) (gain float64, steps int, ended bool)) (*Estimate, error) {
	episodes, most := cmp.Or(opt.Episodes, 10_000), cmp.Or(opt.Steps, t.Patience())
	if episodes < 2 || most < 0 || opt.Threads < 0 {
		return nil, errors.New("a simulation needs at least 2 episodes, and steps and threads must not be negative")
	}
	if t.Horizon > 0 {
		most = min(most, t.Horizon)
	}
	cut := most < t.Patience() || t.Horizon == 0 && t.Discount == 1
	parts := make([]moments, min(episodes, 256))
	var done atomic.Int64
	parallel.Each(parallel.Threads(opt.Threads), len(parts), func(_, part int) {
		rng := rand.New(rand.NewPCG(opt.Seed, 0x9e3779b97f4a7c15*uint64(part+1)))
		var sum moments
		for i := part; i < episodes && ctx.Err() == nil; i += len(parts) {
			gain, steps, ended := play(rng, most)
			if sum.join(moments{count: 1, mean: gain, steps: steps}); cut && !ended {
				sum.unfinished++
			}
		}
		if parts[part] = sum; opt.Progress != nil {
			opt.Progress(float64(done.Add(int64(sum.count))), float64(episodes))
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var all moments
	for _, part := range parts {
		all.join(part)
	}
	mean, spread := t.Own(all.mean), math.Sqrt(all.squares/(all.count-1)/all.count)
	half := student(episodes-1) * spread
	return &Estimate{mean, spread, mean - half, mean + half, episodes, float64(all.steps) / all.count, all.unfinished}, nil
}

// student returns the 97.5% point of Student's t, to three decimals.
func student(freedom int) float64 {
	if few := [...]float64{12.706, 4.303, 3.182, 2.776, 2.571, 2.447}; freedom <= len(few) {
		return few[freedom-1]
	}
	x := 1 / float64(freedom)
	return 1.959964 + x*(2.372272+x*(2.822499+x*(2.55585+x*1.589534))) // Fisher's expansion
}

// Outcome draws one of a choice's outcomes. If there is just one, rng may be nil.
func (m *Model) Outcome(choice int, rng *rand.Rand) int {
	const few = 32
	from, to := int(m.Row[choice]), int(m.Row[choice+1])
	if to-from > few {
		return from + distribution.Search(m.totals()[from:to], rng)
	}
	return from + distribution.Draw(m.Probability[from:to], rng)
}

// runningTotals adds up the probabilities within each choice.
func (m *Model) runningTotals() []float64 {
	totals := slices.Clone(m.Probability)
	for c := range m.Reward {
		for o := m.Row[c] + 1; o < m.Row[c+1]; o++ {
			totals[o] += totals[o-1]
		}
	}
	return totals
}

// Simulate runs a policy from the start.
func Simulate(ctx context.Context, m *Model, policy *Policy, opt Trials) (*Estimate, error) {
	m, err := m.With(0, 0)
	if err != nil {
		return nil, err
	}
	if err := policy.Check(m); err != nil {
		return nil, err
	}
	start, steady := distribution.Drawer(m.Start), len(policy.Rules) == 1 && !m.Varies() && m.Final == nil
	return m.Estimate(ctx, opt, func(rng *rand.Rand, most int) (total float64, step int, ended bool) {
		s, weight := start(rng), 1.0
		for ; step < most && (step%4096 != 4095 || ctx.Err() == nil); step++ {
			next, gain, idle := m.At(step).follow(policy.At(step), s, rng)
			if idle && steady {
				return total, step, true
			}
			s, total, weight = next, total+weight*gain, weight*m.Discount
		}
		if m.Final != nil && step == m.Horizon {
			total += weight * m.Final[s]
		}
		return total, step, steady && m.Ended(s)
	})
}

// follow takes one step by a rule. It is idle if the rule is sure to stay, for nothing.
func (m *Model) follow(r *Rule, s int, rng *rand.Rand) (next int, gain float64, idle bool) {
	from, to := int(m.First[s]), int(m.First[s+1])
	switch {
	case m.Ended(s):
		return s, 0, true
	case r.Transitions != nil:
		o := int(m.Row[from]) + distribution.Draw(r.Transitions[m.Row[from]:m.Row[to]], rng)
		choice, passive := min(from+o-int(m.Row[from]), to-1), m.Probability[o]/float64(to-from)
		return int(m.Next[o]), m.Pays(choice, o) - math.Log(r.Transitions[o]/passive), false
	}
	choice := m.Choice(s, int(r.Actions[s]))
	if r.Shares != nil {
		choice = from + distribution.Draw(r.Shares[from:to], rng)
	}
	o := m.Outcome(choice, rng)
	next, gain = int(m.Next[o]), m.Pays(choice, o)
	return next, gain, r.Shares == nil && next == s && gain == 0 && m.Row[choice+1]-m.Row[choice] == 1
}
