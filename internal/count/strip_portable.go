//go:build !amd64 || purego

package count

func addRows(counts []float64, strips []strip, stride int, rows []int32, weight float64) {
	addRowsGo(counts, strips, stride, rows, weight)
}
