//go:build !amd64 || purego

package kernel

// Vectorised reports whether loops run on vector instructions.
func Vectorised() bool { return false }

type fastLoop struct{}

func (l *Loop) prepareFast() {}

func (l *Loop) run(mem []float64, a, b, c int, add bool) { l.runGo(mem[a:], mem[b:], mem[c:], add) }

func extentFast(values []float64) (least, most float64, rest []float64) { return infinity, 0, values }

func normaliseFast([]float64, int, int, []float64, int) (done int) { return 0 }

func (l *Loop) wideFast(_, _, _ *Wide, _ Offset, _ bool) (done int32) { return 0 }
