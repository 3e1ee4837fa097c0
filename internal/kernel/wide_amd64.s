//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define SPREAD(value, X, Y) MOVQ $(value), AX; VMOVQ AX, X; VPBROADCASTQ X, Y

// FRACTION gives each number the exponent of 0.5.
#define FRACTION(Y) VPAND Y15, Y, Y; VPOR Y14, Y, Y

// WEIGHT turns exponents into powers of two, counted from the top in Y5, which is less its bias. Negligible ones become 0.
#define WEIGHT(Y) VPSUBQ Y5, Y, Y; VPCMPGTQ Y11, Y, Y6; VPAND Y6, Y, Y; VPSLLQ $52, Y, Y

// func wideAVX2(w *wideRun)
//
// Y0 holds four running totals and Y1 their exponents. SI and BX point at the cells of a and b, and R8
// and R9 at their exponents or nil. R14 and R15 are how far the run has moved in a and b, in bytes.
TEXT ·wideAVX2(SB), NOSPLIT, $0-8
	MOVQ w+0(FP), DI
	SPREAD(0x000fffffffffffff, X15, Y15)
	SPREAD(0x3fe0000000000000, X14, Y14)
	SPREAD(const_noExponent, X13, Y13)
	SPREAD(1023, X12, Y12)
	SPREAD(1023-const_negligible, X11, Y11)
	VPXOR Y10, Y10, Y10
	MOVQ wideRun_scale(DI), AX
	SUBQ $2044, AX
	VMOVQ AX, X9
	VPBROADCASTQ X9, Y9
	MOVQ wideRun_a+wideOperand_cells(DI), SI
	MOVQ wideRun_b+wideOperand_cells(DI), BX
	MOVQ wideRun_a+wideOperand_exponents(DI), R8
	MOVQ wideRun_b+wideOperand_exponents(DI), R9
	MOVQ wideRun_c(DI), DX
	MOVQ wideRun_exponentsC(DI), R10
	MOVQ wideRun_vectors(DI), R11
	XORL R14, R14
	XORL R15, R15

vector:
	VMOVDQA Y10, Y0
	VMOVDQA Y13, Y1
	CMPB wideRun_add(DI), $0
	JEQ  terms
	VMOVDQU (DX), Y0
	VMOVDQU (R10), Y1
	VPCMPEQQ Y10, Y0, Y2
	VBLENDVPD Y2, Y13, Y1, Y1

terms:
	MOVQ wideRun_sum(DI), R12
	MOVQ wideRun_terms(DI), R13

term:
	// Y2 and Y3 get the factors, and Y4 the sum of their exponents.
	MOVL (R12), AX
	MOVL 4(R12), CX
	LEAQ (R14)(AX*8), AX
	LEAQ (R15)(CX*8), CX
	VMOVDQU (SI)(AX*1), Y2
	VMOVDQA Y9, Y4
	TESTQ R8, R8
	JEQ   second
	VPADDQ (R8)(AX*1), Y4, Y4

second:
	CMPQ wideRun_stepB(DI), $0
	JEQ  scalar
	VMOVDQU (BX)(CX*1), Y3
	TESTQ R9, R9
	JEQ   product
	VPADDQ (R9)(CX*1), Y4, Y4
	JMP   product

scalar:
	VPBROADCASTQ (BX)(CX*1), Y3
	TESTQ R9, R9
	JEQ   product
	VPBROADCASTQ (R9)(CX*1), Y5
	VPADDQ Y5, Y4, Y4

product:
	VPSRLQ $52, Y2, Y5
	VPSRLQ $52, Y3, Y6
	VPADDQ Y5, Y4, Y4
	VPADDQ Y6, Y4, Y4
	VCMPPD $0, Y10, Y2, Y5 // as floats, so that -0 is 0 too
	VCMPPD $0, Y10, Y3, Y6
	VPOR Y5, Y6, Y6
	FRACTION(Y2)
	FRACTION(Y3)
	VMULPD Y3, Y2, Y2
	VPANDN Y2, Y6, Y2
	VBLENDVPD Y6, Y13, Y4, Y4

	// The totals and the terms both move to the larger exponent.
	VMOVDQA Y1, Y3
	VPCMPGTQ Y1, Y4, Y5
	VBLENDVPD Y5, Y4, Y1, Y1
	VPSUBQ Y12, Y1, Y5
	WEIGHT(Y3)
	WEIGHT(Y4)
	VMULPD Y4, Y2, Y2
	CMPB wideRun_max(DI), $0
	JNE  largest
	VFMADD213PD Y2, Y3, Y0

taken:
	ADDQ $12, R12
	DECQ R13
	JNE  term

	VPCMPEQQ Y10, Y0, Y2
	VPSRLQ $52, Y0, Y3
	VPADDQ Y3, Y1, Y1
	VPSRLQ $52, Y14, Y3
	VPSUBQ Y3, Y1, Y1
	FRACTION(Y0)
	VPANDN Y0, Y2, Y0
	VPANDN Y1, Y2, Y1
	VMOVDQU Y0, (DX)
	VMOVDQU Y1, (R10)
	ADDQ $32, R14
	ADDQ wideRun_stepB(DI), R15
	ADDQ wideRun_stepC(DI), DX
	ADDQ wideRun_stepC(DI), R10
	DECQ R11
	JNE  vector
	VZEROUPPER
	RET

largest:
	VMULPD Y3, Y0, Y0
	VMAXPD Y2, Y0, Y0
	JMP    taken
