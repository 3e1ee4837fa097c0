package program

import (
	"slices"

	"github.com/juncture/juncture/internal/kernel"
	"github.com/juncture/juncture/internal/slab"
)

// Op is how a contraction removes variables.
type Op uint8

// The ways to remove a variable.
const (
	Sum Op = iota
	Max
)

// A Builder makes a [Program]. It reuses its memory: once warm it allocates
// nothing, and [Builder.Reset] ends the life of the program that it made before.
//
// Scopes hold only variables with two or more states, and no table may have
// more than [MaxCells] cells.
type Builder struct {
	// Once says that the program will hardly run twice, so small steps are not worth tuning.
	Once bool

	p    Program
	due  []int32
	lane int // the variable that runs over cases, or -1

	slot []uint8 // by variable: its place in the shape being built, plus one

	ints    slab.Slab[int]
	dims    slab.Slab[dim]
	offsets slab.Slab[kernel.Offset]
	arena   allocator
}

// Reset starts a program over variables of the given sizes. Layouts favour the
// variables with the largest due, which should be those that are removed last.
//
// With more than one lane, the program answers that many cases at once: every
// input gets a last axis that runs over them, and passes it on to what it touches.
func (b *Builder) Reset(sizes []int, due []int32, lanes int) {
	b.p.sizes = append(append(b.p.sizes[:0], sizes...), lanes)
	b.due = append(append(b.due[:0], due...), 1<<31-1)
	b.lane = -1
	if lanes > 1 {
		b.lane = len(sizes)
	}
	b.slot = slab.Zeroed(b.slot, len(sizes)+1)
	b.ints.Reset()
	b.dims.Reset()
	b.offsets.Reset()
	b.p.tables = append(b.p.tables[:0], table{cells: 1, constant: true, kept: true})
	b.p.steps, b.p.work = b.p.steps[:0], 0
}

// Reserve makes room for about so many steps, which saves a large program from being copied as it grows.
func (b *Builder) Reserve(steps int) {
	b.p.steps, b.p.tables = slices.Grow(b.p.steps, steps), slices.Grow(b.p.tables, steps+steps/2)
}

// Constant declares a leaf that is the same in every lane and seldom changes.
// Its layout is chosen later, so fill it with [Machine.Load].
func (b *Builder) Constant(scope []int) Table {
	t := b.table(b.ints.Copy(scope))
	leaf := &b.p.tables[t]
	// A large leaf that is loaded for each run keeps its order, in which it loads fastest.
	leaf.open, leaf.constant, leaf.kept = len(scope) > 1 && (!b.Once || leaf.cells < 8192), true, true
	return t
}

// Input declares a leaf laid out as its scope is, then by lane. Fill it with [Machine.Write].
func (b *Builder) Input(scope []int) Table {
	axes := b.ints.Take(len(scope) + 1)
	axes[copy(axes, scope)] = b.lane
	if b.lane < 0 {
		axes = axes[:len(scope)]
	}
	t := b.table(axes)
	b.p.tables[t].kept = true
	return t
}

func (b *Builder) table(axes []int) Table {
	cells := 1
	for _, v := range axes {
		cells *= b.p.sizes[v]
	}
	b.p.tables = append(slab.Doubled(b.p.tables), table{axes: axes, cells: cells})
	return Table(len(b.p.tables) - 1)
}

// Keep returns a table equal to t that outlives the run, so that it can be read
// and need not be computed again.
func (b *Builder) Keep(t Table) Table {
	t = b.latest(t)
	b.p.tables[t].kept = true
	return t
}

// Contract multiplies x by y and removes the variables that are not in keep.
// A variable of keep that neither table has is not in the result either.
func (b *Builder) Contract(x, y Table, keep []int, op Op) Table {
	return b.contract(x, y, result{variables: keep}, op)
}

// SumLike is like [Builder.Contract], but keeps the variables of model, in its
// layout. A backward sweep thus runs along the same axes as the forward one did.
func (b *Builder) SumLike(x, y, model Table) Table {
	t := &b.p.tables[model]
	return b.contract(x, y, result{variables: t.axes, fixed: !t.open}, Sum)
}

