package explain

import (
	"iter"
	"slices"

	"github.com/juncture/juncture/internal/program"
)

// A curve gives the weight of the evidence as a function of one parameter x. It is
// rest + x own + (1-x) others, where a Markov factor has no others.
type curve struct {
	table             *table
	cell, index       int    // in its table, and among all parameters
	value, complement number // x, and the sum of the rest of its row
	rest, own, others split
	slope             signed   // the derivative, times the square of the total
	mixture           *mixture // in place of rest, own and others, under Jeffrey evidence
}

// odds returns the weight, at some scale, when x and its complement are in the given ratio.
func (c *curve) odds(value, complement number) split {
	if c.mixture != nil {
		return c.mixture.odds(value, complement)
	}
	low, high := c.ends()
	return low.times(complement).plus(high.times(value))
}

// ends returns the weights at which the odds of x are 0 and infinite. A factor's weight is its own odds.
func (c *curve) ends() (low, high split) {
	if c.table.kind == Factor {
		return c.rest, c.own
	}
	return c.rest.plus(c.others), c.rest.plus(c.own)
}

// width returns the number of cells in a row of t that vary together.
func (s *Sensitivity) width(t *table) int {
	if t.kind == Factor {
		return 1
	}
	return len(s.network.Variables[t.variable].States)
}

// curves visits those that are not flat. Each is valid until the next.
func (s *Sensitivity) curves() iter.Seq[*curve] {
	if s.branches != nil {
		return s.mixedCurves
	}
	return func(yield func(*curve) bool) {
		w, first := walker{Sensitivity: s, yield: yield}, 0
		for i := range s.tables {
			t := &s.tables[i]
			if s.gradients[holds].By[t.factor] != nil && (t.kind == Factor || s.width(t) > 1) && !w.visitTable(t, first) {
				return
			}
			first += len(t.values)
		}
	}
}

// A walker makes curves from gradients. It finds each sum over all but one by adding
// what lies before and after: to subtract the one would lose a small remainder.
type walker struct {
	*Sensitivity
	yield func(*curve) bool
	curve curve
	by    [2][]number // of the table, by side
	rows  []row       // those with a derivative, last first
	cells []cell      // their non-zero cells, last first
}

// A mass is some cells' share of the weight of the evidence, and the sum of their values.
type mass struct {
	weight split
	value  number
}

type row struct {
	at    int
	sum   mass
	after split // the weight of the later rows
}

type cell struct {
	own, after mass // after is that of the later cells in the row
}

func (m *mass) add(other *mass) {
	m.weight, m.value = m.weight.plus(other.weight), m.value.Plus(other.value)
}

// mean returns the derivative by the cells together, if they keep their proportions.
func (m *mass) mean() split {
	return split{m.weight[holds].Over(m.value), m.weight[fails].Over(m.value)}
}

func (w *walker) at(cell int) split { return split{w.by[holds][cell], w.by[fails][cell]} }

func (w *walker) visitTable(t *table, first int) bool {
	width, c := w.width(t), &w.curve
	w.by = [2][]number{w.gradients[holds].By[t.factor], w.gradients[fails].By[t.factor]}
	w.rows, w.cells, c.table = w.rows[:0], w.cells[:0], t
	var before, after split
	for at := len(t.values) - width; at >= 0; at -= width {
		if isZero(w.by[holds][at:at+width]) && isZero(w.by[fails][at:at+width]) {
			continue
		}
		var sum mass
		for i := at + width - 1; i >= at; i-- {
			if t.values[i] != 0 {
				value := program.NumberOf(t.values[i])
				own := mass{w.at(i).times(value), value}
				w.cells = append(w.cells, cell{own, sum})
				sum.add(&own)
			}
		}
		w.rows, after = append(w.rows, row{at, sum, after}), after.plus(sum.weight)
	}
	for _, r := range slices.Backward(w.rows) {
		if c.rest, before = before.plus(r.after), before.plus(r.sum.weight); !w.visitRow(&r, width, first) {
			return false
		}
	}
	return true
}

func isZero(numbers []number) bool {
	return !slices.ContainsFunc(numbers, func(x number) bool { return !x.IsZero() })
}

func (w *walker) visitRow(r *row, width, first int) bool {
	c, t := &w.curve, w.curve.table
	before, whole := mass{}, split{}
	if t.kind != Factor {
		whole = r.sum.mean()
	}
	for c.cell = r.at; c.cell < r.at+width; c.cell++ {
		c.index, c.own = first+c.cell, w.at(c.cell)
		if t.values[c.cell] == 0 {
			c.value, c.complement, c.others = number{}, r.sum.value, whole
		} else {
			next := &w.cells[len(w.cells)-1]
			w.cells = w.cells[:len(w.cells)-1]
			next.after.add(&before)
			before.add(&next.own)
			c.value, c.complement, c.others = next.own.value, next.after.value, w.covary(&next.after, r.at, width)
		}
		if t.kind == Factor {
			c.complement = program.NumberOf(1)
		}
		if c.findSlope(); !c.slope.size.IsZero() && !w.yield(c) {
			return false
		}
	}
	return true
}

// covary returns the derivative by the rest of the row together. If it is all zero, its cells take equal shares.
func (w *walker) covary(others *mass, at, width int) (sum split) {
	if !others.value.IsZero() {
		return others.mean()
	}
	share := program.NumberOf(1 / float64(max(width-1, 1)))
	for cell := at; cell < at+width; cell++ {
		if cell != w.curve.cell {
			sum = sum.plus(w.at(cell))
		}
	}
	return sum.times(share)
}

// findSlope works out the quotient rule, without the terms that are known to cancel.
func (c *curve) findSlope() {
	rest, own, others := &c.rest, &c.own, &c.others
	if own.isZero() && others.isZero() {
		c.slope = signed{}
		return
	}
	up := own[holds].Times(rest[fails].Plus(others[fails])).Plus(rest[holds].Times(others[fails]))
	down := others[holds].Times(rest[fails].Plus(own[fails])).Plus(rest[holds].Times(own[fails]))
	c.slope = difference(up, down)
}
