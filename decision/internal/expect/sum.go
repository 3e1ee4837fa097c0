package expect

import (
	"context"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/internal/slab"
)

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
