package program

import "github.com/juncture/juncture/internal/kernel"

// This file keeps numbers in range. Each table has a power-of-two scale, and
// bounds on its positive cells that every step carries forward. A step runs on
// plain floats only if the bounds prove that it can neither underflow nor
// overflow. When bounds grow loose the table is measured and centred on 1. A
// table whose cells lie too far apart for one scale gets an exponent for each
// cell, and steps that touch it run on [Number]. So a zero is always a true zero.

const (
	safeExponent  = 1000    // results within 2^±this are exact to rounding
	looseExponent = 480     // two tables within 2^±this are safe to multiply and sum
	wideExponent  = 1 << 20 // the bounds of a table with an exponent for each cell
)

// Bounds say that every positive cell of a table lies from 2^Low to 2^High.
type Bounds struct{ Low, High int32 }

// BoundsOf measures values.
func BoundsOf(values []float64) Bounds {
	least, most := kernel.Extent(values)
	if most == 0 {
		return Bounds{}
	}
	top := NumberOf(most)
	if top.fraction == 0.5 {
		top.exponent--
	}
	return Bounds{int32(NumberOf(least).exponent - 1), int32(top.exponent)}
}

func (b Bounds) within(exponent int32) bool { return b.Low >= -exponent && b.High <= exponent }

func (b Bounds) wide() bool { return b.High == wideExponent }

// settle measures t and moves its cells to the middle of the range.
func (m *Machine) settle(t Table) {
	st, cells := &m.state[t], m.cells(t)
	st.Bounds = BoundsOf(cells)
	if st.within(looseExponent / 2) {
		return
	}
	shift := (st.Low + st.High) / 2
	if !st.within(safeExponent) {
		exponents := m.exponentsOf(t)
		for i, x := range cells {
			n := scaled(x, st.scale)
			cells[i], exponents[i] = n.fraction, n.exponent
		}
		m.narrow(t)
		return
	}
	factor := power(int64(-shift))
	for i := range cells {
		cells[i] *= factor
	}
	st.scale += int64(shift)
	st.Low, st.High = st.Low-shift, st.High-shift
}

func (m *Machine) exponentsOf(t Table) []int64 {
	if len(m.exponents) < len(m.mem) {
		m.exponents = make([]int64, len(m.mem))
	}
	return m.exponents[m.state[t].at:][:m.p.tables[t].cells]
}

// wide describes t's cells, whichever way they are stored. The bounds of a table with one scale keep them from being subnormal.
func (m *Machine) wide(t Table) kernel.Wide {
	if m.state[t].wide() {
		return kernel.Wide{Cells: m.cells(t), Exponents: m.exponentsOf(t)}
	}
	return kernel.Wide{Cells: m.cells(t), Scale: m.state[t].scale}
}

// narrow takes a table that has an exponent for each cell, and gives it one scale if that is enough.
func (m *Machine) narrow(t Table) {
	st, cells, exponents := &m.state[t], m.cells(t), m.exponentsOf(t)
	low, high := int64(1<<61), int64(-1<<61)
	for i, e := range exponents {
		if cells[i] == 0 {
			continue
		}
		if low, high = min(low, e), max(high, e); high-low > 2*safeExponent-100 {
			st.scale, st.Bounds = 0, Bounds{-wideExponent, wideExponent}
			return
		}
	}
	if low > high {
		low, high = 0, 0
	}
	st.scale = low + (high-low)/2
	st.Bounds = Bounds{int32(low - 1 - st.scale), int32(high - st.scale)}
	for i, x := range cells {
		if x != 0 {
			cells[i] = x * power(exponents[i]-st.scale)
		}
	}
}

// At returns cell i of t.
func (m *Machine) At(t Table, i int) Number {
	st := &m.state[t]
	if st.wide() {
		return Number{m.mem[st.at+i], m.exponents[st.at+i]}
	}
	return scaled(m.mem[st.at+i], st.scale)
}
