// Package hugeheap asks Linux, on import, to back the first megabytes of the heap with huge
// pages. A short command otherwise spends up to half its time on faults of small ones.
package hugeheap
