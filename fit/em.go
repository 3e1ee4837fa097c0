package fit

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// A point is a choice of values, with what the data makes of it.
type point struct {
	values     []float64
	statistics *Statistics
	cases      []float64 // expected and imaginary
	objective  float64
}

// An ascent is EM from one start.
type ascent struct {
	*Fitter
	source Source
	tables []table // those that the data has a bearing on
	start  int

	at         *point
	iterations int
	converged  bool
	reach      float64 // the longest extrapolation that may be tried
}

// scoutTolerance is how closely a random start is followed before the best of them is chosen.
const scoutTolerance = 1e-6

// Run fits the tables to the source, by EM if any of its rows is incomplete.
//
// See Dempster, Laird and Rubin (1977), J. R. Stat. Soc. B 39(1), 1-38; and, for the
// extrapolation, Varadhan and Roland (2008), Scand. J. Stat. 35(2), 335-353.
func (f *Fitter) Run(ctx context.Context, source Source) (*Result, error) {
	first, err := source.Expect(ctx, f.start)
	if err != nil {
		return nil, err
	}
	if first.Incomplete == 0 {
		return f.Merge(first)
	}
	if err := f.check(first); err != nil {
		return nil, err
	}
	best := &ascent{Fitter: f, source: source, tables: f.informed(first)}
	if values := f.opened(1e-2); slices.Equal(values, f.values) {
		best.move(best.point(values, first))
	} else if err := best.begin(ctx, values); err != nil {
		return nil, err
	}
	if err := best.climb(ctx, f.options.Tolerance); err != nil {
		return nil, err
	}
	starts, iterations := 1, best.iterations
	if shaken, more := best.restarts(); more > 0 {
		rival, spent, err := best.scout(ctx, shaken, more)
		if err != nil {
			return nil, err
		}
		// A rival that only relabels a hidden variable's states must not displace the given start.
		if starts, iterations = starts+more, iterations+spent; rival.at.objective > best.at.objective+best.margin(max(f.options.Tolerance*100, 1e-12)) {
			best = rival
		}
	}
	result, err := f.result(best.tables, best.at.values, best.at.statistics)
	if err != nil {
		return nil, err
	}
	result.Iterations, result.Runs, result.Converged = iterations, starts, best.converged
	return result, nil
}

// restarts returns how many random starts follow the first, and the tables that they draw afresh.
func (a *ascent) restarts() (shaken []table, more int) {
	for _, t := range a.tables {
		if !slices.ContainsFunc(t.variables, func(v int) bool { return a.at.statistics.Families[v] > 0 }) {
			shaken = append(shaken, t)
		}
	}
	switch {
	case a.options.Runs > 0 && shaken == nil:
		return a.tables, a.options.Runs - 1
	case a.options.Runs > 0:
		return shaken, a.options.Runs - 1
	case shaken == nil || a.options.Update:
		return nil, 0
	}
	return shaken, DefaultRuns - 1
}

// scout climbs some way from each random start, and from the best of them to the end.
func (a *ascent) scout(ctx context.Context, shaken []table, starts int) (best *ascent, iterations int, err error) {
	for start := 1; start <= starts; start++ {
		next := &ascent{Fitter: a.Fitter, source: a.source, tables: a.tables, start: start}
		if err := next.begin(ctx, a.shake(shaken, rand.New(rand.NewPCG(a.options.Seed, uint64(start))))); err != nil {
			return nil, 0, err
		}
		if err := next.climb(ctx, max(scoutTolerance, a.options.Tolerance)); err != nil {
			return nil, 0, err
		}
		if iterations += next.iterations; best == nil || next.at.objective > best.at.objective+best.margin(1e-12) {
			best = next
		}
	}
	iterations -= best.iterations
	err = best.climb(ctx, a.options.Tolerance)
	return best, iterations + best.iterations, err
}

// shake returns the present values with some tables drawn uniformly from all distributions.
func (a *ascent) shake(tables []table, rng *rand.Rand) []float64 {
	values := slices.Clone(a.at.values)
	for _, t := range tables {
		for at := t.from; at < t.to; at += t.width {
			for cell := at; cell < at+t.width; cell++ {
				if values[cell] = 0; a.open(cell) {
					values[cell] = rng.ExpFloat64() + 1e-3
				}
			}
			normalise(values[at : at+t.width])
		}
	}
	return values
}

func (a *ascent) margin(share float64) float64 { return share * math.Abs(a.at.objective) }

