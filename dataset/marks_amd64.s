//go:build !purego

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
