//go:build !purego

#include "textflag.h"

// A count by position with carry-save adders (Harley and Seal). Y0 to Y3 hold the four low bits of
// all 256 counts. Their carries, the sixteens, are counted in 256 bytes on the stack.

#define LOAD(i, y) MOVL (4*i)(SI), AX; IMULQ DX, AX; VMOVDQU (BX)(AX*1), y

// FETCH asks for four rows ahead of time: a cell's rows lie too far apart for the processor to foresee.
#define AHEAD(i) MOVL (4*i)(SI), AX; IMULQ DX, AX; PREFETCHT0 (BX)(AX*1)
#define FETCH(i) AHEAD(i); AHEAD((i+1)); AHEAD((i+2)); AHEAD((i+3))

// FULL adds a and b to sum, and leaves the carry in a.
#define FULL(sum, a, b) VPXOR a, sum, Y14; VPAND a, sum, a; VPXOR b, Y14, sum; VPAND b, Y14, Y14; VPOR Y14, a, a

// HALF adds a to sum, and leaves the carry in b.
#define HALF(sum, a, b) VPAND a, sum, b; VPXOR a, sum, sum

#define TWO(i, y) LOAD(i, y); LOAD((i+1), Y8); FULL(Y0, y, Y8)
#define FOUR(i, y) TWO(i, y); TWO((i+2), Y7); FULL(Y1, y, Y7)
#define EIGHT(i, y) FOUR(i, y); FOUR((i+4), Y6); FULL(Y2, y, Y6)

#define PLANE(i) VPSRLW $i, Y4, Y5; VPAND Y15, Y5, Y5; VPADDB (32*i)(SP), Y5, Y5; VMOVDQU Y5, (32*i)(SP)
#define SIXTEENS PLANE(0); PLANE(1); PLANE(2); PLANE(3); PLANE(4); PLANE(5); PLANE(6); PLANE(7)

// DIGIT moves the low bit of each byte of y into the bottom of Y4's bytes.
#define DIGIT(y) VPAND Y15, y, Y5; VPSRLW $1, y, y; VPADDB Y4, Y4, Y4; VPADDB Y5, Y4, Y4

// STORE adds eight counts, from their low bits at 256(SP) and their sixteens at (SI), to (DI).
#define STORE(i) \
	VPMOVZXBD (8*i)(SI), Y4; VPMOVZXBD (256+8*i)(SP), Y5; VPSLLD $4, Y4, Y4; VPADDD Y5, Y4, Y4; \
	VEXTRACTI128 $1, Y4, X5; VCVTDQ2PD X4, Y4; VCVTDQ2PD X5, Y5; \
	VFMADD213PD (64*i)(DI), Y13, Y4; VFMADD213PD (64*i+32)(DI), Y13, Y5; \
	VMOVUPD Y4, (64*i)(DI); VMOVUPD Y5, (64*i+32)(DI)

// func addRowsAVX2(counts []float64, strips *strip, stride int, rows []int32, weight float64)
TEXT ·addRowsAVX2(SB), NOSPLIT, $288-72
	MOVQ strips+24(FP), BX
	MOVQ stride+32(FP), DX
	SHLQ $5, DX
	MOVQ rows_base+40(FP), SI
	MOVQ rows_len+48(FP), CX
	VPCMPEQB Y15, Y15, Y15
	VPABSB Y15, Y15
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1
	VPXOR Y2, Y2, Y2
	VPXOR Y3, Y3, Y3
	VMOVDQU Y0, 0(SP)
	VMOVDQU Y0, 32(SP)
	VMOVDQU Y0, 64(SP)
	VMOVDQU Y0, 96(SP)
	VMOVDQU Y0, 128(SP)
	VMOVDQU Y0, 160(SP)
	VMOVDQU Y0, 192(SP)
	VMOVDQU Y0, 224(SP)

	// The odd rows go first: fewer than sixteen cannot carry.
odd:
	TESTQ $15, CX
	JZ blocks
	LOAD(0, Y4)
	HALF(Y0, Y4, Y5)
	HALF(Y1, Y5, Y4)
	HALF(Y2, Y4, Y5)
	VPXOR Y5, Y3, Y3
	ADDQ $4, SI
	DECQ CX
	JMP odd

blocks:
	TESTQ CX, CX
	JZ finish
	CMPQ CX, $64
	JLT add
	FETCH(48); FETCH(52); FETCH(56); FETCH(60)

add:
	EIGHT(0, Y4)
	EIGHT(8, Y5)
	FULL(Y3, Y4, Y5)
	SIXTEENS
	ADDQ $64, SI
	SUBQ $16, CX
	JMP blocks

finish:
	MOVQ counts_base+0(FP), DI
	MOVQ counts_len+8(FP), CX
	VBROADCASTSD weight+64(FP), Y13
	MOVQ SP, SI

plane:
	VPXOR Y4, Y4, Y4
	DIGIT(Y3)
	DIGIT(Y2)
	DIGIT(Y1)
	DIGIT(Y0)
	VMOVDQU Y4, 256(SP)
	STORE(0)
	STORE(1)
	STORE(2)
	STORE(3)
	ADDQ $32, SI
	ADDQ $256, DI
	SUBQ $32, CX
	JG plane
	VZEROUPPER
	RET
