package graph

import (
	"context"
	"math"

	"github.com/juncture/juncture/internal/anneal"
)

// The schedule of the search. Steps are for each vertex of the core.
const (
	sliceGrowth    = 0.25 // a slice of work is this share of the steps so far
	firstSlice     = 300.0
	longestSlice   = 3e4
	restartShare   = 0.5  // for greedy passes: of the steps before the first challenger, and then of a slice
	challengesFrom = 4e3  // steps before the first challenger
	patience       = 2.0  // a challenger lives if this many more gains like its last would win
	fewestSweeps   = 10.0 // of the annealer
	mostSweeps     = 500.0
	sweepGrowth    = 0.07 // the annealer's further sweeps, for each unit of the root of all steps so far
)

// The mix of greedy passes.
const (
	fillShare  = 0.8  // draw from the two fill-in rules alone, which usually do best
	sweepShare = 0.25 // follow a sweep, in place of noise
	mostNoise  = 0.7
)

// improver spends a budget of steps on finding a better order for the core: the vertices
// that are left when no more can be eliminated without fill-in.
//
// It holds a champion, which it keeps refining, and from time to time raises a challenger
// from fresh greedy passes. The schedule does not depend on the budget, which only says when
// to stop, so more effort never gives the core a worse order.
type improver struct {
	core    hypergraph
	options Options
	limit   float64 // on steps, whatever the order found
	steps   float64 // spent so far
	rng     anneal.Random

	champion, challenger candidate
	trial                []int32

	greedy  greedy
	levels  levels
	tree    eliminationTree
	refiner refiner
}

// A candidate is an order of the core and its total table size.
type candidate struct {
	order []int32
	total float64
}

// run returns the best order that it finds, starting from that of the core's own numbering.
func (m *improver) run(ctx context.Context, opt Options, rng anneal.Random) []int32 {
	n := float64(m.core.len())
	m.options, m.rng, m.steps = opt, rng, 0
	m.limit = min(opt.Effort, 2000*n*n*n) // a small core has few orders worth a look
	m.challenger.total = math.Inf(1)
	m.champion.order = m.champion.order[:0]
	for v := range int32(m.core.len()) {
		m.champion.order = append(m.champion.order, v)
	}
	m.measure(m.champion.order, MaxSize)
	m.champion.total = m.tree.total
	m.levels.load(&m.core)

	restarted := 0.0 // a pass may take longer than an early slice, so keep an account
	for !m.done(ctx) {
		slice := min(max(sliceGrowth*m.steps, firstSlice*n), longestSlice*n)
		if m.steps < challengesFrom*n {
			before := m.steps
			m.restart(ctx, &m.champion, float64(restartShare*m.steps)-restarted)
			restarted += m.steps - before
		} else {
			m.challenge(ctx, slice)
		}
		m.refine(ctx, &m.champion, slice)
	}
	return m.champion.order
}

func (m *improver) done(ctx context.Context) bool {
	perCell := m.options.EffortPerCell
	return m.steps >= m.limit || ctx.Err() != nil ||
		perCell > 0 && m.steps >= perCell*min(m.champion.total, m.challenger.total)
}

// measure builds m.tree for the order, and reports whether its total is at most cutoff.
func (m *improver) measure(order []int32, cutoff float64) bool {
	ok := m.tree.build(&m.core, order, cutoff)
	m.steps += float64(m.tree.steps)
	return ok
}

// challenge starts afresh, and refines the result for as long as it gains on the champion.
func (m *improver) challenge(ctx context.Context, slice float64) {
	c := &m.challenger
	c.total = math.Inf(1)
	m.restart(ctx, c, restartShare*slice)
	for {
		before := c.total
		m.refine(ctx, c, slice)
		if c.total < m.champion.total {
			m.champion, *c = *c, m.champion
			return
		}
		if gain := before / c.total; !(c.total < m.champion.total*math.Pow(gain, patience)) {
			return
		}
	}
}

// restart makes randomised greedy passes for about the given steps, and keeps the best in c.
func (m *improver) restart(ctx context.Context, c *candidate, steps float64) {
	for end := m.steps + steps; m.steps < end && !m.done(ctx); {
		cutoff := min(c.total, MaxSize)
		finished := m.greedy.run(ctx, &m.core, m.drawRule(cutoff), &m.rng)
		m.steps += float64(m.greedy.graph.steps)
		if finished && m.greedy.total <= cutoff {
			c.order, c.total = append(c.order[:0], m.greedy.order...), m.greedy.total
		}
	}
}

func (m *improver) drawRule(cutoff float64) rule {
	r := rule{heuristic: m.options.Heuristic, cutoff: cutoff}
	if r.heuristic == Auto {
		r.heuristic = MinFill + Heuristic(m.rng.Below(4))
		if m.rng.Float() < fillShare {
			r.heuristic = MinFill + Heuristic(m.rng.Below(2))
		}
	}
	if m.rng.Float() < sweepShare {
		m.steps += float64(m.levels.measure(int32(m.rng.Below(m.core.len())), m.rng.Below(4) > 0))
		r.distance, r.pull = m.levels.distance, float64(int(1)<<m.rng.Below(9))/4
	} else {
		r.noise = mostNoise * m.rng.Float()
	}
	return r
}

// refine anneals regions of c's tree for about the given steps.
func (m *improver) refine(ctx context.Context, c *candidate, steps float64) {
	if c.total > MaxSize || m.done(ctx) {
		return
	}
	r := &m.refiner
	m.measure(c.order, MaxSize)
	for end := m.steps + steps; m.steps < end && !m.done(ctx); {
		// A round takes several regions if the tree is large, to pay for rebuilding it.
		r.begin(&m.core, &m.tree)
		sweeps := int(min(fewestSweeps+float64(sweepGrowth*math.Sqrt(m.steps)), mostSweeps))
		for pause := m.steps + 2*float64(m.tree.steps); m.steps < pause && !m.done(ctx); {
			m.steps += float64(r.try(1+sweeps>>m.rng.Below(3), &m.rng))
		}
		if len(r.splices) == 0 {
			continue
		}
		if m.trial = r.apply(m.trial, c.order); m.measure(m.trial, c.total) {
			c.order, c.total, m.trial = m.trial, m.tree.total, c.order
		} else {
			m.measure(c.order, MaxSize)
		}
	}
}
