package expect

import (
	"context"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/internal/slab"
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

// A Sum is a compiled [Question]. It may be answered again after its tables change.
type Sum struct {
	Cost

	graph   *Graph
	pools   []*pool // the answer first
	direct  []direct
	jobs    []*job
	runners []Runner // one for each job, if the sum is resident
	spreads []program.Spread
	next    int // the spread that is due
	scratch []float64
}

// A direct is a term of which every variable is known.
type direct struct {
	*Table
	pool *pool
}

// Reside gives each of s's programs an arena of its own, so that a later answer
// recomputes only what changed. It adds those arenas up in s.Bytes.
func (s *Sum) Reside() {
	const leafBytes = 1500 // of the steps and the machine, which outweigh small tables
	s.runners, s.Bytes = make([]Runner, len(s.jobs)), 0
	for _, j := range s.jobs {
		s.Bytes += j.bytes(s.graph) + leafBytes*float64(len(j.inputs))
	}
}

// Time estimates one answer in nanoseconds. It is the same on every machine.
func (s *Sum) Time() float64 {
	time := 100 + 2*nanosPerWork*s.Work
	for _, j := range s.jobs {
		time += 200 + 60*float64(len(j.inputs))
	}
	return time
}

// Answer writes the expected sum for each state of the axes to out. It writes NaN
// where it finds that the state cannot arise. It fails only when ctx ends.
func (s *Sum) Answer(ctx context.Context, r *Runner, out []float64) error {
	clear(out)
	s.next, s.pools[0].values = 0, out
	for _, p := range s.pools[1:] {
		p.values = slab.Zeroed(p.values, int(s.graph.Cells(p.axes)))
	}
	for _, t := range s.direct {
		s.adder(t.pool, t.Scope).Add(t.pool.values, t.Values(), 1)
	}
	for i, j := range s.jobs {
		runner := r
		if s.runners != nil {
			runner = &s.runners[i]
			runner.Threads = r.Threads
		}
		present, err := runner.run(ctx, j, s.graph.Tolerance)
		if err != nil {
			return err
		}
		s.collect(&runner.machine, j, present)
	}
	for _, p := range s.pools[1:] {
		s.adder(s.pools[0], func() []int { return p.axes }).Add(out, p.values, 1)
	}
	s.pools[0].values = nil
	return ctx.Err()
}

// axes returns the graph's numbers for the variables of one of j's tables.
func (j *job) axes(t program.Table) (axes []int) {
	for _, v := range j.program.Axes(t) {
		axes = append(axes, j.variables[v])
	}
	return axes
}

// collect adds a job's results to its pool.
func (s *Sum) collect(m *program.Machine, j *job, present Signs) {
	out := j.pool.values
	if j.product != none {
		s.adder(j.pool, func() []int { return j.axes(j.product) }).Add(out, s.equivalents(m, j, present), 1)
	}
	for part, t := range j.means {
		if t == none || j.product != none {
			continue
		}
		spread := s.adder(j.pool, func() []int { return j.axes(t) })
		switch {
		case !present.has(part):
		case part == ruin:
			spread.Add(out, s.translate(m, j, t, ruinous), 1)
		default:
			cells, scale := m.Floats(t)
			spread.Add(out, cells, [...]float64{gain: 1, loss: -1}[part]*scale)
		}
	}
	spread := s.adder(j.pool, func() []int { return j.axes(j.weight) })
	for i := range j.size(j.weight) {
		if m.At(j.weight, i).IsZero() {
			spread.Add(out, s.translate(m, j, j.weight, impossible), 1)
			break
		}
	}
}

func (j *job) size(t program.Table) int {
	cells := 1
	for _, v := range j.program.Axes(t) {
		cells *= j.sizes[v]
	}
	return cells
}

func (s *Sum) translate(m *program.Machine, j *job, t program.Table, f func(program.Number) float64) []float64 {
	s.scratch = s.scratch[:0]
	for i := range j.size(t) {
		s.scratch = append(s.scratch, f(m.At(t, i)))
	}
	return s.scratch
}

// equivalents returns the certainty equivalent for each cell of j's product. Where the product is
// near 1, as it is under a great tolerance, its distance from 1 is taken from the parts.
func (s *Sum) equivalents(m *program.Machine, j *job, present Signs) []float64 {
	for part, t := range j.means {
		if t != none && j.offsets[part] == nil {
			axes, source := j.program.Axes(j.product), program.NewSource(slices.Clip(j.program.Axes(t)), j.sizes, nil)
			// An axis that only the product has gets the stride 0.
			source.Scope, source.Strides = append(source.Scope, axes...), append(source.Strides, make([]int, len(axes))...)
			j.offsets[part] = source.Offsets(axes, j.live)
		}
	}
	tolerance, values := s.graph.Tolerance, s.translate(m, j, j.product, logarithm)
	for i, log := range values {
		var shares [parts]float64
		for part, t := range j.means {
			if present.has(part) {
				shares[part] = m.At(t, j.offsets[part][i]).Float()
			}
		}
		if shares[gain]+shares[loss] < 0.5 && !math.IsNaN(log) {
			log = math.Log1p(math.Copysign(1, tolerance) * (shares[loss] - shares[gain]))
		}
		values[i] = -tolerance * log
	}
	return values
}

func logarithm(x program.Number) float64 {
	if x.IsZero() {
		return math.NaN()
	}
	return x.Log()
}

func ruinous(chance program.Number) float64 {
	if chance.IsZero() {
		return 0
	}
	return math.Inf(-1)
}

func impossible(weight program.Number) float64 {
	if weight.IsZero() {
		return math.NaN()
	}
	return 0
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
