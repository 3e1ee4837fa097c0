//go:build !linux

package slab

func adviseHugePages(_, _ uintptr) {}
