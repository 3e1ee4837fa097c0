package slab

import "syscall"

// adviseHugePages rounds outwards, so that what is allocated next gains too.
func adviseHugePages(start, size uintptr) {
	const huge = 2 << 20
	first, end := start&^(huge-1), (start+size+huge-1)&^(huge-1)
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, first, end-first, syscall.MADV_HUGEPAGE) // only a hint
}
