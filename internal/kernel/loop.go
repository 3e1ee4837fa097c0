// Package kernel holds the inner loops of inference. Each has a pure-Go form,
// which is its specification, and an AVX2 form that is chosen at run time.
//
// Every number that passes through is finite and not negative.
package kernel

//go:generate go run ./gen

// An Offset is a position in each of the tables a, b and c.
type Offset struct{ A, B, C int32 }

// Form says which tables move along a loop's contiguous run. Table a always does.
type Form uint8

// The forms of a [Loop], with i running over its width.
const (
	Scale    Form = iota // c[i] += a[i] * b
	Multiply             // c[i] += a[i] * b[i]
	Dot                  // c += a[i] * b[i]
)

// A Loop is one block of a contraction. For every o in Outer and r in Rows it
// adds up, over every k in Sum, the products of a at o+k and b at o+r+k, into c
// at o+r. Rows leave a where it is, so that what is loaded from a is used many times.
//
// Each list of offsets starts at zero and ends with its largest, and Rows rise in c. Call
// [Loop.Prepare] after setting the fields.
type Loop struct {
	fast  fastLoop
	reach Offset // the lengths that the tables must have

	Form  Form
	Max   bool // take the largest product in place of the sum
	Width int32

	Outer, Rows, Sum []Offset
}

// ShortSum is the longest sum that is fully unrolled. Such loops gain nothing from rows.
const ShortSum = 4

// Prepare chooses the code that will run l.
func (l *Loop) Prepare() {
	o, r, k := l.Outer[len(l.Outer)-1], l.Rows[len(l.Rows)-1], l.Sum[len(l.Sum)-1]
	b, c := l.Steps()
	l.reach = Offset{
		A: o.A + k.A + l.Width,
		B: o.B + r.B + k.B + b*(l.Width-1) + 1,
		C: o.C + r.C + c*(l.Width-1) + 1,
	}
	l.prepareFast()
}

// Steps returns how far b and c move for each cell of the run.
func (l *Loop) Steps() (b, c int32) {
	switch l.Form {
	case Scale:
		return 0, 1
	case Multiply:
		return 1, 1
	default:
		return 1, 0
	}
}

// Run carries out the loop on the tables that start at a, b and c in mem.
// It overwrites c's cells, or with add includes what they hold.
func (l *Loop) Run(mem []float64, a, b, c int, add bool) {
	// Assembly checks no bounds.
	_, _, _ = mem[a+int(l.reach.A)-1], mem[b+int(l.reach.B)-1], mem[c+int(l.reach.C)-1]
	l.run(mem, a, b, c, add)
}

func (l *Loop) runGo(a, b, c []float64, add bool) {
	for _, o := range l.Outer {
		for _, r := range l.Rows {
			x, y, z := a[o.A:], b[o.B+r.B:], c[o.C+r.C:]
			if l.Form == Dot || l.Width == 1 {
				if !add {
					z[0] = 0
				}
				z[0] = l.dotGo(x, y, z[0])
				continue
			}
			z = z[:l.Width]
			if !add {
				clear(z)
			}
			l.spreadGo(x, y, z)
		}
	}
}

func (l *Loop) dotGo(a, b []float64, total float64) float64 {
	switch {
	case l.Max:
		for _, k := range l.Sum {
			for i := range l.Width {
				if p := a[k.A+i] * b[k.B+i]; p > total {
					total = p
				}
			}
		}
	case l.Width == 1:
		for _, k := range l.Sum {
			total += a[k.A] * b[k.B]
		}
	default:
		for _, k := range l.Sum {
			y := b[k.B:][:l.Width]
			for i, x := range a[k.A:][:len(y)] {
				total += x * y[i]
			}
		}
	}
	return total
}

func (l *Loop) spreadGo(a, b, c []float64) {
	for _, k := range l.Sum {
		x, y := a[k.A:][:len(c)], b[k.B:]
		switch {
		case l.Max:
			step, _ := l.Steps()
			for i := range c {
				if p := x[i] * y[i*int(step)]; p > c[i] {
					c[i] = p
				}
			}
		case l.Form == Multiply:
			for i, w := range y[:len(c)] {
				c[i] += x[i] * w
			}
		case y[0] != 0:
			w := y[0]
			for i := range c {
				c[i] += x[i] * w
			}
		}
	}
}
