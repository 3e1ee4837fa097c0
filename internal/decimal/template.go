package decimal

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// room is the space that one number may use or spoil, and the stride in which labels are copied.
const room = 32

// A Template prints rows of numbers, each after a fixed label. It may be shared between goroutines.
type Template struct {
	labels []byte // end to end, with room after them
	starts []int  // of each label, and the end of the last
	gap    string
	most   int // bytes in a row
}

// NewTemplate prints labels[i] before the i-th number of a row, and gap in place of one that is not finite.
func NewTemplate(labels []string, gap string) *Template {
	t := &Template{starts: []int{0}, gap: gap}
	for _, text := range labels {
		t.labels = append(t.labels, text...)
		t.starts = append(t.starts, len(t.labels))
	}
	t.labels = append(t.labels, make([]byte, room)...)
	t.most = len(t.labels) + len(labels)*max(room, len(gap))
	return t
}

// Len is the count of numbers in a row.
func (t *Template) Len() int { return len(t.starts) - 1 }

// Append appends a row, whose numbers look as [Append] prints them.
func (t *Template) Append(dst []byte, row []float64) []byte {
	at := len(dst)
	dst, row = slices.Grow(dst, t.most), row[:t.Len():len(row)]
	dst = dst[:cap(dst)]
	for i := 0; i < len(row); {
		if float := math.Float64bits(row[i]); isPlain(float) || isWhole(float) {
			done, size := printRun(dst[at:], row[i:], t.labels, t.starts[i:])
			i, at = i+done, at+size
			continue
		}
		at += copy(dst[at:], t.labels[t.starts[i]:t.starts[i+1]])
		i, at = i+1, t.printRare(dst, at, row[i])
	}
	return dst[:at]
}

// The common numbers are probabilities that need no exponent, and 0 and 1.
func isPlain(float uint64) bool { return float-bitsOfSmallestPlain < bitsOfOne-bitsOfSmallestPlain }
func isWhole(float uint64) bool { return float == float>>61&1*bitsOfOne }

// printRunGo prints the common numbers that a row starts with, each after its label.
// It returns how many numbers and bytes that was.
func printRunGo(dst []byte, row []float64, labels []byte, starts []int) (done, size int) {
	for i, x := range row {
		float := math.Float64bits(x)
		if !isPlain(float) && !isWhole(float) {
			return i, size
		}
		size += copy(dst[size:], labels[starts[i]:starts[i+1]])
		text := (*[room]byte)(dst[size:])
		if !isPlain(float) {
			text[0] = '0' + byte(float>>61)
			size++
			continue
		}
		size += printPlain(text, float)
	}
	return len(row), size
}

// printPlain prints a probability that needs no exponent, and returns its size.
func printPlain(text *[room]byte, float uint64) int {
	s := &scales[(bitsOfOne-1-float)>>fractionBits]
	binary.LittleEndian.PutUint64(text[:], zeros)
	size := s.print(text, s.places-14, float)
	text[1] = '.'
	return int(size)
}

// printRare prints a number that ends a run at dst[at], and returns its end.
func (t *Template) printRare(dst []byte, at int, x float64) int {
	float := math.Float64bits(x)
	switch exponent := (bitsOfOne - 1 - float) >> fractionBits; {
	case exponent < uint64(len(scales)) && float&fractionMask != 0: // below a power of two the gap is narrower
		text, s := (*[room]byte)(dst[at:]), &scales[exponent]
		return at + int(toExponent(text, s.print(text, 1, float), s.places))
	case math.IsNaN(x) || math.IsInf(x, 0):
		return at + copy(dst[at:], t.gap)
	}
	return len(Append(dst[:at], x))
}

// print writes a float's digits from text[start] on, padded in front to 16, and returns the end of those that matter.
func (s *scale) print(text *[room]byte, start, float uint64) uint64 {
	digits, last := s.shortest(float)
	first, second := spread(digits/1e8), spread(digits%1e8)
	size := uint64(bits.Len64(second)+71) / 8
	if last != 0 {
		size = 17
	}
	if size == 8 {
		size = uint64(bits.Len64(first)+7) / 8
	}
	start &= 7
	binary.LittleEndian.PutUint64(text[start:], first|zeros)
	binary.LittleEndian.PutUint64(text[start+8:], second|zeros)
	text[start+16] = '0' + byte(last)
	return start + size
}
