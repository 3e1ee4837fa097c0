package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// spaced lists n offsets, each the given step further on.
func spaced(n int, step Offset) []Offset {
	list := make([]Offset, n)
	for i := range int32(n) {
		list[i] = Offset{i * step.A, i * step.B, i * step.C}
	}
	return list
}

// Small whole numbers make every result exact, whatever the order of the sums.
// NaN lies between the runs, so that a stray read or write shows.
func TestLoopsMatchTheirDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		l := Loop{Form: Form(rng.IntN(3)), Max: rng.IntN(3) == 0, Width: 1 + rng.Int32N(1+rng.Int32N(60))}
		add := rng.IntN(2) == 0
		outer, rows, terms, gap := 1+rng.IntN(3), 1+rng.IntN(1+rng.IntN(11)), 1+rng.IntN(7), l.Width+3
		l.Sum = spaced(terms, Offset{A: gap, B: gap})
		l.Rows = spaced(rows, Offset{B: gap * int32(terms), C: gap})
		size := Offset{gap * int32(terms), gap * int32(terms*rows), gap * int32(rows)}
		if rng.IntN(10) == 0 { // a transposition
			l.Width, l.Sum, l.Rows = 1, l.Sum[:1], spaced(rows, Offset{B: gap, C: 1})
		}
		l.Outer = spaced(outer, size)
		l.Prepare()

		a := 4
		b := a + outer*int(size.A)
		c := b + outer*int(size.B)
		mem := make([]float64, c+outer*int(size.C))
		for i := range mem {
			mem[i] = math.NaN()
		}
		visit := func(each func(x, y, z int)) {
			stepB, stepC := l.Steps()
			for _, o := range l.Outer {
				for _, r := range l.Rows {
					for _, k := range l.Sum {
						for i := range l.Width {
							each(a+int(o.A+k.A+i), b+int(o.B+r.B+k.B+i*stepB), c+int(o.C+r.C+i*stepC))
						}
					}
				}
			}
		}
		visit(func(x, y, z int) {
			mem[x], mem[y], mem[z] = float64(rng.IntN(99)), float64(rng.IntN(99)), float64(rng.IntN(9999))
		})
		want := append([]float64(nil), mem...)
		if !add {
			visit(func(_, _, z int) { want[z] = 0 })
		}
		visit(func(x, y, z int) {
			if l.Max {
				want[z] = max(want[z], mem[x]*mem[y])
			} else {
				want[z] += mem[x] * mem[y]
			}
		})

		if rng.IntN(3) == 0 {
			runSpread(&l, rng, mem, a, b, c, add)
		} else {
			l.Run(mem, a, b, c, add)
		}
		for i := range mem {
			if math.Float64bits(mem[i]) != math.Float64bits(want[i]) {
				t.Fatalf("form %d, max %t, add %t, width %d, %d rows, %d terms: cell %d is %v, want %v",
					l.Form, l.Max, add, l.Width, rows, terms, i-c, mem[i], want[i])
			}
		}
	}
}

// runSpread runs l on wide tables that hold the same numbers times a vast power of two, each split in its own way.
func runSpread(l *Loop, rng *rand.Rand, mem []float64, a, b, c int, add bool) {
	spread := func(values []float64, scale int64, exponents bool) *Wide {
		w := &Wide{Cells: slices.Clone(values), Scale: scale}
		for i := 0; exponents && i < len(values); i++ {
			fraction, exponent := math.Frexp(values[i])
			w.Cells[i], w.Exponents, w.Scale = fraction, append(w.Exponents, scale+int64(exponent)), 0
		}
		return w
	}
	const up, down = 1 << 40, -5000
	z := spread(mem[c:], up+down, true)
	l.RunWide(spread(mem[a:b], up, rng.IntN(2) == 0), spread(mem[b:c], down, rng.IntN(2) == 0), z, Offset{}, add)
	for i, fraction := range z.Cells {
		mem[c+i] = math.Ldexp(fraction, int(z.Exponents[i]-up-down))
	}
}

func TestWideSumsKeepWhatFloatsWouldLose(t *testing.T) {
	l := Loop{Width: 5, Outer: spaced(1, Offset{}), Rows: spaced(1, Offset{}), Sum: spaced(2, Offset{A: 5, B: 1})}
	a := Wide{Cells: []float64{1, 0, 1, 1, 0, 1, 1, 1, 0, 0}, Exponents: []int64{-9000, 9000, -3000, -7, 0, -3000, -9000, -3000, 0, 0}}
	c := Wide{Cells: make([]float64, 5), Exponents: make([]int64, 5)}
	l.RunWide(&a, &Wide{Cells: []float64{1, 1}}, &c, Offset{}, false)
	if !slices.Equal(c.Cells, []float64{0.5, 0.5, 0.5, 0.5, 0}) || !slices.Equal(c.Exponents, []int64{-2999, -8999, -2998, -6, 0}) {
		t.Errorf("got %v", c)
	}
}

func TestWideLoopsTakeNegativeZeroForZero(t *testing.T) {
	zero := math.Copysign(0, -1)
	l := Loop{Form: Multiply, Width: 4, Outer: spaced(1, Offset{}), Rows: spaced(1, Offset{}), Sum: spaced(1, Offset{})}
	c := Wide{Cells: make([]float64, 4), Exponents: make([]int64, 4)}
	l.RunWide(&Wide{Cells: []float64{zero, 1, zero, 1}}, &Wide{Cells: []float64{1, zero, zero, 1}}, &c, Offset{}, false)
	if !slices.Equal(c.Cells, []float64{0, 0, 0, 0.5}) {
		t.Errorf("got %v", c)
	}
}

func TestExtentPassesOverZeros(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		values := make([]float64, rng.IntN(40))
		wantLeast, wantMost := math.Inf(1), 0.0
		for i := range values {
			if rng.IntN(3) == 0 {
				values[i] = math.Ldexp(1+rng.Float64(), rng.IntN(2090)-1070)
				wantLeast, wantMost = min(wantLeast, values[i]), max(wantMost, values[i])
			}
		}
		if least, most := Extent(values); least != wantLeast || most != wantMost {
			t.Fatalf("Extent(%v) = %v, %v", values, least, most)
		}
	}
}

// BenchmarkMatrixProduct shows the highest rate that the tiles reach, in cache.
func BenchmarkMatrixProduct(b *testing.B) {
	const n = 48
	l := Loop{Width: n, Outer: spaced(1, Offset{}), Rows: spaced(n, Offset{B: n, C: n}), Sum: spaced(n, Offset{A: n, B: 1})}
	l.Prepare()
	mem := make([]float64, 3*n*n)
	for b.Loop() {
		l.Run(mem, 0, n*n, 2*n*n, false)
	}
	b.ReportMetric(float64(b.N)*n*n*n/float64(b.Elapsed().Nanoseconds()), "madd/ns")
}
