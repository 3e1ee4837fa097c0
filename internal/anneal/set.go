// Package anneal holds what the searches for elimination orders and for join trees both
// need in their inner loops: sets that stay in registers, and chance that repeats everywhere.
package anneal

import "math/bits"

// Limit is one more than the largest member of a [Set].
const Limit = 128

// A Set holds numbers below [Limit]. It is a struct so that it stays in registers.
type Set struct{ lo, hi uint64 }

// Only returns the set of v alone.
func Only(v uint8) Set { return Set{1 << v, 1 << (v - 64)} }

// Or returns the union.
func (s Set) Or(t Set) Set { return Set{s.lo | t.lo, s.hi | t.hi} }

// And returns the intersection.
func (s Set) And(t Set) Set { return Set{s.lo & t.lo, s.hi & t.hi} }

// Without returns the difference.
func (s Set) Without(t Set) Set { return Set{s.lo &^ t.lo, s.hi &^ t.hi} }

// Empty reports whether s has no member.
func (s Set) Empty() bool { return s.lo|s.hi == 0 }

// Len counts the members.
func (s Set) Len() int { return bits.OnesCount64(s.lo) + bits.OnesCount64(s.hi) }

// Pop returns the least member and the others.
func (s Set) Pop() (uint8, Set) {
	n := bits.TrailingZeros64(s.lo)
	lo, borrow := bits.Sub64(s.lo, 1, 0)
	n += bits.TrailingZeros64(s.hi) & -int(borrow)
	return uint8(n) % Limit, Set{s.lo & lo, s.hi & (s.hi - borrow)}
}
