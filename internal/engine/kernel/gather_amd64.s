#include "textflag.h"

// func gatherSumAVX(dst, src []Lanes, starts, index []uint32, scale []Lanes)
TEXT ·gatherSumAVX(SB), NOSPLIT, $0-120
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ src_base+24(FP), SI
	MOVQ starts_base+48(FP), R8
	MOVQ index_base+72(FP), R9
	MOVQ scale_base+96(FP), R10
	MOVL (R8), AX               // the position in index

row:
	SUBQ   $1, CX
	JLT    done
	ADDQ   $4, R8
	MOVL   (R8), BX             // where this row ends
	VXORPS Y0, Y0, Y0
	CMPQ   AX, BX
	JGE    finish

entry:
	MOVL   (R9)(AX*4), DX
	SHLQ   $5, DX
	VADDPS (SI)(DX*1), Y0, Y0
	INCQ   AX
	CMPQ   AX, BX
	JLT    entry

finish:
	TESTQ  R10, R10
	JZ     store
	VMULPS (R10), Y0, Y0
	ADDQ   $32, R10

store:
	VMOVUPS Y0, (DI)
	ADDQ    $32, DI
	JMP     row

done:
	VZEROUPPER
	RET
