//go:build !purego

// func deepFrame() uintptr
TEXT ·deepFrame(SB), 0, $32505856-8
	MOVQ SP, ret+0(FP)
	RET
