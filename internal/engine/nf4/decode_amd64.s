#include "textflag.h"

// EIGHT writes the values of one nibble of each word of Y0. Three bits of a code choose within
// the lower levels and within the upper, and the fourth between those.
#define EIGHT(nibble) \
	VPSRLD    $(4*nibble), Y0, Y3; \
	VPSLLD    $(28-4*nibble), Y0, Y4; \
	VPERMPS   Y1, Y3, Y5; \
	VPERMPS   Y2, Y3, Y6; \
	VBLENDVPS Y4, Y6, Y5, Y5; \
	VMOVUPS   Y5, (32*nibble)(DI)

// func decodeAVX2(dst []float32, blocks []block, scales []uint8, scaleLevels *[256]float32, peak, mean float32)
TEXT ·decodeAVX2(SB), NOSPLIT, $0-88
	MOVQ         dst_base+0(FP), DI
	MOVQ         blocks_base+24(FP), SI
	MOVQ         blocks_len+32(FP), CX // at least one
	MOVQ         scales_base+48(FP), R8
	MOVQ         scaleLevels+72(FP), R9
	VBROADCASTSS peak+80(FP), Y8
	VBROADCASTSS mean+84(FP), Y9
	VMOVUPS      ·levels+0(SB), Y10
	VMOVUPS      ·levels+32(SB), Y11

block:
	MOVBQZX      (R8), AX
	VBROADCASTSS (R9)(AX*4), Y7
	VMULPS       Y8, Y7, Y7
	VADDPS       Y9, Y7, Y7             // the block's scale
	VMULPS       Y7, Y10, Y1
	VMULPS       Y7, Y11, Y2
	VMOVDQU      (SI), Y0
	EIGHT(0)
	EIGHT(1)
	EIGHT(2)
	EIGHT(3)
	EIGHT(4)
	EIGHT(5)
	EIGHT(6)
	EIGHT(7)
	INCQ         R8
	ADDQ         $32, SI
	ADDQ         $256, DI
	DECQ         CX
	JNZ          block
	VZEROUPPER
	RET
