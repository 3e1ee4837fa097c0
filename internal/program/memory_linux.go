package program

import "syscall"

// adviseHugePages spares a large arena most of its page faults and TLB misses. It is only a hint.
func adviseHugePages(mem []byte) { _ = syscall.Madvise(mem, syscall.MADV_HUGEPAGE) }
