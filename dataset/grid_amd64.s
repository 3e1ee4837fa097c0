//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// PLACE takes the lowest bit from the mask in AX. With none left, it writes a place that is not counted.
#define PLACE(i) TZCNTQ AX, R9; LEAQ -1(AX), R10; ANDQ R10, AX; ADDL BX, R9; MOVL R9, (4*i)(R11)
#define FOUR(i) PLACE(i); PLACE((i+1)); PLACE((i+2)); PLACE((i+3))

// func findMarksAVX2(places []uint32, text []byte, mark byte) (found int)
TEXT ·findMarksAVX2(SB), NOSPLIT, $0-64
	MOVQ places_base+0(FP), DI
	MOVQ places_len+8(FP), R8
	SUBQ $64, R8
	MOVQ text_base+24(FP), SI
	MOVQ text_len+32(FP), CX
	MOVBLZX mark+48(FP), AX
	VMOVD AX, X0
	VPBROADCASTB X0, Y0
	MOVQ $1, BX // the place after the chunk's first byte
	XORQ DX, DX

chunk:
	CMPQ BX, CX
	JG done
	CMPQ DX, R8
	JG done
	VPCMPEQB -1(SI)(BX*1), Y0, Y1
	VPCMPEQB 31(SI)(BX*1), Y0, Y2
	VPMOVMSKB Y1, AX
	VPMOVMSKB Y2, R9
	SHLQ $32, R9
	ORQ R9, AX
	LEAQ (DI)(DX*4), R11
	POPCNTQ AX, R9
	ADDQ R9, DX

sixteen:
	FOUR(0)
	FOUR(4)
	FOUR(8)
	FOUR(12)
	ADDQ $64, R11
	TESTQ AX, AX
	JNZ sixteen
	ADDQ $64, BX
	JMP chunk

done:
	MOVQ DX, found+56(FP)
	VZEROUPPER
	RET

// func recallAVX2(codes []int32, text *byte, starts *uint32, stride int, seen *sighting, masks *[2]uint64, column, multiplier uint64) int
TEXT ·recallAVX2(SB), NOSPLIT, $0-88
	MOVQ codes_base+0(FP), DI
	MOVQ text+24(FP), SI
	MOVQ starts+32(FP), R8
	MOVQ stride+40(FP), R9
	MOVQ seen+48(FP), R10
	MOVQ masks+56(FP), R11
	MOVQ column+64(FP), R12
	XORQ CX, CX

cell:
	MOVL (R8), AX
	MOVL 4(R8), BX
	SUBL AX, BX
	DECL BX
	CMPL BX, $16
	JA done
	LEAQ (BX)(BX*1), R13
	MOVQ (SI)(AX*1), DX
	MOVQ 8(SI)(AX*1), AX
	ANDQ (R11)(R13*8), DX
	ANDQ 8(R11)(R13*8), AX
	MOVQ AX, R13
	ROLQ $5, R13
	ADDQ DX, R13
	ADDQ R12, R13
	IMULQ multiplier+72(FP), R13
	SHRQ $(64-const_seenBits), R13
	SHLQ $5, R13 // a sighting has 32 bytes
	ORQ R12, BX
	XORQ sighting_low(R10)(R13*1), DX
	XORQ sighting_high(R10)(R13*1), AX
	XORQ sighting_tag(R10)(R13*1), BX
	ORQ DX, AX
	ORQ BX, AX
	JNZ done
	MOVL sighting_code(R10)(R13*1), AX
	MOVL AX, (DI)(CX*4)
	LEAQ (R8)(R9*4), R8
	INCQ CX
	CMPQ CX, codes_len+8(FP)
	JLT cell

done:
	MOVQ CX, ret+80(FP)
	RET
