//go:build !linux

package program

func adviseHugePages([]byte) {}
