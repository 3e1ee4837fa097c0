//go:build !purego

package score

import "github.com/juncture/juncture/internal/kernel"

//go:noescape
func addProductsAVX2(z, x, logs *float64, n int, scale float64)

func addProducts(z, x, logs []float64, scale float64) {
	x, logs = x[:len(z)], logs[:len(z)]
	if n := len(z) &^ 3; kernel.Vectorised() && n > 0 {
		addProductsAVX2(&z[0], &x[0], &logs[0], n, scale)
		z, x, logs = z[n:], x[n:], logs[n:]
	}
	addProductsGo(z, x, logs, scale)
}

//go:noescape
func addLookedUpAVX2(z, x, table *float64, n int, scale float64)

func addLookedUp(z, x, table []float64, scale float64) {
	x = x[:len(z)]
	if n := len(z) &^ 3; kernel.Vectorised() && n > 0 {
		addLookedUpAVX2(&z[0], &x[0], &table[0], n, scale)
		z, x = z[n:], x[n:]
	}
	addLookedUpGo(z, x, table, scale)
}
