package main

import (
	"fmt"
	"math/bits"
)

// x86 is AVX2 with 8 lanes, or AVX-512 with 16.
type x86 struct {
	*listing
	lanes int
}

func (x x86) shape() shape {
	return shape{x.lanes, 2 * x.lanes, []scalar{"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"}}
}

// either picks the AVX2 or the AVX-512 spelling.
func (x x86) either(narrow, wide string) string {
	if x.lanes == 8 {
		return narrow
	}
	return wide
}

func (x x86) name(v vector) string { return fmt.Sprint(x.either("Y", "Z"), int(v)) }

func (x86) memory(a address) string {
	if a.index != "" {
		return fmt.Sprintf("%d(%s)(%s*1)", a.offset, a.base, a.index)
	}
	return fmt.Sprintf("%d(%s)", a.offset, a.base)
}

func (x x86) move(dst scalar, operand string)    { x.emit("MOVQ", operand, string(dst)) }
func (x x86) advance(dst scalar, operand string) { x.emit("ADDQ", operand, string(dst)) }
func (x x86) pointTo(dst scalar, operand string) { x.emit("LEAQ", operand, string(dst)) }
func (x x86) prefetch(a address)                 { x.emit("PREFETCHT1", x.memory(a)) }

func (x x86) countDown(counter scalar, by int, label string) {
	x.emit("SUBQ", number(by), string(counter))
	x.emit("JGT", label)
}

func (x x86) jumpIfEqual(r scalar, n int, label string) {
	x.emit("CMPQ", string(r), number(n))
	x.emit("JEQ", label)
}

func (x x86) leave() {
	x.emit("VZEROUPPER")
	x.emit("RET")
}

func (x x86) load(dst vector, a address)      { x.emit("VMOVUPS", x.memory(a), x.name(dst)) }
func (x x86) store(a address, src vector)     { x.emit("VMOVUPS", x.name(src), x.memory(a)) }
func (x x86) broadcast(dst vector, a address) { x.emit("VBROADCASTSS", x.memory(a), x.name(dst)) }
func (x x86) toFloats(dst, src vector)        { x.emit("VCVTDQ2PS", x.name(src), x.name(dst)) }

func (x x86) squareRoot(dst, src vector) { x.emit("VSQRTPS", x.name(src), x.name(dst)) }

func (x x86) storeFirst(operand string, src vector) {
	x.emit("VMOVSS", fmt.Sprint("X", int(src)), operand)
}

func (x x86) three(mnemonic string, dst, a, b vector) {
	x.emit(mnemonic, x.name(b), x.name(a), x.name(dst))
}

func (x x86) do(op operation, dst, a, b vector) {
	x.three([...]string{
		add: "VADDPS", subtract: "VSUBPS", multiply: "VMULPS", divide: "VDIVPS", maximum: "VMAXPS", minimum: "VMINPS",
		multiplyAdd: "VFMADD231PS", addInts: "VPADDD", multiplyInts: "VPMULLD", maximumInt: "VPMAXSD",
		and: x.either("VPAND", "VPANDD"), xor: x.either("VPXOR", "VPXORD"),
	}[op], dst, a, b)
}

func (x x86) shiftLeft(dst, src vector, n int) { x.emit("VPSLLD", number(n), x.name(src), x.name(dst)) }
func (x x86) shiftRight(dst, src vector, n int) {
	x.emit("VPSRLD", number(n), x.name(src), x.name(dst))
}

func (x x86) swapLanes(dst, src vector, distance int) {
	order := number([...]int{0b10_11_00_01, 0b01_00_11_10}[bits.TrailingZeros(uint(distance))%2])
	switch {
	case distance < 4:
		x.emit("VPSHUFD", order, x.name(src), x.name(dst))
	case x.lanes == 8:
		x.emit("VPERM2F128", "$1", x.name(src), x.name(src), x.name(dst))
	default:
		x.emit("VSHUFF32X4", order, x.name(src), x.name(src), x.name(dst))
	}
}

// raw emits an instruction that Go's assembler does not know.
func (x x86) raw(comment string, code ...int) {
	x.WriteString("\t")
	for _, b := range code {
		fmt.Fprintf(x.listing, "BYTE $0x%02x; ", b&0xff)
	}
	x.WriteString("// " + comment + "\n")
}

// notBit is one bit of a register's number, inverted as the VEX and EVEX prefixes hold it.
func notBit(v vector, bit int) int { return ^int(v) >> bit & 1 }

func registers(reg, rm vector) int { return 0xc0 | int(reg&7)<<3 | int(rm&7) }

// dotBFloat16 is EVEX.512.F3.0F38.W0 52.
func (x x86) dotBFloat16(sum, a, b vector) {
	x.raw(fmt.Sprintf("VDPBF16PS Z%d, Z%d, Z%d", b, a, sum), 0x62,
		notBit(sum, 3)<<7|notBit(b, 4)<<6|notBit(b, 3)<<5|notBit(sum, 4)<<4|0b10,
		^int(a)&15<<3|0b110, 0x40|notBit(a, 4)<<3, 0x52, registers(sum, b))
}

// dotBytes multiplies a's unsigned bytes by b's signed ones. For 8 lanes it is VEX.256.66.0F38.W0 50.
func (x x86) dotBytes(sum, a, b vector) {
	if x.lanes == 16 {
		x.three("VPDPBUSD", sum, a, b)
		return
	}
	x.raw(fmt.Sprintf("VPDPBUSD Y%d, Y%d, Y%d", b, a, sum), 0xc4,
		notBit(sum, 3)<<7|1<<6|notBit(b, 3)<<5|0b10, ^int(a)&15<<3|0b101, 0x50, registers(sum, b))
}

// signedBytes multiplies signed bytes without VNNI. Moving a's signs over to b keeps each pair
// of products within 16 bits, where the usual unsigned form would saturate.
func (x x86) signedBytes(f *function) step {
	ones, size, product := f.constant(f.words(0x0001_0001)), f.vector(), f.vector()
	return func(f *function, t tileRegisters) {
		t.eachRow(f, nil, func(sums []vector, a vector) {
			x.emit("VPABSB", x.name(a), x.name(size))
			for i, sum := range sums {
				x.three("VPSIGNB", product, t.b[i], a)
				x.three("VPMADDUBSW", product, size, product)
				x.three("VPMADDWD", product, product, ones)
				x.do(addInts, sum, sum, product)
			}
		})
	}
}
