//go:build !purego

package count

import "github.com/juncture/juncture/internal/kernel"

//go:noescape
func addRowsAVX2(counts []float64, strips *strip, stride int, rows []int32, weight float64)

// addRows is addRowsGo for at most mostRows rows, which must ascend.
func addRows(counts []float64, strips []strip, stride int, rows []int32, weight float64) {
	if !kernel.Vectorised() || len(rows) < 2 {
		addRowsGo(counts, strips, stride, rows, weight)
		return
	}
	_ = strips[int(rows[len(rows)-1])*stride] // assembly checks no bounds
	addRowsAVX2(counts, &strips[0], stride, rows, weight)
}
