//go:build !purego

package dataset

import "github.com/juncture/juncture/internal/kernel"

//go:noescape
func findMarksAVX2(places []uint32, text []byte, mark byte) (found int)

func findMarks(places []uint32, text []byte, mark byte) int {
	if kernel.Vectorised() {
		return findMarksAVX2(places, text, mark)
	}
	return findMarksGo(places, text, mark)
}
