//go:build !purego

#include "textflag.h"

// COLUMNS takes four columns at a time, and lets the last four overlap those before. STEP adds the terms in Y1, of row BX, to Y0.
#define COLUMNS(STEP) \
	LEAQ -4(CX), R10               \
	XORL AX, AX                    \
block:                             \
	CMPQ    AX, R10                \
	CMOVQGT R10, AX                \
	LEAQ    (DX)(AX*8), R9         \
	VXORPD  Y0, Y0, Y0             \
	XORL    BX, BX                 \
row:                               \
	VBROADCASTSD (SI)(BX*8), Y1    \
	VMULPD       (R9), Y1, Y1      \
	STEP                           \
	LEAQ         (R9)(CX*8), R9    \
	INCQ         BX                \
	CMPQ         BX, R8            \
	JLT          row               \
	VMOVUPD      Y0, (DI)(AX*8)    \
	ADDQ         $4, AX            \
	CMPQ         AX, CX            \
	JLT          block             \
	VZEROUPPER

#define SUM VADDPD Y1, Y0, Y0

#define MAX \
	VBROADCASTSD (R11)(BX*8), Y2 \
	VORPD        Y3, Y1, Y1      \
	VXORPD       Y2, Y1, Y1      \
	VMAXPD       Y1, Y0, Y0

// func sumAVX(out, in, rows *float64, width, height int)
TEXT ·sumAVX(SB), NOSPLIT, $0-40
	MOVQ out+0(FP), DI
	MOVQ in+8(FP), SI
	MOVQ rows+16(FP), DX
	MOVQ width+24(FP), CX
	MOVQ height+32(FP), R8
	COLUMNS(SUM)
	RET

// func maxAVX(out, in, rows *float64, width, height int, counting *[32]uint64)
TEXT ·maxAVX(SB), NOSPLIT, $0-48
	MOVQ         out+0(FP), DI
	MOVQ         in+8(FP), SI
	MOVQ         rows+16(FP), DX
	MOVQ         width+24(FP), CX
	MOVQ         height+32(FP), R8
	MOVQ         counting+40(FP), R11
	VBROADCASTSD 248(R11), Y3
	COLUMNS(MAX)
	RET
