package program

import (
	"math/bits"
	"slices"
)

// maxAxes bounds the variables of one contraction: each operand has at most 30.
const maxAxes = 62

// A shape describes one contraction. It numbers its variables from 0, as axes.
type shape struct {
	n        int
	variable [maxAxes]int32
	size     [maxAxes]int32
	due      [maxAxes]int64 // never equal, so that all tables break ties alike
	lanes    uint64         // the set of the axis that runs over cases, if there is one
	work     int
	a, b, c  layout
	best     layout
}

// A layout is an order of some of a shape's axes, the fastest first.
type layout struct {
	set   uint64
	cells int
	n     uint8
	free  bool // the order is still to be chosen
	axes  [46]uint8
}

func (l *layout) push(axis uint8, size int32) {
	l.axes[l.n] = axis
	l.n++
	l.set |= 1 << axis
	l.cells = max(l.cells, 1) * int(size)
}

// endsWith reports whether the block's axes are l's fastest, in the same order.
func (l *layout) endsWith(block *layout) bool { return l.shared(block) == int(block.n) }

// shared counts the fastest axes that l and other have in common.
func (l *layout) shared(other *layout) int {
	i := 0
	for n := int(min(l.n, other.n)); i < n && l.axes[i] == other.axes[i]; {
		i++
	}
	return i
}

func (b *Builder) describe(s *shape, x, y Table, keep result) {
	s.work, s.c.cells = 1, 1
	b.describeOperand(s, &s.a, &b.p.tables[x])
	b.describeOperand(s, &s.b, &b.p.tables[y])
	if b.lane >= 0 && b.slot[b.lane] != 0 {
		s.lanes = 1 << (b.slot[b.lane] - 1)
	}
	if s.lanes != 0 && !keep.pooled {
		s.c.push(b.slot[b.lane]-1, int32(b.p.sizes[b.lane]))
	}
	for _, v := range slices.Backward(keep.variables) {
		if b.slot[v] != 0 && v != b.lane {
			s.c.push(b.slot[v]-1, int32(b.p.sizes[v]))
		}
	}
	s.c.free = !keep.fixed
	for _, v := range s.variable[:s.n] {
		b.slot[v] = 0
	}
}

func (b *Builder) describeOperand(s *shape, l *layout, t *table) {
	l.n, l.cells, l.free = uint8(len(t.axes)), t.cells, t.open
	for i, v := range t.axes {
		if b.slot[v] == 0 {
			s.variable[s.n], s.size[s.n], s.due[s.n] = int32(v), int32(b.p.sizes[v]), int64(b.due[v])<<32|int64(v)
			s.work *= b.p.sizes[v]
			s.n++
			b.slot[v] = uint8(s.n)
		}
		l.axes[len(t.axes)-1-i] = b.slot[v] - 1
		l.set |= 1 << (b.slot[v] - 1)
	}
}

// cells returns the number of positions of a set of axes.
func (s *shape) cells(set uint64) int {
	n := 1
	for ; set != 0; set &= set - 1 {
		n *= int(s.size[bits.TrailingZeros64(set)])
	}
	return n
}

// sort orders l's axes: fastest those in inner, as the block has them, and then
// the others, the later due the faster. What is summed soon thus stays out of
// the inner loops, and tables tend to agree on their fastest axes.
func (s *shape) sort(l *layout, inner uint64, block *layout) {
	rest := l.set &^ inner
	l.n, l.cells, l.free = 0, 1, false
	for _, axis := range block.axes[:block.n] {
		if inner&(1<<axis) != 0 {
			l.push(axis, s.size[axis])
		}
	}
	first := int(l.n)
	for ; rest != 0; rest &= rest - 1 {
		axis := uint8(bits.TrailingZeros64(rest))
		i := int(l.n)
		l.push(axis, s.size[axis])
		for ; i > first && s.due[l.axes[i-1]] < s.due[axis]; i-- {
			l.axes[i], l.axes[i-1] = l.axes[i-1], axis
		}
	}
}

// variables writes l's variables to out, the slowest first.
func (s *shape) variables(l *layout, out []int) []int {
	for i, axis := range l.axes[:l.n] {
		out[len(out)-1-i] = int(s.variable[axis])
	}
	return out
}

// spreads reports whether l has any of the block's axes.
func (s *shape) spreads(l, block *layout) bool { return l.set&block.set != 0 }

// splitAxes returns the summed axes to keep in a temporary result, so that a long
// sum into few cells can be shared between threads. They do not depend on the
// number of threads, and so neither does the rounding.
func (s *shape) splitAxes() (set uint64) {
	if s.work < 8*sharedWork || s.c.cells > 1024 {
		return 0
	}
	for i := int(s.a.n) - 1; i >= 0 && s.cells(set) < 8; i-- {
		set |= 1 << s.a.axes[i] &^ s.c.set
	}
	if s.cells(set)*s.c.cells > s.work/64 {
		return 0
	}
	return set
}
