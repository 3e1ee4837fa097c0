package program

import (
	"math/bits"

	"github.com/juncture/juncture/internal/kernel"
	"github.com/juncture/juncture/internal/slab"
)

// This file turns a contraction with settled layouts into nested loops: one
// contiguous run, three lists of offsets for the kernel, and the axes left over.

const (
	maxWidth    = 512     // of a run that merges axes; keeps its terms in the first cache
	maxTerms    = 128     // entries of Loop.Sum, unless one axis has more
	maxRows     = 64      // entries of Loop.Rows, likewise
	maxOuter    = 256     // entries of Loop.Outer, likewise
	blockWork   = 1 << 14 // multiply-adds of one kernel call, roughly
	gatherBelow = 8       // a copy with a shorter run collects its cells one by one
	gatherRows  = 16      // and so many at a time
)

// origin is the list of offsets over no axes.
var origin = []kernel.Offset{{}}

type nest struct {
	dims         [maxAxes]dim
	width        int    // of the run
	left         uint64 // the axes outside the run
	summed, rows uint64 // those of them that may go into Loop.Sum, and Loop.Rows
}

// emit adds the step that computes a table laid out as c from x and y, laid out as a and b.
func (b *Builder) emit(s *shape, x, y Table, la, lb, lc *layout, op Op) Table {
	z := b.table(s.variables(lc, b.ints.Take(int(lc.n))))
	b.p.tables[z].constant = b.p.tables[x].constant && b.p.tables[y].constant

	var n nest
	n.summed = (la.set | lb.set) &^ lc.set
	terms := s.cells(n.summed)
	work := terms * b.p.tables[z].cells
	form, width, run := s.run(la, lb, lc)
	otherForm, other, otherRun := s.run(lb, la, lc)
	swap := other > width || other == width && s.cells(lc.set&^lb.set) > s.cells(lc.set&^la.set)
	if swap {
		form, width, run = otherForm, other, otherRun
	}
	gathers := terms == 1 && width < gatherBelow && work >= 2*gatherRows && (la.n == 0 || lb.n == 0)
	if gathers {
		swap, form, width, run = la.n > 0, kernel.Scale, 1, 0
	}
	if swap {
		x, y, la, lb = y, x, lb, la
	}
	n.width, n.left, n.summed = width, (la.set|lb.set|lc.set)&^run, n.summed&^run
	s.strides(&n, la, lb, lc)

	b.p.steps = append(slab.Doubled(b.p.steps), step{a: x, b: y, c: z, growth: int32(bits.Len(uint(terms - 1))), work: work})
	b.p.work += float64(work)
	st := &b.p.steps[len(b.p.steps)-1]
	st.loop.Form, st.loop.Max = form, op == Max

	var inner uint64
	for i := 0; gathers && i < int(lc.n) && s.cells(inner) < gatherRows; i++ {
		inner |= 1 << lc.axes[i]
	}
	// In a large step even a short sum gains from rows, which keep more of memory's streams busy.
	large := work > 8*blockWork
	if n.rows = inner; form == kernel.Dot || terms > kernel.ShortSum || terms > 1 && large {
		n.rows = n.left & lc.set &^ la.set
	}
	if large {
		n.splitLongAxes(&st.loop, s.n)
	}
	if work > 64*width {
		inner = n.choose(inner, s.cells(inner), work, [3]int{la.cells, lb.cells, lc.cells})
	} else {
		inner = n.left
	}
	st.loop.Width = int32(n.width)
	st.loop.Sum = b.list(&n, inner&n.summed, byResult)
	st.loop.Rows = b.list(&n, inner&n.rows, byResult)
	st.loop.Outer = b.list(&n, inner&^n.summed&^n.rows, byOperands)
	st.loop.Prepare()
	if st.single = inner == n.left && work <= checkEvery; !st.single {
		st.blocks, st.slices = b.dimensions(&n, n.left&^inner&^n.summed), b.dimensions(&n, n.summed&^inner)
	}
	return z
}

// splitLongAxes treats a variable of many states as two axes, so that a
// call's cells fit in the cache and threads have blocks to share.
func (n *nest) splitLongAxes(l *kernel.Loop, used int) {
	split := func(d *dim, most int32, summed, row bool) {
		part := most
		for d.size > most && d.size%part != 0 {
			part--
		}
		if d.size <= most || part < most/8 || used == maxAxes {
			return
		}
		n.dims[used] = dim{d.size / part, kernel.Offset{A: part * d.stride.A, B: part * d.stride.B, C: part * d.stride.C}}
		if n.left |= 1 << used; summed {
			n.summed |= 1 << used
		} else if row {
			n.rows |= 1 << used
		}
		d.size = part
		used++
	}
	for set := n.left; set != 0; set &= set - 1 {
		axis := bits.TrailingZeros64(set)
		split(&n.dims[axis], maxTerms, n.summed>>axis&1 != 0, n.rows>>axis&1 != 0)
	}
	run := dim{size: int32(n.width), stride: kernel.Offset{A: 1}}
	run.stride.B, run.stride.C = l.Steps()
	split(&run, 4*maxWidth, l.Form == kernel.Dot, false)
	n.width = int(run.size)
}

