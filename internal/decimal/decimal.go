// Package decimal prints float64s with the fewest digits that read back exactly.
// A [Template] prints whole rows of probabilities several times faster than strconv.
package decimal

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// Append appends a finite x as encoding/json would: plainly from 1e-6 up to 1e21, otherwise with an exponent.
// It may spoil the spare capacity of dst.
func Append(dst []byte, x float64) []byte {
	if float := math.Float64bits(x); isWhole(float) {
		return append(dst, '0'+byte(float>>61))
	} else if isPlain(float) {
		dst = slices.Grow(dst, room)
		return dst[:len(dst)+printPlain((*[room]byte)(dst[len(dst):cap(dst)]), float)]
	}
	if whole := int64(x); whole != 0 && math.Abs(x) < 1e15 && float64(whole) == x {
		return strconv.AppendInt(dst, whole, 10)
	}
	if size := math.Abs(x); size == 0 || smallestPlain <= size && size < 1e21 {
		return strconv.AppendFloat(dst, x, 'f', -1, 64)
	}
	dst = strconv.AppendFloat(dst, x, 'e', -1, 64)
	if end := len(dst); string(dst[end-3:end-1]) == "-0" {
		dst = append(dst[:end-2], dst[end-1])
	}
	return dst
}

const (
	smallestPlain = 1e-6

	fractionBits        = 52
	fractionMask        = 1<<fractionBits - 1
	bitsOfOne           = 1023 << fractionBits
	bitsOfSmallestPlain = 0x3eb0c6f7a0b5ed8d
	zeros               = 0x3030303030303030 // "00000000"

	// The table's rounding moves a fraction by far less than this, so no digit is dropped wrongly.
	margin = 1 << 8
)

// A scale is the gap between neighbouring floats of one exponent, times the power of ten that brings
// it into [0.1, 1). Times a significand it gives 15 or 16 whole digits, and at most one more is needed.
type scale struct {
	high, low uint64 // a binary fraction
	places    uint64 // the power of ten
}

// scales[i] serves the numbers in [2^-(i+1), 2^-i).
var scales = func() (table [256]scale) {
	s := scale{high: 1e15 << (64 - 53), places: 15}
	for i := range table {
		table[i] = s
		if s.high < math.MaxUint64/5 {
			carry, low := bits.Mul64(s.low, 5)
			s = scale{5*s.high + carry, low, s.places + 1}
		} else {
			s.high, s.low = s.high>>1, s.high<<63|s.low>>1
		}
	}
	return table
}()

// shortest returns the digits of the float with these bits, to s.places decimals, and the next
// digit, which is 0 if it is not needed. The gaps on both sides of the float must be equal.
func (s *scale) shortest(float uint64) (digits, last uint64) {
	significand := float&fractionMask | 1<<fractionBits
	below, _ := bits.Mul64(significand, s.low)
	digits, fraction := bits.Mul64(significand, s.high)
	fraction, carry := bits.Add64(fraction, below, 0)
	// Adding half a gap carries if the next whole number reads back; either way, a whole number
	// lies within half a gap if the sum's fraction is less than a gap.
	upper, up := bits.Add64(fraction, s.high>>1-margin, 0)
	last = (fraction>>4*10 + 1<<59) >> 60
	_, needed := bits.Sub64(s.high-2*margin, upper, 0)
	return digits + carry + up, last & -needed
}

// spread returns the eight digits of n, one in each byte, the first lowest.
func spread(n uint64) uint64 {
	n += (n * 109951163 >> 40) * (1<<32 - 10000)
	n += (n * 10486 >> 20 & 0x7f0000007f) * (1<<16 - 100)
	n += (n * 103 >> 10 & 0x000f000f000f000f) * (1<<8 - 10)
	return bits.ReverseBytes64(n)
}

// toExponent rewrites a number that starts at text[0] with one spare byte and then 15 or 16 digits,
// padded to 16, and ends before text[end]. It returns the new end.
func toExponent(text *[room]byte, end, places uint64) uint64 {
	exponent := places - 15
	if text[1] == '0' {
		*(*[16]byte)(text[1:]) = [16]byte(text[2:])
		exponent, end = exponent+1, end-1
	}
	text[0], text[1] = text[1], '.'
	if end == 2 {
		end = 1
	}
	text[end], text[end+1] = 'e', '-'
	if exponent < 10 {
		text[end+2] = '0' + byte(exponent)
		return end + 3
	}
	binary.LittleEndian.PutUint16(text[end+2:], uint16(exponent/10|exponent%10<<8|0x3030))
	return end + 4
}
