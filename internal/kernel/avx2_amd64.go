//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// Vectorised reports whether loops run on vector instructions.
func Vectorised() bool { return useAVX2 }

// A pass is the part of a loop that one routine covers: tiles of one shape.
type pass struct {
	outer, rows, sum    *Offset
	nOuter, nRows, nSum int32
	strips              int32 // tiles side by side along the run
	last                int32 // where a tile's last vector starts; it may overlap the one before
	routine             uint8 // an index into the generated table
}

// A fastLoop is the single pass that covers a loop, if there is one.
type fastLoop struct {
	pass
	whole bool
}

//go:noescape
func runPass(p *pass, a, b, c *float64, add bool)

//go:noescape
func extentAVX2(values *float64, n int) (least, most float64)

func (l *Loop) prepareFast() {
	p := &l.fast
	p.outer, p.rows, p.sum = &l.Outer[0], &l.Rows[0], &l.Sum[0]
	p.nOuter, p.nRows, p.nSum = int32(len(l.Outer)), int32(len(l.Rows)), int32(len(l.Sum))
	switch {
	case !useAVX2 || l.Form == Dot && l.Width < 4:
		p.whole = false
	case l.Width == 1 && p.nSum == 1 && p.nRows >= 4 && l.Rows[p.nRows-1].C == p.nRows-1:
		p.routine, p.last, p.whole = gatherRoutine, p.nRows-4, true
	case l.Form != Dot && p.nRows == 1 && p.nSum <= ShortSum:
		class := min(l.Width/2, 2) // vectors of 1, 2 or 4
		p.routine = shortRoutines[l.semiring()][l.Form][class][p.nSum-1]
		p.last, p.whole = l.Width-1<<class, true
	default:
		rows, vectors := l.tile(p.nRows)
		if p.whole = p.nRows%rows == 0 && l.Width <= 4*vectors; p.whole {
			l.shape(&p.pass, rows, l.Width, 1)
		}
	}
}

func (l *Loop) semiring() int {
	if l.Max {
		return 1
	}
	return 0
}

// tile returns the largest tile, of at most the given rows, that there is a routine for.
func (l *Loop) tile(most int32) (rows, vectors int32) {
	routines := &tileRoutines[l.semiring()][l.Form]
	rows = min(most, 4)
	for routines[rows-1][3] == 0 {
		rows--
	}
	if rows > 2 && l.Width == 16 {
		return rows, 2 // three and one would leave the adders idle
	}
	if rows > 2 {
		return rows, 3
	}
	return rows, 4
}

// shape sets p to run over strips tiles of the given rows and width.
func (l *Loop) shape(p *pass, rows, width, strips int32) {
	column := width - 1
	p.strips, p.last = strips, max(width-2, 0)
	if width >= 4 {
		column, p.last = 2+(width+3)/4, width-4
	}
	p.routine = tileRoutines[l.semiring()][l.Form][rows-1][column]
}

func (l *Loop) run(mem []float64, a, b, c int, add bool) {
	switch {
	case l.fast.whole && !add:
		runPass(&l.fast.pass, &mem[a], &mem[b], &mem[c], false)
	case !useAVX2 || l.Form == Dot && l.Width < 4:
		l.runGo(mem[a:], mem[b:], mem[c:], add)
	default:
		l.runTiles(mem[a:], mem[b:], mem[c:], add)
	}
}

// runTiles covers the loop with the largest tiles, and its edges with smaller ones.
func (l *Loop) runTiles(a, b, c []float64, add bool) {
	p := l.fast.pass
	stepB, stepC := l.Steps()
	for row := int32(0); row < l.fast.nRows; row += p.nRows {
		rows, vectors := l.tile(l.fast.nRows - row)
		p.rows, p.nRows = &l.Rows[row], (l.fast.nRows-row)/rows*rows
		for at := int32(0); at < l.Width; {
			left := l.Width - at
			width, strips := min(left, 4*vectors), max(left/(4*vectors), 1)
			if edge := left - width*strips; edge > 0 && edge < 4 {
				// Leave the edge a whole vector to overlap with.
				if strips > 1 {
					strips--
				} else {
					width -= 4
				}
			}
			l.shape(&p, rows, width, strips)
			runPass(&p, &a[at], &b[at*stepB], &c[at*stepC], add || l.Form == Dot && at > 0)
			at += width * strips
		}
	}
}

func extentFast(values []float64) (least, most float64, rest []float64) {
	n := len(values) &^ 7
	if !useAVX2 || n == 0 {
		return infinity, 0, values
	}
	least, most = extentAVX2(&values[0], n)
	return least, most, values[n:]
}

//go:noescape
func normaliseAVX2(table *float64, rows, width, columns int, out *float64, stride int)

// normaliseFast does as many of the first columns as fill whole vectors.
func normaliseFast(table []float64, width, columns int, out []float64, stride int) (done int) {
	rows := len(table) / width
	if done = min(columns, width) &^ 3; !useAVX2 || done == 0 || rows == 0 {
		return 0
	}
	_ = out[(done-1)*stride+rows-1] // assembly checks no bounds
	normaliseAVX2(&table[0], rows, width, done, &out[0], stride)
	return done
}
