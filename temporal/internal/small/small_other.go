//go:build !amd64 || purego

package small

var useAVX = false

func sumAVX(_, _, _ *float64, _, _ int) {}

func maxAVX(_, _, _ *float64, _, _ int, _ *[Most]uint64) {}
