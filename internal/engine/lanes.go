package engine

import (
	"context"
	"errors"

	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/internal/slab"
	"github.com/juncture/juncture/model"
)

// This file runs a batch's cases side by side, one in each lane of a single program.

// shapeLanes finds the shape of a program that can take the cases.
func (b *Batch) shapeLanes(cases *Cases) {
	m, h := b.m, &b.shape
	h.start(m.Cards, mode{batch: true, derive: b.counting, count: b.counting})
	h.give(wanted, b.targets, 0)
	if b.Steady {
		h.give(entered, nil, m.Visible)
	} else {
		b.fitRoles(cases)
	}
	b.pruner.prune(m, h, func(v int) bool { return b.counting || h.roles[v]&(entered|perCase) != 0 })
}

// fitRoles slices out the variables that every case observes, and gives a leaf to those that only some do.
func (b *Batch) fitRoles(cases *Cases) {
	m, h := b.m, &b.shape
	b.observed = slab.Zeroed(b.observed, m.Visible)
	for row := cases.States[:cases.N*m.Visible]; len(row) > 0; row = row[m.Visible:] {
		for v, state := range row[:len(b.observed)] {
			b.observed[v] += 1 + state>>31
		}
	}
	for _, l := range cases.Likelihoods {
		h.roles[l.Var] |= entered
	}
	for v, count := range b.observed {
		if int(count) == cases.N && h.roles[v]&entered == 0 {
			h.sizes[v], h.roles[v] = 1, h.roles[v]|perCase
		} else if count > 0 {
			h.roles[v] |= entered
		}
	}
}

const (
	maxLanes = 64
	// laneBytes is the most that the tables of more than the fewest lanes may take: they should stay in cache.
	laneBytes = 256e3
)

// nanosPerGather is the time to load one cell of one lane.
const nanosPerGather = 2

// worthPlanning says no where lanes would hardly ever pay: the whole model is too
// heavy to stay resident, and most of its variables are left in every case.
func (b *Batch) worthPlanning(ctx context.Context) (bool, error) {
	base, err := b.m.findBase(ctx)
	if err != nil {
		return false, err
	}
	left := 0
	for v, size := range b.shape.sizes {
		if size > 1 && (!b.m.Directed || b.shape.used[v]) {
			left++
		}
	}
	return base.resident || b.counting || 4*left < 3*b.m.Visible, nil
}

func (b *Batch) prepareLanes(ctx context.Context, cases *Cases) error {
	m, c := b.m, &b.lanes
	if cases.N < fewCases && !b.counting && !b.Steady {
		return nil
	}
	if b.shapeLanes(cases); c.valid && c.equal(&b.shape) {
		return nil
	}
	if worth, err := b.worthPlanning(ctx); err != nil || !worth {
		c.valid, b.pays = false, false
		return err
	}
	if err := b.plan(ctx, c); errors.Is(err, model.ErrLimit) {
		c.valid, b.pays = true, false // each case may still be narrow enough by itself
		return nil
	} else if err != nil {
		return err
	}
	_, cells, _ := c.tree.Size()
	c.query.Lanes = maxLanes
	for c.query.Lanes > 8 && 8*cells*float64(c.query.Lanes) > laneBytes {
		c.query.Lanes /= 2
	}
	c.valid = true
	time := c.timeOf(c.tree.Cost())
	for _, leaf := range c.tree.Nodes[len(c.factors)-c.varying : len(c.factors)] {
		time += leaf.Cells * nanosPerGather
	}
	if b.pays = time < 2*m.planningTime() && 64*cells*float64(c.query.Lanes) < m.MaxBytes; !b.pays {
		return nil
	}
	c.program = c.sweep.Compile(c.tree, &c.query)
	c.aim(nil)
	c.loadWhole(m, nil)
	b.offsets = b.offsets[:0]
	for leaf := len(c.factors) - c.varying; leaf < len(c.factors); leaf++ {
		b.offsets = append(b.offsets, m.sources[c.factors[leaf]].Offsets(c.scopes[leaf], c.contents.live))
	}
	return nil
}

