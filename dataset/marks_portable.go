//go:build !amd64 || purego

package dataset

func findMarks(places []uint32, text []byte, mark byte) int { return findMarksGo(places, text, mark) }
