package program

import "slices"

// A Source is a table outside the machine, with its last variable fastest.
type Source struct {
	Scope   []int
	Strides []int
	Values  []float64
	Bounds  Bounds
}

// NewSource describes values over the scope, given the number of states of each variable.
func NewSource(scope, cards []int, values []float64) Source {
	strides := make([]int, len(scope))
	for i, stride := len(scope)-1, 1; i >= 0; i-- {
		strides[i] = stride
		stride *= cards[scope[i]]
	}
	return Source{scope, strides, values, BoundsOf(values)}
}

// At returns the cell at the first live state of every variable.
func (s *Source) At(live [][]int32) Number { return NumberOf(s.Values[s.Index(live)]) }

// Index returns where that cell lies.
func (s *Source) Index(live [][]int32) int {
	at := 0
	for i, v := range s.Scope {
		at += int(live[v][0]) * s.Strides[i]
	}
	return at
}

// Offsets returns where the live states of some of the source's variables lie, the last one fastest.
func (s *Source) Offsets(variables []int, live [][]int32) []int {
	offsets := []int{0}
	for _, v := range slices.Backward(variables) {
		offsets = extend(offsets, live[v], s.Strides[slices.Index(s.Scope, v)])
	}
	return offsets
}

// Write returns the cells of the leaf t for the caller to fill. If it writes
// anything but 0 and 1, it must then call [Machine.Measure].
func (m *Machine) Write(t Table) []float64 {
	m.clock++
	st := &m.state[t]
	st.scale, st.version, st.Bounds = 0, m.clock, Bounds{}
	return m.cells(t)
}

// Measure finds the range of a leaf that was just written.
func (m *Machine) Measure(t Table) { m.settle(t) }

// Load fills the leaf t with the part of a source in which each variable v
// takes the states live[v]. Variables with one live state are not axes of t.
func (m *Machine) Load(t Table, source *Source, live [][]int32) {
	cells := m.Write(t)
	inner, outer := m.locate(t, source, live)
	contiguous := len(inner) >= 16 && inner[len(inner)-1] == len(inner)-1 && slices.IsSorted(inner)
	for i, at := range outer {
		to, from := cells[i*len(inner):][:len(inner)], source.Values[at:]
		if contiguous {
			copy(to, from)
			continue
		}
		for j, offset := range inner {
			to[j] = from[offset]
		}
	}
	m.bound(t, source)
}

// AddTo is the reverse of [Machine.Load]: it adds t, times the factor, to a table laid out as the source is.
func (m *Machine) AddTo(sums []float64, t Table, factor Number, source *Source, live [][]int32) {
	cells, scale := m.floats(t, factor)
	inner, outer := m.locate(t, source, live)
	for i, at := range outer {
		from, to := cells[i*len(inner):][:len(inner)], sums[at:]
		for j, offset := range inner {
			to[offset] += scale * from[j]
		}
	}
}

// AddLanesTo is the reverse of [Machine.LoadLanes].
func (m *Machine) AddLanesTo(sums []float64, t Table, offsets, starts []int) {
	cells, scale := m.floats(t, NumberOf(1))
	for i, offset := range offsets {
		from, to := cells[i*len(starts):][:len(starts)], sums[offset:]
		for lane, start := range starts {
			to[start] += scale * from[lane]
		}
	}
}

// floats returns t times the factor, as cells and a scale. Products below the range of floats are 0.
func (m *Machine) floats(t Table, factor Number) (cells []float64, scale float64) {
	st := &m.state[t]
	if exponent := st.scale + factor.exponent; !st.wide() && max(exponent, -exponent) < safeExponent {
		return m.cells(t), factor.fraction * power(exponent)
	}
	cells = make([]float64, m.p.tables[t].cells)
	for i := range cells {
		cells[i] = m.At(t, i).Times(factor).Float()
	}
	return cells, 1
}

// locate returns two short lists of offsets in the source that together cover t:
// one for its fast axes, and one for the rest.
func (m *Machine) locate(t Table, source *Source, live [][]int32) (inner, outer []int) {
	axes, cells, base := m.p.tables[t].axes, m.p.tables[t].cells, 0
	for i, v := range source.Scope {
		if len(live[v]) == 1 {
			base += int(live[v][0]) * source.Strides[i]
		}
	}
	inner, outer = m.gather[0][:0], m.gather[1][:0]
	inner, outer = append(inner, 0), append(outer, base)
	for _, v := range slices.Backward(axes) {
		stride := source.Strides[slices.Index(source.Scope, v)]
		if len(inner) < 8 || len(outer) == 1 && len(inner)*len(inner) < cells {
			inner = extend(inner, live[v], stride)
		} else {
			outer = extend(outer, live[v], stride)
		}
	}
	m.gather = [2][]int{inner, outer}
	return inner, outer
}

// LoadLanes fills the input t with the source's cells at the offsets, counted in each lane from its start.
func (m *Machine) LoadLanes(t Table, source *Source, offsets, starts []int) {
	cells := m.Write(t)
	for i, offset := range offsets {
		to, from := cells[i*len(starts):][:len(starts)], source.Values[offset:]
		for lane, start := range starts {
			to[lane] = from[start]
		}
	}
	m.bound(t, source)
}

func (m *Machine) bound(t Table, source *Source) {
	if m.state[t].Bounds = source.Bounds; !source.Bounds.within(looseExponent) {
		m.settle(t)
	}
}

// extend adds a slower axis to a list of offsets.
func extend(offsets []int, states []int32, stride int) []int {
	n := len(offsets)
	offsets = slices.Grow(offsets, n*(len(states)-1))[:n*len(states)]
	for i, state := range slices.Backward(states) {
		to, shift := offsets[i*n:][:n], int(state)*stride
		for j, offset := range offsets[:n] {
			to[j] = offset + shift
		}
	}
	return offsets
}
