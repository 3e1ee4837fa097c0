package main

// gather writes the routine for a loop of one cell and one term whose rows lie side by side
// in c, as in a transposition. It collects four cells of b into a vector. The last four rows
// may overlap those before.
func (f *asmFile) gather() int {
	index := f.begin("gather", 0)
	f.op("MOVQ pass_outer(DI), SI")
	f.op("MOVQ pass_rows(DI), R8")
	f.op("MOVL pass_last(DI), R9")
	f.op("LEAQ (R9)(R9*2), R10")
	f.op("LEAQ (R8)(R10*4), R10")
	f.op("MOVL pass_nOuter(DI), DI")
	f.op("MOVQ a+8(FP), R13")
	f.op("MOVQ b+16(FP), R14")
	f.op("MOVQ c+24(FP), R15")

	// four stores the products of the rows whose offsets the register points at.
	four := func(rows, cells string) {
		for half, to := range []string{"X1", "X2"} {
			f.op("MOVL %d(%s), AX", 24*half+4, rows)
			f.op("MOVL %d(%s), CX", 24*half+16, rows)
			f.op("VMOVSD (BX)(AX*8), %s", to)
			f.op("VMOVHPD (BX)(CX*8), %[1]s, %[1]s", to)
		}
		f.op("VINSERTF128 $1, X2, Y1, Y1")
		f.op("VMULPD Y0, Y1, Y1")
		f.op("VMOVUPD Y1, %s", cells)
	}
	f.label("outer")
	f.op("MOVL (SI), AX")
	f.op("MOVL 4(SI), BX")
	f.op("MOVL 8(SI), DX")
	f.op("ADDQ $12, SI")
	f.op("VBROADCASTSD (R13)(AX*8), Y0")
	f.op("LEAQ (R14)(BX*8), BX")
	f.op("LEAQ (R15)(DX*8), DX")
	f.op("LEAQ (DX)(R9*8), R12")
	f.op("MOVQ R8, R11")
	f.op("CMPQ R11, R10")
	f.op("JEQ tail")
	f.op("PCALIGN $16")
	f.label("run")
	four("R11", "(DX)")
	f.op("ADDQ $32, DX")
	f.op("ADDQ $48, R11")
	f.op("CMPQ R11, R10")
	f.op("JCS run")
	f.label("tail")
	four("R10", "(R12)")
	f.op("DECL DI")
	f.op("JNE outer")
	f.finish(variant{lanes: 4})
	return index
}
