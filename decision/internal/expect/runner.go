package expect

import (
	"context"
	"math"

	"github.com/juncture/juncture/internal/program"
)

// A Runner lends its arena to one program after another.
type Runner struct {
	Threads int
	// Progress, if set, is told now and then of the multiply-adds that are done.
	Progress func(done float64)

	machine program.Machine
	bound   *job
	done    float64
}

// run brings j's results up to date, and returns the parts that are not all zero.
func (r *Runner) run(ctx context.Context, j *job, tolerance float64) (present Signs, err error) {
	m, fresh := &r.machine, r.bound != j
	if r.bound = j; fresh {
		m.Bind(j.program)
	}
	for _, c := range j.cutset {
		j.live[c.variable], fresh = c.states[:1], true
	}
	for i := range j.inputs {
		in := &j.inputs[i]
		if fresh || in.loaded != in.version {
			in.load(m, j.live, tolerance)
		}
		present |= in.present
	}
	if j.cutset != nil {
		if err := r.sumSlices(ctx, j, tolerance); err != nil {
			return 0, err
		}
		for part, t := range j.means {
			if t != none { // some other slice may have had it
				present |= 1 << part
			}
		}
	}
	if j.goals[present] == nil {
		results := []program.Table{j.weight}
		if j.product != none {
			results = append(results, j.product)
		}
		for part, t := range j.means {
			if present.has(part) {
				results = append(results, t)
			}
		}
		j.goals[present] = new(program.Goal)
		j.goals[present].Set(j.program, results)
	}
	return present, r.execute(ctx, j, j.goals[present])
}

func (r *Runner) execute(ctx context.Context, j *job, goal *program.Goal) error {
	m := &r.machine
	if m.Threads, m.Progress = r.Threads, nil; r.Progress != nil {
		before := r.done
		r.done += j.program.MultiplyAdds()
		m.Progress = func(share float64) { r.Progress(before + share*(r.done-before)) }
		defer r.Progress(r.done)
	}
	return m.Run(ctx, goal)
}

func (in *input) load(m *program.Machine, live [][]int32, tolerance float64) {
	source := in.source
	source.Scope, in.loaded, in.present = in.scope, in.version, 0
	if in.whole != none {
		if m.Load(in.whole, &source, live); in.role == factor || in.role == tilt {
			m.Exponentiate(in.whole, -1/tolerance)
		}
	}
	for part, t := range in.slots {
		if t == none {
			continue
		}
		if m.Load(t, &source, live); extract(m.Write(t), part) {
			in.present |= 1 << part
		}
		switch {
		case in.role == term:
			m.Measure(t)
		case part == gain:
			m.ExponentiateLessOne(t, -1/tolerance)
		default:
			m.ExponentiateLessOne(t, 1/tolerance)
		}
	}
}

// extract replaces utilities by one of their parts, and reports whether any is not zero.
func extract(cells []float64, part int) (found bool) {
	for i, x := range cells {
		switch ruined := x < -math.MaxFloat64; {
		case part == gain && x > 0:
			found = true
		case part == loss && x < 0 && !ruined:
			cells[i], found = -x, true
		case part == ruin && ruined:
			cells[i], found = 1, true
		default:
			cells[i] = 0
		}
	}
	return found
}
