package explain

import "github.com/juncture/juncture/internal/program"

// A number is not negative, and has any magnitude.
type number = program.Number

// The two sides of a hypothesis.
const (
	holds = iota
	fails
)

// A split is a weight on each side of the hypothesis.
type split [2]number

func (s split) plus(t split) split { return split{s[holds].Plus(t[holds]), s[fails].Plus(t[fails])} }

func (s split) times(x number) split { return split{s[holds].Times(x), s[fails].Times(x)} }

func (s split) total() number { return s[holds].Plus(s[fails]) }

// scaled returns s with another total. Its own must not be 0.
func (s split) scaled(total number) split { return s.times(total.Over(s.total())) }

func (s split) isZero() bool { return s[holds].IsZero() && s[fails].IsZero() }

// probability returns the share of the side on which the hypothesis holds. The total must not be 0.
func (s split) probability() float64 { return s[holds].Over(s.total()).Float() }

// noise is the relative difference up to which two sums that took different roads count as equal.
const noise = 1e-13

// A signed is a number with a sign.
type signed struct {
	size     number
	negative bool
}

// difference returns x - y, or 0 if only rounding could tell them apart.
func difference(x, y number) signed {
	negative := x.Less(y)
	if negative {
		x, y = y, x
	}
	if y.IsZero() {
		return signed{x, negative}
	}
	share := 1 - y.Over(x).Float()
	if share <= noise {
		return signed{}
	}
	return signed{x.Times(program.NumberOf(share)), negative}
}

// over returns d / x, for an x that is not 0.
func (d signed) over(x number) float64 {
	size := finite(d.size.Over(x).Float())
	if d.negative {
		return 0 - size // never -0
	}
	return size
}
