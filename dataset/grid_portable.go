//go:build !amd64 || purego

package dataset

func findMarks(places []uint32, text []byte, mark byte) int { return findMarksGo(places, text, mark) }

func (g *grid) recall(codes []int32, text []byte, cell, stride int) int {
	return g.recallGo(codes, text, cell, stride)
}
