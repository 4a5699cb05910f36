#include "textflag.h"
#include "go_asm.h"

DATA one<>+0(SB)/4, $1.0
GLOBL one<>(SB), RODATA|NOPTR, $4

// PUSH adds what the body in Y12 to Y14 does to eight points of the group.
#define PUSH(offset, pushX, pushY, likeness) \
	VMOVUPS (group_x+offset)(DI), Y6; \
	VMOVUPS (group_y+offset)(DI), Y7; \
	VSUBPS  Y12, Y6, Y6; \
	VSUBPS  Y13, Y7, Y7; \
	VMULPS  Y6, Y6, Y8; \
	VMULPS  Y7, Y7, Y9; \
	VADDPS  Y11, Y8, Y8; \
	VADDPS  Y9, Y8, Y8; \
	VDIVPS  Y8, Y11, Y8; \
	VMULPS  Y14, Y8, Y9; \
	VADDPS  Y9, likeness, likeness; \
	VMULPS  Y8, Y9, Y9; \
	VMULPS  Y9, Y6, Y6; \
	VMULPS  Y9, Y7, Y7; \
	VADDPS  Y6, pushX, pushX; \
	VADDPS  Y7, pushY, pushY

// func repelAVX2(dst *group, bodies []body)
TEXT ·repelAVX2(SB), NOSPLIT, $0-32
	MOVQ         dst+0(FP), DI
	MOVQ         bodies_base+8(FP), SI
	MOVQ         bodies_len+16(FP), CX
	VZEROALL
	VBROADCASTSS one<>(SB), Y11
	JMP          more

body:
	VBROADCASTSS (SI), Y12
	VBROADCASTSS 4(SI), Y13
	VBROADCASTSS body_mass(SI), Y14
	PUSH(0, Y0, Y2, Y4)
	PUSH(32, Y1, Y3, Y5)
	ADDQ         $body__size, SI

more:
	DECQ    CX
	JGE     body
	VMOVUPS Y0, group_pushX(DI)
	VMOVUPS Y1, (group_pushX+32)(DI)
	VMOVUPS Y2, group_pushY(DI)
	VMOVUPS Y3, (group_pushY+32)(DI)
	VMOVUPS Y4, group_likeness(DI)
	VMOVUPS Y5, (group_likeness+32)(DI)
	VZEROUPPER
	RET

// PAIR loads the points at the ends of two links.
#define PAIR(link, into) \
	MOVL    (4*link)(SI), AX; \
	MOVL    (4*link+4)(SI), BX; \
	VMOVSD  (DX)(AX*8), into; \
	VMOVHPS (DX)(BX*8), into, into

// func attractAVX2(sum, p *point, points []point, to []uint32, strength []float32)
TEXT ·attractAVX2(SB), NOSPLIT, $0-88
	MOVQ         p+8(FP), AX
	MOVQ         points_base+16(FP), DX
	MOVQ         to_base+40(FP), SI
	MOVQ         to_len+48(FP), CX
	MOVQ         strength_base+64(FP), DI
	VBROADCASTSS one<>(SB), Y11
	VBROADCASTSS (AX), Y12
	VBROADCASTSS 4(AX), Y13
	VXORPS       Y0, Y0, Y0
	VXORPS       Y1, Y1, Y1
	JMP          more

eight:
	PAIR(0, X2)
	PAIR(2, X3)
	PAIR(4, X4)
	PAIR(6, X5)
	VINSERTF128 $1, X4, Y2, Y2
	VINSERTF128 $1, X5, Y3, Y3
	VSHUFPS     $0x88, Y3, Y2, Y6
	VSHUFPS     $0xdd, Y3, Y2, Y7
	VSUBPS      Y6, Y12, Y6
	VSUBPS      Y7, Y13, Y7
	VMULPS      Y6, Y6, Y8
	VMULPS      Y7, Y7, Y9
	VADDPS      Y11, Y8, Y8
	VADDPS      Y9, Y8, Y8
	VMOVUPS     (DI), Y9
	VDIVPS      Y8, Y9, Y9
	VMULPS      Y9, Y6, Y6
	VMULPS      Y9, Y7, Y7
	VADDPS      Y6, Y0, Y0
	VADDPS      Y7, Y1, Y1
	ADDQ        $32, SI
	ADDQ        $32, DI

more:
	SUBQ         $const_linksAtOnce, CX
	JGE          eight
	VHADDPS      Y1, Y0, Y0
	VHADDPS      Y0, Y0, Y0
	VEXTRACTF128 $1, Y0, X1
	VADDPS       X1, X0, X0
	MOVQ         sum+0(FP), AX
	VMOVSD       X0, (AX)
	VZEROUPPER
	RET
