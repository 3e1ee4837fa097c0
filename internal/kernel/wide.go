package kernel

import "math"

// A Wide is a table of numbers of any magnitude: each cell is multiplied by two to
// the power of the scale and of its own exponent. No cell may be subnormal.
type Wide struct {
	Cells     []float64
	Exponents []int64 // nil if all are 0
	Scale     int64
}

// A term this many binary places below the largest cannot change a sum.
const negligible = 200

// noExponent is that of 0 while a sum is under way.
const noExponent = math.MinInt64 / 4

// RunWide is [Loop.Run] on the tables from the given offsets, many times slower but out of
// reach of underflow. It leaves c's cells in [0.5, 1), or 0. Table c has exponents and no scale.
func (l *Loop) RunWide(a, b, c *Wide, at Offset, add bool) {
	stepB, stepC := l.Steps()
	for _, o := range l.Outer {
		for _, r := range l.Rows {
			start := Offset{at.A + o.A, at.B + o.B + r.B, at.C + o.C + r.C}
			for i := l.wideFast(a, b, c, start, add); i < l.Width; i++ {
				var total wideSum
				cell := start.C + i*stepC
				if add || i > 0 && stepC == 0 {
					total.take(c.Cells[cell], c.Exponents[cell], false)
				}
				for _, k := range l.Sum {
					if x, y := start.A+k.A+i, start.B+k.B+i*stepB; a.Cells[x] != 0 && b.Cells[y] != 0 {
						x, ex := a.split(x)
						y, ey := b.split(y)
						total.take(x*y, ex+ey, l.Max)
					}
				}
				c.Cells[cell], c.Exponents[cell] = total.result()
			}
		}
	}
}

func (w *Wide) split(i int32) (fraction float64, exponent int64) {
	if fraction, exponent = split(w.Cells[i]); w.Exponents != nil {
		exponent += w.Exponents[i]
	}
	return fraction, exponent + w.Scale
}

func split(x float64) (fraction float64, exponent int64) {
	raw := math.Float64bits(x)
	return math.Float64frombits(raw&(1<<52-1) | 1022<<52), int64(raw>>52) - 1022
}

// A wideSum is a running total, kept at the largest exponent so far. The zero value is 0.
type wideSum struct {
	total  float64
	height int64 // of that exponent, above noExponent
}

func (s *wideSum) take(x float64, exponent int64, largest bool) {
	if x == 0 {
		return
	}
	top := max(s.height, exponent-noExponent)
	s.total *= shrink(top - s.height)
	x *= shrink(top - exponent + noExponent)
	if s.height = top; !largest {
		s.total += x
	} else if x > s.total {
		s.total = x
	}
}

func shrink(places int64) float64 {
	return math.Float64frombits(uint64(1023-min(places, negligible)) << 52)
}

func (s *wideSum) result() (fraction float64, exponent int64) {
	if s.total == 0 {
		return 0, 0
	}
	fraction, exponent = split(s.total)
	return fraction, exponent + s.height + noExponent
}
