package program

import (
	"slices"

	"github.com/juncture/juncture/internal/slab"
)

// An allocator gives each table its place. Kept tables come first, side by side;
// the others take turns in the space after them.
type allocator struct {
	lastUse []int32
	free    []extent // by position, never adjacent
	end     int
}

type extent struct{ at, cells int }

// padded rounds a table's size up so that vectors do not straddle cache lines.
func padded(cells int) int { return (cells + 3) &^ 3 }

// A table of alignFrom cells starts on a cache line, since its tiles may be just a line wide.
const alignFrom, lineCells = 256, 8

// room returns the cells to set aside for t, wherever they start.
func (t *table) room() int {
	if t.cells < alignFrom {
		return padded(t.cells)
	}
	return padded(t.cells) + lineCells/2
}

// put places t in the room that starts at the given cell.
func (t *table) put(at int) {
	if t.at, t.skipped = at, false; t.cells >= alignFrom && at%lineCells != 0 {
		t.at, t.skipped = at+lineCells/2, true
	}
}

// extent returns the room that t was put in.
func (t *table) extent() extent {
	if t.skipped {
		return extent{t.at - lineCells/2, t.room()}
	}
	return extent{t.at, t.room()}
}

func (a *allocator) place(p *Program, keepBelow int) {
	a.end, a.free = 0, a.free[:0]
	a.lastUse = slab.Zeroed(a.lastUse, len(p.tables))
	for i := range p.steps {
		a.lastUse[p.steps[i].a], a.lastUse[p.steps[i].b] = int32(i), int32(i)
	}
	for i := range p.tables {
		t := &p.tables[i]
		// With lanes, constants are worth keeping: they are computed once for all cases.
		if t.kept = t.kept || t.cells < keepBelow || t.constant && p.lanes() > 1; t.kept {
			t.put(a.end)
			a.end += t.room()
		}
	}
	for i := range p.steps {
		s := &p.steps[i]
		if c := &p.tables[s.c]; !c.kept {
			c.put(a.take(c.room()))
		}
		for _, operand := range [...]Table{s.a, s.b} {
			if t := &p.tables[operand]; !t.kept && a.lastUse[operand] == int32(i) {
				a.lastUse[operand] = -1
				a.release(t.extent())
			}
		}
	}
	p.cells = a.end
}

func (p *Program) lanes() int { return p.sizes[len(p.sizes)-1] }

// take finds room in the smallest gap that is large enough, or else at the end.
func (a *allocator) take(cells int) int {
	best := -1
	for i, gap := range a.free {
		if gap.cells >= cells && (best < 0 || gap.cells < a.free[best].cells) {
			best = i
		}
	}
	if best < 0 {
		at := a.end
		if last := len(a.free) - 1; last >= 0 && a.free[last].at+a.free[last].cells == a.end {
			at, a.free = a.free[last].at, a.free[:last]
		}
		a.end = at + cells
		return at
	}
	gap := &a.free[best]
	at := gap.at
	if gap.at, gap.cells = at+cells, gap.cells-cells; gap.cells == 0 {
		a.free = slices.Delete(a.free, best, best+1)
	}
	return at
}

func (a *allocator) release(e extent) {
	i, _ := slices.BinarySearchFunc(a.free, e.at, func(gap extent, at int) int { return gap.at - at })
	j := i
	if j < len(a.free) && e.at+e.cells == a.free[j].at {
		e.cells += a.free[j].cells
		j++
	}
	if i > 0 && a.free[i-1].at+a.free[i-1].cells == e.at {
		i--
		e = extent{a.free[i].at, a.free[i].cells + e.cells}
	}
	a.free = slices.Replace(a.free, i, j, e)
}
