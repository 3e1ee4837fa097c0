package anneal

import "math"

// Random is the SplitMix64 generator. It inlines, and its stream never changes between Go releases.
type Random uint64

// Next returns 64 random bits.
func (r *Random) Next() uint64 {
	*r += 0x9e3779b97f4a7c15
	x := uint64(*r)
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Float returns a number in [0, 1).
func (r *Random) Float() float64 { return float64(int64(r.Next()>>11)) / (1 << 53) }

// Below returns a number in [0, n).
func (r *Random) Below(n int) int { return int(r.Next() >> 32 * uint64(n) >> 32) }

// Tolerance turns the upper half of some random bits into the rise in cost that the Metropolis
// rule allows at a temperature of 1: a number that exceeds x once in 2^x draws.
func Tolerance(bits uint64) float64 { return 32 - RoughLog2(float64(int64(bits>>32+1))) }

// RoughLog2 is within 0.01 of log2(x). It is cheaper than math.Log2, and its results are
// multiples of 2^-20, whose sums are exact.
func RoughLog2(x float64) float64 {
	const one = 1 << 20
	b := int64(math.Float64bits(x)>>32) - 1023*one
	fraction := b & (one - 1)
	return float64(b+fraction*(one-fraction)/one*355/1024) / one
}
