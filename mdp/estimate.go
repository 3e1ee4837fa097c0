package mdp

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"sync/atomic"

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
