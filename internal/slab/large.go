package slab

import (
	"strings"
	"unsafe"
)

// worthAdvice is the size in bytes from which faults on small pages cost more than clearing a huge one.
const worthAdvice = 1 << 20

// Large returns n zeros, all of which are soon to be written. Where it can, it has them mapped in huge pages.
func Large[T any](n int) []T {
	s := make([]T, n)
	if size := uintptr(n) * unsafe.Sizeof(*new(T)); size >= worthAdvice {
		adviseHugePages(uintptr(unsafe.Pointer(&s[0])), size) //nolint:gosec // only the address is used
	}
	return s
}

// Uncleared is [Large] for cells that may hold anything. Make would clear memory
// that it reuses, and so fault in small pages before the advice could ask for huge ones.
func Uncleared(n int) []float64 {
	if 8*n < worthAdvice {
		return make([]float64, n)
	}
	var untouched strings.Builder
	untouched.Grow(8 * n)
	untouched.WriteByte(0)
	start := unsafe.Pointer(unsafe.StringData(untouched.String())) //nolint:gosec // the string is never used again
	adviseHugePages(uintptr(start), uintptr(8*n))
	return unsafe.Slice((*float64)(start), n) //nolint:gosec // within what Grow allocated, and aligned to a page
}
