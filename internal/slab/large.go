package slab

import "unsafe"

// Large returns n zeros, all of which are soon to be written. Where it can, it has them
// mapped in huge pages, since faults on small ones cost more than filling them does.
func Large[T any](n int) []T {
	const worthAdvice = 512 << 10
	s := make([]T, n)
	if size := uintptr(n) * unsafe.Sizeof(*new(T)); size >= worthAdvice {
		adviseHugePages(uintptr(unsafe.Pointer(&s[0])), size) //nolint:gosec // only the address is used
	}
	return s
}
