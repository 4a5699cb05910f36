package main

import "fmt"

// amx writes a tile kernel on Intel's matrix unit. It takes up to 32 rows by 64 columns, in two
// halves of 2 by 2 tile registers, and leaves the sums on the stack for the usual finish.
// It sets the unit up and releases it in each call, so no goroutine need be tied to a thread.
type amx struct {
	x86
	integers bool
}

const (
	amxRows     = 16
	amxRowBytes = 64
	// amxFrame holds 32 rows of 64 sums, on a cache line.
	amxFrame   = 2*amxRows*amxSumsRow + 64
	amxSumsRow = 4 * 64
	amxA, amxB = 4, 6
	byF2, byF3 = 0b11, 0b10
)

var registerCodes = map[scalar]int{"CX": 1, "DX": 2, "BX": 3, "SI": 6, "DI": 7}

// instruction is VEX.128.0F38.W0 with a prefix, for registers numbered below 8.
func (x amx) instruction(comment string, prefix, third int, rest ...int) {
	x.raw(comment, append([]int{0xc4, 0xe2, ^third&15<<3 | prefix}, rest...)...)
}

// transfer loads or stores a tile at offset(base), with rows that are stride apart.
func (x amx) transfer(mnemonic string, prefix, tile int, base, stride scalar, offset int) {
	x.instruction(fmt.Sprintf("%s T%d, %s", mnemonic, tile, x.memory(address{base, stride, offset})), prefix, 0,
		0x4b, 0x84|tile<<3, registerCodes[stride]<<3|registerCodes[base], offset, offset>>8, offset>>16, offset>>24)
}

func (x amx) multiply(sum, a, b int) {
	mnemonic, prefix, opcode := "TDPBF16PS", byF3, 0x5c
	if x.integers {
		mnemonic, prefix, opcode = "TDPBSSD", byF2, 0x5e
	}
	x.instruction(fmt.Sprintf("%s T%d, T%d, T%d", mnemonic, b, a, sum), prefix, b, opcode, registers(vector(sum), vector(a)))
}

// configuration is palette 1 with eight full tiles.
func (amx) configuration() []uint32 {
	const widths, heights = amxRowBytes * 0x0001_0001, amxRows * 0x0101_0101
	return []uint32{1, 0, 0, 0, widths, widths, widths, widths, 0, 0, 0, 0, heights, heights, 0, 0}
}

func (x amx) write(f *function) {
	// These come first, so as to be registers that the encodings here can name.
	upper, lower, b, aRow, bStep := f.scalar(""), f.scalar(""), f.scalar(""), f.scalar(""), f.scalar("")
	tile, sums := fields(f.argument("t")), f.scalar("")
	f.pointTo(sums, "63(SP)")
	x.emit("ANDQ", "$-64", string(sums))
	f.pointTo(upper, x.memory(f.words(x.configuration()...)))
	x.instruction("LDTILECFG ("+string(upper)+")", 0, 0, 0x49, registerCodes[upper])
	f.move(bStep, tile.of("bStep"))
	for half := range 2 {
		for sum := range 4 {
			x.instruction(fmt.Sprint("TILEZERO T", sum), byF2, 0, 0x49, registers(vector(sum), 0))
		}
		f.move(aRow, tile.of("aRow"))
		f.move(upper, tile.of("a"))
		x.emit("IMUL3Q", number(amxRows), string(aRow), string(lower))
		f.advance(lower, string(upper))
		f.move(b, tile.of("b"))
		f.repeat(tile.of("steps"), amxRows, func() {
			for i, rows := range []scalar{upper, lower} {
				x.transfer("TILELOADD", byF2, amxA+i, rows, aRow, 0)
				x.transfer("TILELOADD", byF2, amxB+i, b, bStep, (2*half+i)*amxRowBytes)
				f.advance(rows, number(amxRowBytes))
			}
			for sum := range 4 {
				x.multiply(sum, amxA+sum/2, amxB+sum%2)
			}
			f.advance(b, number(amxRows*amxSumsRow))
		})
		f.move(b, string(sums))
		for sum := range 4 {
			x.transfer("TILESTORED", byF3, sum, b, bStep, sum/2*amxRows*amxSumsRow+(2*half+sum%2)*amxRowBytes)
		}
	}
	x.instruction("TILERELEASE", 0, 0, 0x49, 0xc0)

	rows, row := f.scalar(tile.of("size")), f.vectors(4)
	x.emit("SHRQ", "$3", string(rows))
	finish := newFinisher(f, tile, x.integers, f.vectors(4), f.vector())
	f.repeat(string(rows), 1, func() {
		f.loadAll(row, sums)
		finish(row)
		f.advance(sums, number(amxSumsRow))
	})
}