// run finds the longest stretch that is contiguous in a, and in b and c either
// contiguous or constant.
func (s *shape) run(a, b, c *layout) (form kernel.Form, width int, axes uint64) {
	if a.n == 0 {
		return kernel.Scale, 1, 0
	}
	inB, inC := b.set>>a.axes[0]&1 != 0, c.set>>a.axes[0]&1 != 0
	width = 1
	for i, axis := range a.axes[:a.n] {
		follows := func(l *layout, moves bool) bool {
			if moves {
				return i < int(l.n) && l.axes[i] == axis
			}
			return l.set>>axis&1 == 0
		}
		if !follows(b, inB) || !follows(c, inC) || width >= enoughWidth && width*int(s.size[axis]) > maxWidth {
			break
		}
		width *= int(s.size[axis])
		axes |= 1 << axis
	}
	switch {
	case width > 1 && inC && inB:
		return kernel.Multiply, width, axes
	case width > 1 && inC:
		return kernel.Scale, width, axes
	case width >= 4 && inB:
		return kernel.Dot, width, axes
	}
	return kernel.Scale, 1, 0
}

func (s *shape) strides(n *nest, a, b, c *layout) {
	stride := int32(1)
	for _, axis := range a.axes[:a.n] {
		n.dims[axis].size, n.dims[axis].stride.A = s.size[axis], stride
		stride *= s.size[axis]
	}
	stride = 1
	for _, axis := range b.axes[:b.n] {
		n.dims[axis].size, n.dims[axis].stride.B = s.size[axis], stride
		stride *= s.size[axis]
	}
	stride = 1
	for _, axis := range c.axes[:c.n] {
		n.dims[axis].size, n.dims[axis].stride.C = s.size[axis], stride
		stride *= s.size[axis]
	}
}

// choose adds to the gathered axes the others that the kernel covers. Some terms and rows come first,
// since they save loads and stores. Then come the axes with the shortest strides
// in the large tables, so that a call uses whole cache lines of each.
func (n *nest) choose(inner uint64, gathered, work int, cells [3]int) uint64 {
	var order [maxAxes]uint8
	var key [maxAxes]int32
	large, count := max(cells[0], cells[1], cells[2])/16, 0
	for set := n.left; set != 0; set &= set - 1 {
		axis := uint8(bits.TrailingZeros64(set))
		key[axis] = MaxCells
		d := n.dims[axis].stride
		for t, stride := range [...]int32{d.A, d.B, d.C} {
			if stride > 0 && cells[t] >= large {
				key[axis] = min(key[axis], stride)
			}
		}
		i := count
		for ; i > 0 && key[order[i-1]] > key[axis]; i-- {
			order[i] = order[i-1]
		}
		order[i] = axis
		count++
	}

	width, summed, rows := n.width*gathered, n.summed, n.rows
	covered := width
	entries := [3]int{1, 1, 1}
	// A list costs time to build, so a small step gets a short one.
	limits := [3]int{maxTerms, maxRows, min(maxOuter, 8<<(bits.Len(uint(work/width))/2))}
	for _, first := range [...]bool{true, false} {
		for _, axis := range order[:count] {
			class := 2 - 2*int(summed>>axis&1) - int(rows>>axis&1)
			size, have := int(n.dims[axis].size), entries[class]
			switch {
			case inner>>axis&1 != 0, have > 1 && have*size > limits[class]:
			case first && class < 2 && have < 8, !first && (covered*size <= blockWork || key[axis] < 8):
				inner |= 1 << axis
				entries[class] *= size
				covered *= size
			}
		}
	}
	return inner
}

// byResult and byOperands rank axes for a loop, the fastest lowest. The second starts with those that leave b in the cache.
func byResult(d kernel.Offset) int64   { return int64(d.C)<<31 + int64(d.A) }
func byOperands(d kernel.Offset) int64 { return int64(d.B)<<31 + int64(d.A) }

// next removes from the set, and returns, the axis that ranks lowest.
func (n *nest) next(set *uint64, rank func(kernel.Offset) int64) dim {
	best := bits.TrailingZeros64(*set)
	for rest := *set & (*set - 1); rest != 0; rest &= rest - 1 {
		if axis := bits.TrailingZeros64(rest); rank(n.dims[axis].stride) < rank(n.dims[best].stride) {
			best = axis
		}
	}
	*set &^= 1 << best
	return n.dims[best]
}

// list returns the offsets of every position of the axes.
func (b *Builder) list(n *nest, axes uint64, rank func(kernel.Offset) int64) []kernel.Offset {
	if axes == 0 {
		return origin
	}
	total := 1
	for set := axes; set != 0; set &= set - 1 {
		total *= int(n.dims[bits.TrailingZeros64(set)].size)
	}
	list := b.offsets.Take(total)
	list[0] = kernel.Offset{}
	for done := 1; axes != 0; {
		d := n.next(&axes, rank)
		from, to := list[:done*int(d.size-1)], list[done:]
		for i := range from {
			o := from[i]
			to[i] = kernel.Offset{A: o.A + d.stride.A, B: o.B + d.stride.B, C: o.C + d.stride.C}
		}
		done *= int(d.size)
	}
	return list
}

// dimensions lists the axes, the fastest first.
func (b *Builder) dimensions(n *nest, axes uint64) []dim {
	dims := b.dims.Take(bits.OnesCount64(axes))
	for i := range dims {
		dims[i] = n.next(&axes, byOperands)
	}
	return dims
}
