//go:build !purego

package hugeheap

import (
	"syscall"
	"unsafe"
)

const (
	hugePage   = 2 << 20
	frameBytes = 31 << 20
)

// deepFrame returns the bottom of a frame of frameBytes, which it never touches.
func deepFrame() uintptr

// The runtime maps the heap as it grows, which would undo any earlier advice. A goroutine's
// stack makes it grow now, and goes back to the heap when the goroutine ends, with no collection.
// All of this is only a hint: if the runtime or the kernel does otherwise, pages stay small.
func init() {
	bottom := make(chan uintptr)
	go func() { bottom <- deepFrame() }()
	end := <-bottom + frameBytes
	// The page in use stays small, so the shortest commands never pay for clearing a huge one.
	start := (*(*uintptr)(unsafe.Pointer(&bottom)) + hugePage) &^ (hugePage - 1) //nolint:gosec // only the address is used
	if end > start && end-start < 4*frameBytes {
		_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, start, end-start, syscall.MADV_HUGEPAGE)
	}
}
