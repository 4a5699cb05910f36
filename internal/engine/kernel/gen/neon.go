package main

import "fmt"

// neon is Arm's Advanced SIMD. Go's assembler knows few of its instructions, so most are words.
type neon struct{ *listing }

// spare is kept for working out addresses.
const spare = "R16"

func (neon) shape() shape {
	s := shape{lanes: 4, vectors: 32}
	for i := range 16 {
		s.scalars = append(s.scalars, scalar(fmt.Sprint("R", i)))
	}
	return s
}

func (n neon) move(dst scalar, operand string)    { n.emit("MOVD", operand, string(dst)) }
func (n neon) pointTo(dst scalar, operand string) { n.emit("MOVD", "$"+operand, string(dst)) }
func (n neon) prefetch(a address)                 { n.emit("PRFM", n.memory(a), "PLDL2KEEP") }
func (n neon) leave()                             { n.emit("RET") }

func (n neon) advance(dst scalar, operand string) {
	if inMemory := operand[len(operand)-1] == ')'; inMemory {
		n.move(spare, operand)
		operand = spare
	}
	n.emit("ADD", operand, string(dst))
}

func (n neon) countDown(counter scalar, by int, label string) {
	n.emit("SUBS", number(by), string(counter))
	n.emit("BGT", label)
}

func (n neon) jumpIfEqual(r scalar, value int, label string) {
	n.emit("CMP", number(value), string(r))
	n.emit("BEQ", label)
}

func (n neon) memory(a address) string {
	if a.index != "" {
		n.emit("ADD", string(a.index), string(a.base), spare)
		a.base = spare
	}
	return fmt.Sprintf("%d(%s)", a.offset, a.base)
}

func (n neon) load(dst vector, a address)  { n.emit("FMOVQ", n.memory(a), fmt.Sprint("F", int(dst))) }
func (n neon) store(a address, src vector) { n.emit("FMOVQ", fmt.Sprint("F", int(src)), n.memory(a)) }

func (n neon) broadcast(dst vector, a address) {
	if a.offset != 0 {
		n.emit("ADD", number(a.offset), string(a.base), spare)
		a = address{base: spare, index: a.index}
	}
	n.emit("VLD1R", n.memory(a), fmt.Sprintf("[V%d.S4]", dst))
}

func (n neon) storeFirst(operand string, src vector) {
	n.emit("FMOVS", fmt.Sprint("F", int(src)), operand)
}

type encoding struct {
	mnemonic string
	word     int
}

func (n neon) three(e encoding, dst, a, b vector) {
	n.emit(fmt.Sprintf("WORD $0x%08x // %s V%d, V%d, V%d", e.word|int(b<<16|a<<5|dst), e.mnemonic, b, a, dst))
}

func (n neon) two(e encoding, dst, src vector) {
	n.emit(fmt.Sprintf("WORD $0x%08x // %s V%d, V%d", e.word|int(src<<5|dst), e.mnemonic, src, dst))
}

func (n neon) do(op operation, dst, a, b vector) {
	n.three([...]encoding{
		add: {"FADD", 0x4e20d400}, subtract: {"FSUB", 0x4ea0d400}, multiply: {"FMUL", 0x6e20dc00}, divide: {"FDIV", 0x6e20fc00},
		maximum: {"FMAX", 0x4e20f400}, minimum: {"FMIN", 0x4ea0f400}, multiplyAdd: {"FMLA", 0x4e20cc00},
		addInts: {"ADD", 0x4ea08400}, multiplyInts: {"MUL", 0x4ea09c00}, maximumInt: {"SMAX", 0x4ea06400},
		and: {"AND", 0x4e201c00}, xor: {"EOR", 0x6e201c00},
	}[op], dst, a, b)
}

func (n neon) shiftLeft(dst, src vector, bits int) {
	n.emit("VSHL", number(bits), fmt.Sprintf("V%d.S4", src), fmt.Sprintf("V%d.S4", dst))
}

func (n neon) shiftRight(dst, src vector, bits int) {
	n.emit("VUSHR", number(bits), fmt.Sprintf("V%d.S4", src), fmt.Sprintf("V%d.S4", dst))
}

func (n neon) toFloats(dst, src vector)   { n.two(encoding{"SCVTF", 0x4e21d800}, dst, src) }
func (n neon) squareRoot(dst, src vector) { n.two(encoding{"FSQRT", 0x6ea1f800}, dst, src) }

func (n neon) swapLanes(dst, src vector, distance int) {
	if distance == 1 {
		n.two(encoding{"REV64", 0x4ea00800}, dst, src)
	} else {
		n.three(encoding{"EXT $8,", 0x6e004000}, dst, src, src)
	}
}

// dotBytes multiplies signed bytes.
func (n neon) dotBytes(sum, a, b vector) { n.three(encoding{"SDOT", 0x4e809400}, sum, a, b) }
