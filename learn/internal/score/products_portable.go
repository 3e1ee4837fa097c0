//go:build !amd64 || purego

package score

func addProducts(z, x, logs []float64, scale float64) { addProductsGo(z, x, logs, scale) }

func addLookedUp(z, x, table []float64, scale float64) { addLookedUpGo(z, x, table, scale) }
