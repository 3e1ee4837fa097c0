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

//go:noescape
func recallAVX2(codes []int32, text *byte, starts *uint32, stride int, seen *sighting, masks *[2]uint64, column, multiplier uint64) int

// recall relies on [grid.decode] for the bounds, which assembly does not check.
func (g *grid) recall(codes []int32, text []byte, cell, stride int) int {
	if !kernel.Vectorised() || len(codes) == 0 {
		return g.recallGo(codes, text, cell, stride)
	}
	return recallAVX2(codes, &text[0], &g.starts[cell], stride, &g.seen[0], &firstBytes[0], uint64(g.column)<<32, multiplier)
}
