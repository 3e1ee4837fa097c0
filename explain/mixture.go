package explain

import (
	"iter"
	"math"

	"github.com/juncture/juncture/internal/program"
)

// By Jeffrey's rule the hypothesis has a fixed mixture of its probabilities given each state of the revised variable.
// So a parameter's curve is a mixture too, of one for each state.

// A branch is the case with the revised variable in one state, and its share of the mixture.
type branch struct {
	*Sensitivity
	share number
}

// A mixture holds the curves of the branches in which a parameter matters, and the weight of the others.
type mixture struct {
	curves []curve
	shares []number
	flat   split
}

// mixedCurves is [Sensitivity.curves] for a case that has branches.
func (s *Sensitivity) mixedCurves(yield func(*curve) bool) {
	heads, pulls := make([]*curve, len(s.branches)), make([]func() (*curve, bool), len(s.branches))
	for i, b := range s.branches {
		next, stop := iter.Pull(b.curves())
		defer stop()
		pulls[i] = next
		heads[i], _ = next()
	}
	for {
		var c curve
		for _, head := range heads {
			if head != nil && (c.table == nil || head.index < c.index) {
				c = *head
			}
		}
		if c.table == nil {
			return
		}
		m, slopes := new(mixture), map[bool]number{}
		for i, b := range s.branches {
			head := heads[i]
			if head == nil || head.index != c.index {
				m.flat = m.flat.plus(b.total.scaled(b.share))
				continue
			}
			m.curves, m.shares = append(m.curves, *head), append(m.shares, b.share)
			slopes[head.slope.negative] = slopes[head.slope.negative].Plus(head.slope.size.Times(b.share).Over(b.square))
			heads[i], _ = pulls[i]()
		}
		if c.mixture, c.slope = m, difference(slopes[false], slopes[true]); !c.slope.size.IsZero() && !yield(&c) {
			return
		}
	}
}

// odds is [curve.odds]. It is zero where some branch is impossible.
func (m *mixture) odds(value, complement number) split {
	sum := m.flat
	for i := range m.curves {
		own := m.curves[i].odds(value, complement)
		if own.isZero() {
			return own
		}
		sum = sum.plus(own.scaled(m.shares[i]))
	}
	return sum
}

// A station is a log odds of the parameter, with what each curve adds to the probability there, and by how much their sum is too high.
type station struct {
	at, excess float64
	terms      []float64
}

// solve returns the odds nearest to the given ones at which the mixture has the wanted probability. They are never 0 or infinite.
func (m *mixture) solve(value, complement number, wanted float64) (odds number, ok bool) {
	const furthest = 700
	visit := func(at float64) station {
		s := station{at: at, excess: m.flat[holds].Float() - wanted}
		for i := range m.curves {
			term := m.curves[i].odds(program.NumberOf(math.Exp(at)), program.NumberOf(1)).scaled(m.shares[i])[holds].Float()
			s.terms, s.excess = append(s.terms, term), s.excess+term
		}
		return s
	}
	from, best := visit(min(max(value.Log()-complement.Log(), -furthest), furthest)), math.Inf(1)
	for _, end := range []float64{-furthest, furthest} {
		if at, found := firstRoot(from, visit(end), visit); found && math.Abs(at-from.at) < math.Abs(best-from.at) {
			best, ok = at, true
		}
	}
	return program.NumberOf(math.Exp(min(best, furthest))), ok
}

// firstRoot bisects towards the first place after near where the excess changes its sign. Each
// term only rises or only falls, so their ends bound the sum and rule most of the way out.
func firstRoot(near, far station, visit func(at float64) station) (at float64, found bool) {
	const fine = 1.0 / 64
	low, high := near.excess, near.excess
	for i, term := range near.terms {
		low, high = low+min(far.terms[i]-term, 0), high+max(far.terms[i]-term, 0)
	}
	middle, crosses := (near.at+far.at)/2, (near.excess < 0) != (far.excess < 0)
	switch width := math.Abs(far.at - near.at); {
	case !crosses && (width < fine || low >= 0 || high <= 0):
		return 0, false
	case width < 1e-12:
		return middle, true
	}
	between := visit(middle)
	if at, found = firstRoot(near, between, visit); found {
		return at, true
	}
	return firstRoot(between, far, visit)
}