func (a *ascent) point(values []float64, s *Statistics) *point {
	return &point{values, s, a.posterior(a.tables, s), s.LogLikelihood + a.logPrior(a.tables, values)}
}

// expect is the E-step.
func (a *ascent) expect(ctx context.Context, values []float64) (*point, error) {
	s, err := a.source.Expect(ctx, a.network(a.tables, values))
	if err != nil {
		return nil, err
	}
	if math.IsInf(s.LogLikelihood, -1) {
		return &point{objective: s.LogLikelihood}, ctx.Err()
	}
	if err := s.check(a.given); err != nil {
		return nil, err
	}
	return a.point(values, s), ctx.Err()
}

func (a *ascent) begin(ctx context.Context, values []float64) error {
	p, err := a.expect(ctx, values)
	if err != nil {
		return err
	}
	if p.statistics == nil {
		return fmt.Errorf("some row %w", ErrImpossible)
	}
	a.move(p)
	return nil
}

func (a *ascent) move(p *point) {
	if a.at = p; a.options.Watch != nil {
		a.options.Watch(Step{a.start, a.iterations, p.objective})
	}
}

// try moves to the values unless the objective is lower there.
func (a *ascent) try(ctx context.Context, values []float64) (moved bool, err error) {
	p, err := a.expect(ctx, values)
	if a.iterations++; err != nil || !(p.objective >= a.at.objective) {
		return false, err
	}
	a.move(p)
	return true, nil
}

// climb takes rounds of an EM step and an extrapolation, until one gains too little.
func (a *ascent) climb(ctx context.Context, tolerance float64) error {
	for a.converged = false; !a.converged && a.iterations < a.options.MaxIterations; {
		before := a.at
		moved, err := a.try(ctx, a.maximise(a.tables, before.cases))
		if err != nil {
			return err
		}
		if a.converged = !moved; a.converged { // only rounding can make an EM step fall
			return nil
		}
		whole := a.options.Plain
		if !whole && a.iterations < a.options.MaxIterations {
			if whole, err = a.leap(ctx, before); err != nil {
				return err
			}
		}
		a.converged = whole && a.at.objective-before.objective <= a.margin(tolerance)
	}
	return nil
}

// leap follows the curve through the point before, the present one and EM's next, as SQUAREM does.
// It works on square roots, in which distance is Fisher's. It reports whether the leap settled anything:
// a long one that fails only says that the next must be shorter.
func (a *ascent) leap(ctx context.Context, before *point) (settled bool, err error) {
	const growth = 4
	next := a.maximise(a.tables, a.at.cases)
	a.reach = max(a.reach, growth)
	length := min(a.stepLength(before.values, next), a.reach)
	for _, t := range a.tables {
		for at := t.from; length > 1 && at < t.to; at += t.width {
			for cell := at; cell < at+t.width; cell++ {
				first, second := differences(before.values[cell], a.at.values[cell], next[cell])
				root := math.Sqrt(before.values[cell]) + length*(2*first+length*second)
				if next[cell] > 0 { // EM takes long to come back from near 0
					next[cell] = max(max(root, 0)*root, next[cell]/100)
				}
			}
			normalise(next[at : at+t.width])
		}
	}
	moved, err := a.try(ctx, next)
	if !moved {
		a.reach = length / growth
	} else if length == a.reach {
		a.reach *= growth
	}
	return moved || length <= growth, err
}

// differences returns the first and the second difference of three values' square roots.
func differences(x, y, z float64) (first, second float64) {
	x, y, z = math.Sqrt(x), math.Sqrt(y), math.Sqrt(z)
	return y - x, (z - y) - (y - x)
}

// stepLength returns how many steps' worth to extrapolate. It is rounded to a coarse
// grid, so that sources that differ only in their rounding take the same path.
func (a *ascent) stepLength(before, next []float64) float64 {
	var speed, bend float64
	for _, t := range a.tables {
		for at := t.from; at < t.to; at += t.width {
			cases := sum(a.at.cases[at : at+t.width])
			for cell := at; cell < at+t.width; cell++ {
				first, second := differences(before[cell], a.at.values[cell], next[cell])
				speed, bend = speed+cases*first*first, bend+cases*second*second
			}
		}
	}
	if !(speed > bend) {
		return 1
	}
	return math.Exp2(math.Round(2*math.Log2(speed/bend)) / 4)
}
