package program

import (
	"slices"

	"github.com/juncture/juncture/internal/kernel"
)

// This file serves programs that run once for each step of a sequence.

// A Saved is a copy of a table with all of its range: its scale and its bounds, its
// cells and, if it is wide, their exponents. One that is empty stands for a table of ones.
type Saved []float64

// SavedHeader is how many numbers a [Saved] has before its cells.
const SavedHeader = 3

// Save copies a kept table into the memory of dst.
func (m *Machine) Save(dst Saved, t Table) Saved {
	st := &m.state[t]
	dst = append(append(dst[:0], float64(st.scale), float64(st.Low), float64(st.High)), m.cells(t)...)
	if st.wide() {
		for _, e := range m.exponentsOf(t) {
			dst = append(dst, float64(e))
		}
	}
	return dst
}

// Restore fills the leaf with a table of the same layout, which any machine may have saved.
func (m *Machine) Restore(leaf Table, s Saved) {
	cells := m.Write(leaf)
	if len(s) == 0 {
		for i := range cells {
			cells[i] = 1
		}
		return
	}
	st := &m.state[leaf]
	st.scale, st.Bounds = int64(s[0]), Bounds{int32(s[1]), int32(s[2])}
	if copy(cells, s[SavedHeader:]); st.wide() {
		exponents := m.exponentsOf(leaf)
		for i, e := range s[SavedHeader+len(cells):] {
			exponents[i] = int64(e)
		}
	}
}

// IsZero reports whether every cell is 0. A wide table never is, so its exponents are not reached.
func (s Saved) IsZero() bool {
	return len(s) > 0 && !slices.ContainsFunc(s[SavedHeader:], func(x float64) bool { return x != 0 })
}

// Total returns the sum of the cells, or 1 if s is empty.
func (s Saved) Total() (total Number) {
	if len(s) == 0 {
		return NumberOf(1)
	}
	cells := s[SavedHeader:]
	if s[2] == wideExponent {
		half := len(cells) / 2
		for i, x := range cells[:half] {
			total = total.Plus(scaled(x, int64(cells[half+i])))
		}
		return total
	}
	sum := 0.0
	for _, x := range cells {
		sum += x
	}
	return scaled(sum, int64(s[0]))
}

// Plain returns the cells, and the power of two that scales them, if its bounds show all that are
// positive to lie within 2^±exponent. Otherwise the cells are nil.
func (s Saved) Plain(exponent int) (cells []float64, scale int) {
	if len(s) == 0 || s[1] < float64(-exponent) || s[2] > float64(exponent) {
		return nil, 0
	}
	return s[SavedHeader:], int(s[0])
}

// SetPlain says that the cells have been written as [Saved.Plain] returns them.
func (s Saved) SetPlain(scale, exponent int) {
	s[0], s[1], s[2] = float64(scale), float64(-exponent), float64(exponent)
}

// Floats writes the scaled cells to out. It fails unless they fill it, and all that are positive are at least 2^-exponent.
func (s Saved) Floats(out []float64, exponent int) bool {
	if len(s) != SavedHeader+len(out) || s[2] == wideExponent {
		return false
	}
	for i, x := range s[SavedHeader:] {
		if out[i] = scaled(x, int64(s[0])).Float(); x > 0 && out[i] < power(int64(-exponent)) {
			return false
		}
	}
	return true
}

// Bank declares room for several values of a leaf, end to end. Fill it with [Machine.Write].
func (b *Builder) Bank(cells int) Table {
	b.p.tables = append(b.p.tables, table{cells: cells, kept: true})
	return Table(len(b.p.tables) - 1)
}

// Select makes the leaf stand for the value of this index in a bank. Nothing is copied.
func (m *Machine) Select(leaf, bank Table, index int) {
	m.clock++
	from, to := &m.state[bank], &m.state[leaf]
	to.at, to.scale, to.Bounds, to.version = from.at+index*m.p.tables[leaf].cells, from.scale, from.Bounds, m.clock
}

// Scatter adds each cell of t, times the factor, to sums at its offset or, if they are nil, at its own index.
// Products below the range of floats are 0.
func (m *Machine) Scatter(sums []float64, offsets []int, t Table, factor Number) {
	st := &m.state[t]
	exponent := st.scale + factor.exponent
	if st.wide() || max(exponent, -exponent) >= safeExponent {
		for i := range m.p.tables[t].cells {
			at := i
			if offsets != nil {
				at = offsets[i]
			}
			sums[at] += m.At(t, i).Times(factor).Float()
		}
		return
	}
	cells, scale := m.cells(t), factor.fraction*power(exponent)
	if offsets == nil {
		kernel.AddScaled(sums[:len(cells)], sums[:len(cells)], cells, scale)
	}
	for i, at := range offsets {
		sums[at] += scale * cells[i]
	}
}