// eachGroup loads the lanes with count cases from first on, and calls run, until all are done.
func (b *Batch) eachGroup(ctx context.Context, cases *Cases, run func(first, count int) error) error {
	c, likelihoods := &b.lanes, cases.Likelihoods
	lanes := c.query.Lanes
	for first := 0; first < cases.N; first += lanes {
		count := min(lanes, cases.N-first)
		b.rows = b.rows[:0]
		for lane := range lanes { // spare lanes repeat the last case
			b.rows = append(b.rows, (first+min(lane, count-1))*b.m.Visible)
		}
		mine := 0
		for mine < len(likelihoods) && likelihoods[mine].Case < cases.First+first+count {
			mine++
		}
		b.gather(cases)
		b.enterLanes(cases, first, likelihoods[:mine])
		likelihoods = likelihoods[mine:]
		if err := run(first, count); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// gather fills each lane of the varying factors with the slice that its case selects.
func (b *Batch) gather(cases *Cases) {
	c := &b.lanes
	for i, offsets := range b.offsets {
		leaf := len(c.factors) - c.varying + i
		if c.sweep.Leaves[leaf] == program.One {
			continue // it lies in a barren part that nothing reads
		}
		source := &b.m.sources[c.factors[leaf]]
		c.machine.LoadLanes(c.sweep.Leaves[leaf], source, offsets, b.starts(cases, source))
	}
}

// starts returns, by lane, where the slice that its case selects starts in the source.
func (b *Batch) starts(cases *Cases, source *program.Source) []int {
	b.state = slab.Zeroed(b.state, len(b.rows))
	for j, v := range source.Scope {
		if b.lanes.roles[v]&perCase == 0 {
			continue
		}
		for lane, row := range b.rows {
			b.state[lane] += int(cases.States[row+v]) * source.Strides[j]
		}
	}
	return b.state
}

// enterLanes writes the evidence of the cases from first on to the entered variables' leaves.
func (b *Batch) enterLanes(cases *Cases, first int, likelihoods []Likelihood) {
	c, lanes := &b.lanes, len(b.rows)
	leaves := c.sweep.Leaves[len(c.factors):]
	for i, v := range c.entries {
		cells := c.machine.Write(leaves[i])
		for lane, row := range b.rows {
			cells[lane] = unobserved[cases.States[row+v]>>31&1]
		}
		for at := lanes; at < len(cells); at += lanes {
			copy(cells[at:], cells[:lanes])
		}
		for lane, row := range b.rows {
			cells[int(max(cases.States[row+v], 0))*lanes+lane] = 1
		}
	}
	if len(likelihoods) == 0 {
		return
	}
	b.state = slab.Zeroed(b.state, b.m.Visible)
	for i, v := range c.entries {
		b.state[v] = i
	}
	for _, l := range likelihoods {
		cells, lane := c.machine.Write(leaves[b.state[l.Var]]), l.Case-cases.First-first
		for state := range l.Weights {
			cells[state*lanes+lane] = weight(int32(state), cases.States[b.rows[lane]+l.Var], l.Weights) + 0 // never -0
		}
	}
	for _, t := range leaves {
		c.machine.Measure(t)
	}
}

// unobserved is the weight of a state that is not the finding, without a branch on whether there is one.
var unobserved = [2]float64{0, 1}

func (b *Batch) readLanes(cases *Cases, probabilities, logEvidence []float64) {
	c, at := &b.lanes, 0
	for _, v := range b.targets {
		if c.sizes[v] > 1 {
			c.machine.NormaliseLanes(c.sweep.Marginals[v], len(logEvidence), probabilities[at:], b.Width)
		}
		for lane := 0; c.sizes[v] == 1 && lane < len(logEvidence); lane++ {
			p := probabilities[lane*b.Width+at:][:b.m.Cards[v]]
			clear(p)
			p[max(cases.States[b.rows[lane]+v], 0)] = 1
		}
		at += b.m.Cards[v]
	}
	for lane := range logEvidence {
		z := c.total(lane)
		if logEvidence[lane] = z.Log(); z.IsZero() {
			clear(probabilities[lane*b.Width:][:b.Width])
		}
	}
}
