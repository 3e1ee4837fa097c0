package program

import (
	"runtime/debug"
	"strings"
	"unsafe"
)

// largeArena is the size in bytes from which an arena is worth the operating system's attention.
const largeArena = 2 << 20

// allocate returns cells that may hold anything.
func allocate(cells int) []float64 {
	if 8*cells < largeArena {
		return make([]float64, cells)
	}
	// Make would clear the memory, and so fault in small pages before the advice could ask for huge ones.
	var untouched strings.Builder
	untouched.Grow(8 * cells)
	untouched.WriteByte(0)
	start := unsafe.StringData(untouched.String())                //nolint:gosec // the string is never used again
	adviseHugePages(unsafe.Slice(start, 8*cells))                 //nolint:gosec // within what Grow allocated
	return unsafe.Slice((*float64)(unsafe.Pointer(start)), cells) //nolint:gosec // likewise, and aligned to a page
}

// collect returns a dropped arena to the system at once, so that it and its
// successor do not both count against the memory limit.
func collect(bytes int64) {
	if bytes >= 8*largeArena {
		debug.FreeOSMemory()
	}
}
