//go:build !purego

package kernel

// A wideRun is the whole vectors of one run of a loop on wide tables.
type wideRun struct {
	a, b         wideOperand
	c            *float64
	exponentsC   *int64
	scale        int64
	sum          *Offset
	terms        int
	vectors      int
	stepB, stepC int // in bytes
	add, max     bool
}

type wideOperand struct {
	cells     *float64
	exponents *int64 // or nil
}

//go:noescape
func wideAVX2(w *wideRun)

// wideFast does as much of one run as fills whole vectors.
func (l *Loop) wideFast(a, b, c *Wide, at Offset, add bool) (done int32) {
	if done = l.Width &^ 3; !useAVX2 || done == 0 {
		return 0
	}
	stepB, stepC := l.Steps()
	last := l.Sum[len(l.Sum)-1]
	w := wideRun{
		a: a.operand(at.A, last.A+done-1), b: b.operand(at.B, last.B+stepB*(done-1)), scale: a.Scale + b.Scale,
		sum: &l.Sum[0], terms: len(l.Sum), vectors: int(done / 4), stepB: 32 * int(stepB), stepC: 32 * int(stepC), add: add, max: l.Max,
	}
	if l.Form != Dot {
		w.c, w.exponentsC = &c.Cells[at.C:][:done][0], &c.Exponents[at.C:][:done][0]
		wideAVX2(&w)
		return done
	}
	var cells [4]float64
	var exponents [4]int64
	w.c, w.exponentsC, w.add = &cells[0], &exponents[0], true
	wideAVX2(&w)
	var total wideSum
	if add {
		total.take(c.Cells[at.C], c.Exponents[at.C], false)
	}
	for i, x := range cells {
		total.take(x, exponents[i], l.Max)
	}
	c.Cells[at.C], c.Exponents[at.C] = total.result()
	return done
}

// operand checks the bounds, which assembly does not.
func (w *Wide) operand(at, reach int32) wideOperand {
	_ = w.Cells[at+reach]
	if w.Exponents == nil {
		return wideOperand{cells: &w.Cells[at]}
	}
	_ = w.Exponents[at+reach]
	return wideOperand{&w.Cells[at], &w.Exponents[at]}
}
