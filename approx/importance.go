package approx

import (
	"context"
	"math"
	"time"

	"github.com/juncture/juncture/internal/parallel"
)

const (
	planRuns     = 32 // independent swarms, whose spread gives the standard errors
	minRuns      = 4  // however short the time
	minParticles = 32
	waryCost     = 8 // of a wary particle, in plain ones
)

// A team is the swarms that run side by side.
type team struct {
	swarms []*swarm
	shares [][]float64
	logs   []float64
	errs   []error
}

// newTeam makes swarms of about so many particles, within the bytes. Their size does not depend on the threads.
func (q *proposal) newTeam(particles, bytes float64, threads int) *team {
	room := bytes / q.particleBytes()
	size := int(max(min(particles, maxParticles, room/2), minParticles)) &^ 7
	t := new(team)
	for range max(min(threads, int(room)/size), 1) {
		t.swarms, t.shares = append(t.swarms, q.newSwarm(size)), append(t.shares, make([]float64, q.starts()[len(q.sizes)]))
	}
	t.logs, t.errs = make([]float64, len(t.swarms)), make([]error, len(t.swarms))
	return t
}

// wave adds to the census one run of each swarm, or of the first few.
func (t *team) wave(ctx context.Context, c *census, runs int, seed uint64) error {
	runs = min(runs, len(t.swarms))
	parallel.Each(runs, runs, func(_, i int) {
		s := t.swarms[i]
		if t.logs[i], t.errs[i] = s.run(ctx, newStream(seed, len(c.logs)+i), 1); t.errs[i] == nil && t.logs[i] > minusInf {
			s.tally(s.starts(), t.shares[i])
		}
	})
	for i, s := range t.swarms[:runs] {
		if t.errs[i] != nil {
			return t.errs[i]
		}
		if len(c.draws) < chains && t.logs[i] > minusInf {
			c.draws = append(c.draws, s.sample(1)[0])
		}
		c.add(t.logs[i], t.shares[i], s.width)
	}
	return nil
}

// importance samples from the proposal. It fails with ErrNoState if every particle dies.
// The other methods have a better way out of that, so only this one turns to wary swarms.
func (q *proposal) importance(ctx context.Context, a *allowance, opt *Options) (*estimate, error) {
	bytes := float64(opt.MaxBytes - q.held)
	samples, runs := float64(opt.Samples), math.MaxInt
	if opt.Samples == 0 {
		samples = min(a.steps/q.steps, defaultSamples)
	}
	if a.timed() && opt.Samples == 0 {
		pace, err := q.pace(ctx, bytes, opt)
		if err != nil {
			return nil, err
		}
		samples = pace * a.steps * (1 - a.used(0))
	}
	t := q.newTeam(samples/planRuns, bytes, opt.Threads)
	if !a.timed() || opt.Samples > 0 {
		runs = max(int(math.Ceil(samples/float64(t.swarms[0].width))), planRuns)
	}

	c := &census{top: minusInf, shares: make([]moments, len(t.shares[0]))}
	least := minRuns
	for before := a.used(0); len(c.logs) < runs; {
		// The runs that died stay in the census, so that it is unbiased whichever kind comes next.
		if len(c.logs) == minRuns && c.sum == 0 && opt.Method == Importance {
			t, least = q.wary().newTeam(float64(t.swarms[0].width)/waryCost, bytes, opt.Threads), 2*minRuns
		}
		until := runs
		if len(c.logs) < minRuns && c.sum == 0 {
			until = minRuns
		}
		if err := t.wave(ctx, c, until-len(c.logs), opt.Seed); err != nil {
			return nil, err
		}
		now := a.used(a.steps * float64(len(c.logs)) / float64(runs))
		if a.timed() && now+(now-before) >= 1 && len(c.logs) >= least && (c.sum > 0 || least > minRuns || opt.Method != Importance) {
			break
		}
		before = now
	}
	if c.sum == 0 {
		return nil, ErrNoState
	}
	e := c.estimate(q.problem)
	if least > minRuns { // so poor a proposal can miss most of the weight in every run
		e.Converged, e.EvidenceConverged = false, false
	}
	if e.tighten(q.estimate()); q.splits == 0 {
		e.logZ, e.StandardError = q.value, 0
	}
	return e, nil
}

// pace measures how many particles a nanosecond yields.
func (q *proposal) pace(ctx context.Context, bytes float64, opt *Options) (float64, error) {
	t := q.newTeam(min(stretch, 1e7/q.steps), bytes, opt.Threads)
	trial, start := &census{top: minusInf, shares: make([]moments, len(t.shares[0]))}, time.Now()
	err := t.wave(ctx, trial, len(t.swarms), opt.Seed)
	return float64(trial.particles) / float64(time.Since(start)+1), err
}
