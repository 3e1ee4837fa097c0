package explain

import (
	"cmp"
	"fmt"
	"math"

	"github.com/juncture/juncture/internal/program"
)

// A Goal is a probability for the hypothesis to reach.
type Goal struct {
	Probability float64
	// Absolute measures a change as a difference. Otherwise it is a ratio of odds, by
	// which 0.001 is as far from 0.01 as 0.5 is from 0.91, and 0 and 1 are furthest of all.
	Absolute bool
}

// A Tuning lists the ways to reach a wanted probability by changing one parameter.
type Tuning struct {
	Wanted float64 `json:"wanted"`
	// Met says that the hypothesis has that probability already, so that no change is listed.
	Met bool `json:"met"`
	// Changes has the smallest first. It is empty if no single parameter will do.
	Changes []Change `json:"changes"`
}

// A Change is a new value for a parameter.
type Change struct {
	Parameter
	To float64 `json:"to"`
	// LogOdds is the change in the parameter's log odds, or in the logarithm of a
	// Markov weight. It is nil where that is infinite: from or to 0 or 1.
	LogOdds *float64 `json:"log_odds,omitempty"`
}

// Reach returns the top changes that meet the goal, or all of them if top is 0. It lists
// none that makes the evidence impossible, or that needs a value that a float64 cannot hold.
func (s *Sensitivity) Reach(goal Goal, top int) (*Tuning, error) {
	if !(goal.Probability >= 0 && goal.Probability <= 1) {
		return nil, fmt.Errorf("the wanted probability must be from 0 to 1, but is %g", goal.Probability)
	}
	wanted := split{program.NumberOf(math.Abs(goal.Probability)), program.NumberOf(1 - goal.Probability)}
	result := &Tuning{Wanted: goal.Probability, Met: excess(s.total, wanted).size.IsZero(), Changes: []Change{}}
	if result.Met {
		return result, nil
	}
	type entry struct {
		curve
		to, step, logOdds float64
	}
	best := ranking[entry]{top: top, order: func(a, b *entry) int {
		byStep, byOdds := larger(b.step, a.step), larger(b.logOdds, a.logOdds)
		if goal.Absolute {
			return cmp.Or(byStep, byOdds, a.index-b.index)
		}
		return cmp.Or(byOdds, byStep, a.index-b.index)
	}}
	listed := -1
	for c := range s.curves() {
		value, complement, ok := c.solve(wanted)
		if !ok {
			continue
		}
		// Of a binary row, the probability that ends up smaller has the more exact digits.
		ends := difference(value, complement)
		if s.width(c.table) == 2 && (!ends.negative && !ends.size.IsZero() || c.cell%2 == 1 && listed == c.index-1) {
			continue
		}
		if to := c.point(value, complement).Value; to != c.table.values[c.cell] && c.meets(to, wanted) {
			listed = c.index
			best.add(entry{*c, to, to - c.table.values[c.cell], value.Times(c.complement).Log() - complement.Times(c.value).Log()})
		}
	}
	for _, c := range best.sorted() {
		change := Change{Parameter: s.parameter(&c.curve), To: c.to}
		if math.Abs(c.logOdds) < math.Inf(1) {
			change.LogOdds = new(c.logOdds)
		}
		result.Changes = append(result.Changes, change)
	}
	return result, nil
}

// excess is positive if s favours the hypothesis more than is wanted.
func excess(s, wanted split) signed {
	return difference(s[holds].Times(wanted[fails]), s[fails].Times(wanted[holds]))
}

// solve returns the odds of the parameter at which the curve has the wanted odds.
func (c *curve) solve(wanted split) (value, complement number, ok bool) {
	if c.mixture != nil {
		value, ok = c.mixture.solve(c.value, c.complement, wanted.probability())
		return value, program.NumberOf(1), ok
	}
	low, high := c.ends()
	from, to := excess(low, wanted), excess(high, wanted)
	if from.size.IsZero() || to.size.IsZero() {
		return from.size, to.size, !c.odds(from.size, to.size).isZero() && (c.table.kind != Factor || !to.size.IsZero())
	}
	return from.size, to.size, from.negative != to.negative
}

// meets reports whether the rounded value x still gives the wanted odds.
func (c *curve) meets(x float64, wanted split) bool {
	const tolerance = 1e-6
	complement := 1.0
	if c.table.kind != Factor {
		complement -= x
	}
	got := c.odds(program.NumberOf(x), program.NumberOf(complement))
	scale := got[holds].Times(wanted[fails]).Times(program.NumberOf(tolerance))
	return !got.isZero() && !scale.Less(excess(got, wanted).size)
}
