//go:build !purego

#include "textflag.h"

// func addProductsAVX2(z, x, logs *float64, n int, scale float64)
TEXT ·addProductsAVX2(SB), NOSPLIT, $0-40
	MOVQ z+0(FP), DI
	MOVQ x+8(FP), SI
	MOVQ logs+16(FP), BX
	MOVQ n+24(FP), CX
	VBROADCASTSD scale+32(FP), Y3
	VXORPD Y4, Y4, Y4
	XORQ AX, AX

loop:
	VMOVUPD (SI)(AX*8), Y0
	VCMPPD $4, Y4, Y0, Y1 // not zero
	VANDPD (BX)(AX*8), Y1, Y1
	VMULPD Y3, Y0, Y0
	VMULPD Y1, Y0, Y0
	VADDPD (DI)(AX*8), Y0, Y0
	VMOVUPD Y0, (DI)(AX*8)
	ADDQ $4, AX
	CMPQ AX, CX
	JL loop
	VZEROUPPER
	RET

// func addLookedUpAVX2(z, x, table *float64, n int, scale float64)
TEXT ·addLookedUpAVX2(SB), NOSPLIT, $0-40
	MOVQ z+0(FP), DI
	MOVQ x+8(FP), SI
	MOVQ table+16(FP), BX
	MOVQ n+24(FP), CX
	VBROADCASTSD scale+32(FP), Y3
	XORQ AX, AX

four:
	VMULPD (SI)(AX*8), Y3, Y0
	VCVTTPD2DQY Y0, X0
	VMOVQ X0, R8
	VPEXTRQ $1, X0, R10
	MOVL R8, R9
	MOVL R10, R11
	SHRQ $32, R8
	SHRQ $32, R10
	VMOVSD (BX)(R9*8), X1
	VMOVSD (BX)(R11*8), X2
	VMOVHPD (BX)(R8*8), X1, X1
	VMOVHPD (BX)(R10*8), X2, X2
	VINSERTF128 $1, X2, Y1, Y1
	VADDPD (DI)(AX*8), Y1, Y1
	VMOVUPD Y1, (DI)(AX*8)
	ADDQ $4, AX
	CMPQ AX, CX
	JLT four
	VZEROUPPER
	RET
