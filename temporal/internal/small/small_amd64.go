//go:build !purego

package small

import "github.com/juncture/juncture/internal/kernel"

var useAVX = kernel.Vectorised()

//go:noescape
func sumAVX(out, in, rows *float64, width, height int)

//go:noescape
func maxAVX(out, in, rows *float64, width, height int, counting *[Most]uint64)
