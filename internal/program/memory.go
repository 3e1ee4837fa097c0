package program

import "runtime/debug"

// collect returns a dropped arena to the system at once, so that it and its
// successor do not both count against the memory limit.
func collect(bytes int64) {
	if bytes >= 16<<20 {
		debug.FreeOSMemory()
	}
}
