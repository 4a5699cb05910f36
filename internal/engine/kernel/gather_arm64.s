#include "textflag.h"

// The assembler has no names for NEON's floating-point arithmetic: Vd.4S = Vn.4S op Vm.4S.
#define FADD4S(m, n, d) WORD $(0x4E20D400 | (m<<16) | (n<<5) | d)
#define FMUL4S(m, n, d) WORD $(0x6E20DC00 | (m<<16) | (n<<5) | d)

// func gatherSum(dst, src []Lanes, starts, index []uint32, scale []Lanes)
TEXT ·gatherSum(SB), NOSPLIT, $0-120
	MOVD  dst_base+0(FP), R0
	MOVD  dst_len+8(FP), R1
	MOVD  src_base+24(FP), R2
	MOVD  starts_base+48(FP), R3
	MOVD  index_base+72(FP), R4
	MOVD  scale_base+96(FP), R5
	MOVWU (R3), R6              // the position in index

row:
	CBZ     R1, done
	MOVWU.W 4(R3), R7           // where this row ends
	VEOR    V0.B16, V0.B16, V0.B16
	VEOR    V1.B16, V1.B16, V1.B16

entry:
	CMP   R7, R6
	BHS   finish
	MOVWU (R4)(R6<<2), R8
	ADD   R8<<5, R2, R8
	VLD1  (R8), [V2.S4, V3.S4]
	FADD4S(2, 0, 0)
	FADD4S(3, 1, 1)
	ADD   $1, R6
	B     entry

finish:
	CBZ    R5, store
	VLD1.P 32(R5), [V2.S4, V3.S4]
	FMUL4S(2, 0, 0)
	FMUL4S(3, 1, 1)

store:
	VST1.P [V0.S4, V1.S4], 32(R0)
	SUB    $1, R1
	B      row

done:
	RET
