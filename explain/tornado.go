package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/program"
)

// DefaultSpread halves and doubles the odds of each parameter.
const DefaultSpread = 2

// A Tornado ranks the parameters by how far the hypothesis swings with each.
type Tornado struct {
	// Spread is the factor by which a parameter's odds, or a Markov weight, are lowered and raised.
	Spread float64 `json:"spread"`
	// Parameters counts those of the model, and Relevant those whose derivative is not 0.
	Parameters int `json:"parameters"`
	Relevant   int `json:"relevant"`
	// Bars has the widest swing first, and among equals the steepest derivative.
	Bars []Bar `json:"bars"`
}

// A Bar shows the hypothesis with one parameter lowered and raised.
type Bar struct {
	Parameter
	Lowered Point `json:"lowered"`
	Raised  Point `json:"raised"`
	// Swing is the distance between the two probabilities.
	Swing float64 `json:"swing"`
}

// A Point is a value of a parameter, with the probability of the hypothesis there.
type Point struct {
	Value       float64 `json:"value"`
	Probability float64 `json:"probability"`
}

// Tornado returns the top bars, or if top is 0 those of all relevant parameters. A spread of 0
// means [DefaultSpread]. No factor moves the odds of a 0 or a 1, so their bars have no width.
// The two probabilities of a binary row are one parameter, and only the smaller is listed.
func (s *Sensitivity) Tornado(spread float64, top int) (*Tornado, error) {
	if spread = cmp.Or(spread, DefaultSpread); !(spread > 1) || math.IsInf(spread, 0) {
		return nil, fmt.Errorf("the spread must be a factor above 1, but is %g", spread)
	}
	result := &Tornado{Spread: spread, Parameters: s.count(), Bars: []Bar{}}
	up, gap := program.NumberOf(spread), program.NumberOf(spread-1).Times(program.NumberOf(spread+1))
	type entry struct {
		curve
		swing number
	}
	best := ranking[entry]{top: top, order: func(a, b *entry) int {
		return cmp.Or(descending(a.swing, b.swing), descending(a.slope.size, b.slope.size), a.index-b.index)
	}}
	for c := range s.curves() {
		if result.Relevant++; s.mirrors(c) {
			continue
		}
		lowered, raised := c.odds(c.value, c.complement.Times(up)), c.odds(c.value.Times(up), c.complement)
		swing := c.slope.size.Times(c.value).Times(c.complement).Times(gap)
		if c.mixture != nil {
			swing = difference(raised[holds].Times(lowered[fails]), lowered[holds].Times(raised[fails])).size
		}
		best.add(entry{*c, swing.Over(lowered.total().Times(raised.total()))})
	}
	for _, c := range best.sorted() {
		result.Bars = append(result.Bars, Bar{
			s.parameter(&c.curve), c.point(c.value, c.complement.Times(up)), c.point(c.value.Times(up), c.complement), c.swing.Float(),
		})
	}
	return result, nil
}

// mirrors reports whether c belongs to the larger probability of a binary row.
func (s *Sensitivity) mirrors(c *curve) bool {
	return s.width(c.table) == 2 && (c.complement.Less(c.value) || c.complement == c.value && c.cell%2 == 1)
}

// point returns the curve where the parameter has the given odds.
func (c *curve) point(value, complement number) Point {
	whole := complement
	if c.table.kind != Factor {
		whole = whole.Plus(value)
	}
	return Point{finite(value.Over(whole).Float()), c.odds(value, complement).probability()}
}

func descending(a, b number) int {
	switch {
	case b.Less(a):
		return -1
	case a.Less(b):
		return 1
	}
	return 0
}

// A ranking keeps the first few entries in some order, or all of them if top is not positive.
type ranking[T any] struct {
	top     int
	order   func(a, b *T) int
	entries []T
	full    bool // the first top entries are in order
}

func (r *ranking[T]) add(entry T) {
	r.entries = append(r.entries, entry)
	if last := len(r.entries) - 1; r.full && r.order(&r.entries[last], &r.entries[r.top-1]) >= 0 {
		r.entries = r.entries[:last]
	} else if r.top > 0 && last/2 >= r.top {
		r.entries, r.full = r.sorted(), true
	}
}

func (r *ranking[T]) sorted() []T {
	places := make([]*T, len(r.entries))
	for i := range places {
		places[i] = &r.entries[i]
	}
	if slices.SortFunc(places, r.order); r.top > 0 {
		places = places[:min(r.top, len(places))]
	}
	first := make([]T, len(places))
	for i, entry := range places {
		first[i] = *entry
	}
	return first
}
