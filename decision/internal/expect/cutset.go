package expect

import (
	"context"
	"slices"

	"github.com/juncture/juncture/internal/plan"
	"github.com/juncture/juncture/internal/program"
)

// This file trades time for memory. A job that is too large runs once for each state of a few hidden variables.

// A cut is such a variable, with the inputs that have it.
type cut struct {
	variable int
	states   []int32
	inputs   []int
}

// A tally adds one of the root's tables up over the slices.
type tally struct{ before, after program.Table }

// fit compiles j. If it takes more than the room that is left, it is cut down to half of that, since policies are still to come.
func (p *Planner) fit(ctx context.Context, g *Graph, j *job) error {
	const tallies = 3 * (parts + 1) // tables of the answer's size
	room := p.Limit.Bytes - p.Held
	for goal := room; ctx.Err() == nil; goal = room / 2 {
		work, _, largest := j.tree.Size()
		if err := (Cost{Work: work * j.slices()}).Within(p.Limit); err != nil {
			return err
		}
		bytes, most := 8*largest, min(goal, 4*program.MaxCells)
		if bytes <= most {
			j.compile()
			if bytes, most = j.bytes(g), goal; bytes <= most {
				return nil
			}
		}
		v := j.tree.Cheapest().Variable
		if v == plan.None || 8*tallies*j.tree.Nodes[j.tree.Roots[0]].Cells > room/2 {
			return Cost{Bytes: bytes + p.Limit.Bytes - goal}.Within(Cost{Bytes: most + p.Limit.Bytes - goal})
		}
		j.cut(v)
		j.improve(ctx, p.Seed)
	}
	return ctx.Err()
}

func (j *job) cut(v int) {
	c := cut{variable: v, states: j.live[v]}
	for i := range j.inputs {
		in := &j.inputs[i]
		if slices.Contains(in.scope, v) {
			c.inputs = append(c.inputs, i)
		}
		if in.role == barren { // within a slice, its table no longer sums to 1
			in.role = informative
		}
	}
	j.tree.Slice(v)
	j.sizes[v], j.live[v], j.cutset = 1, c.states[:1], append(j.cutset, c)
}

// slices returns how many times j's program runs for one answer.
func (j *job) slices() float64 {
	count := 1.0
	for _, c := range j.cutset {
		count *= float64(len(c.states))
	}
	return count
}

func (j *job) work() float64 { return j.program.MultiplyAdds() * j.slices() }

// tally returns the sum of t over the slices so far.
func (c *compiler) tally(t program.Table, open []int) program.Table {
	if t == none || c.cutset == nil {
		return t
	}
	before := c.builder.Input(open)
	after := c.builder.Keep(c.builder.Plus(before, t))
	c.tallies = append(c.tallies, tally{before, after})
	return after
}

// sumSlices runs every slice but the last, which it leaves loaded.
func (r *Runner) sumSlices(ctx context.Context, j *job, tolerance float64) error {
	m := &r.machine
	var results []program.Table
	for _, t := range j.tallies {
		clear(m.Write(t.before))
		results = append(results, t.after)
	}
	var goal program.Goal
	goal.Set(j.program, results)
	for slice := 1; float64(slice) < j.slices(); slice++ {
		if err := r.execute(ctx, j, &goal); err != nil {
			return err
		}
		for _, t := range j.tallies {
			m.Feed(t.before, t.after)
		}
		j.nextSlice(m, tolerance)
	}
	return nil
}

// nextSlice counts on through the states of the cutset.
func (j *job) nextSlice(m *program.Machine, tolerance float64) {
	for _, c := range j.cutset {
		next := (int(j.live[c.variable][0]) + 1) % len(c.states)
		j.live[c.variable] = c.states[next:][:1]
		for _, i := range c.inputs {
			j.inputs[i].load(m, j.live, tolerance)
		}
		if next != 0 {
			return
		}
	}
}