// PoolLike is [Builder.SumLike], but also sums over the lanes if model has none.
func (b *Builder) PoolLike(x, y, model Table) Table {
	t := &b.p.tables[model]
	return b.contract(x, y, result{variables: t.axes, fixed: !t.open, pooled: t.constant}, Sum)
}

// Spread repeats x along the axes of model that it lacks.
func (b *Builder) Spread(x, model Table) Table {
	var s shape
	x = b.latest(x)
	b.p.tables[x].open = false
	if b.describe(&s, x, model, result{}); s.a.set == s.b.set {
		return x
	}
	return b.emit(&s, x, One, &s.a, &layout{}, &s.b, Sum)
}

// A result says what a contraction keeps.
type result struct {
	variables []int
	fixed     bool // in that order
	pooled    bool // and not the lanes
}

func (b *Builder) contract(x, y Table, keep result, op Op) Table {
	var s shape
	x, y = b.latest(x), b.latest(y)
	b.describe(&s, x, y, keep)
	switch {
	case y == One && s.c.set == s.a.set:
		return x
	case x == One && s.c.set == s.b.set:
		return y
	}

	block := s.bestBlock(b.Once)
	if s.spreads(&s.b, block) && (!s.spreads(&s.a, block) || s.b.cells > s.a.cells) {
		x, y, s.a, s.b = y, x, s.b, s.a
	}
	isDot := block.set != 0 && block.set&s.c.set == 0
	x = b.arrange(&s, x, &s.a, block, false)
	y = b.arrange(&s, y, &s.b, block, isDot)

	// The product goes through a temporary table if it cannot be written in
	// place along the block, or if threads need separate cells to add into.
	direct := layout{set: s.c.set | s.splitAxes()}
	if !isDot {
		direct.set |= block.set
	}
	if direct.set == s.c.set && (isDot || s.c.free || s.c.endsWith(block)) {
		if s.c.free {
			s.sort(&s.c, block.set&s.c.set, block)
		}
		return b.emit(&s, x, y, &s.a, &s.b, &s.c, op)
	}
	s.sort(&direct, block.set&direct.set, block)
	product := b.emit(&s, x, y, &s.a, &s.b, &direct, op)
	if s.c.free {
		s.sort(&s.c, 0, block)
	}
	return b.emit(&s, product, One, &direct, &layout{}, &s.c, op)
}

func (b *Builder) latest(t Table) Table {
	for b.p.tables[t].moved != One {
		t = b.p.tables[t].moved
	}
	return t
}

// arrange returns t with the block's axes last, or with none of them if it has
// none and is not forced to. It updates l to match.
func (b *Builder) arrange(s *shape, t Table, l *layout, block *layout, force bool) Table {
	inner := block.set
	if l.set&inner == 0 && !force {
		inner = 0
	}
	if l.free {
		s.sort(l, l.set&inner, block)
		leaf := &b.p.tables[t]
		leaf.open = false
		s.variables(l, leaf.axes)
	}
	if inner == 0 || l.endsWith(block) {
		return t
	}
	packed := layout{set: l.set | inner}
	s.sort(&packed, inner, block)
	copied := b.emit(s, t, One, l, &layout{}, &packed, Sum)
	if packed.set == l.set {
		b.p.tables[t].moved = copied
	}
	*l = packed
	return copied
}

// Finish places the tables in the arena and returns the program.
// Tables of under keepBelow cells are all kept.
func (b *Builder) Finish(keepBelow int) *Program {
	b.arena.place(&b.p, keepBelow)
	return &b.p
}

// Variables returns t's variables, the slowest first, without the axis of the lanes.
func (b *Builder) Variables(t Table) []int {
	axes := b.p.tables[t].axes
	if len(axes) > 0 && axes[len(axes)-1] == b.lane {
		return axes[:len(axes)-1]
	}
	return axes
}
