package main

import "fmt"

// byteMachine is what the kernels of trees need for bytes. It uses only a vector's first 16.
type byteMachine interface {
	loadEight(dst vector, a address)
	zipBytes(dst, a, b vector, half int)
	storeSixteen(a address, src vector)
	// loadScaled reads an unsigned number of 1 or 4 bytes, and shifts it left.
	loadScaled(dst scalar, a address, bytes, shift int)
	// addTo adds a general register to the 8 bytes at an address. It may change the address's index.
	addTo(a address, src scalar)
}

func short(v vector) string { return fmt.Sprint("X", int(v)) }

func (x x86) loadEight(dst vector, a address)    { x.emit("VMOVQ", x.memory(a), short(dst)) }
func (x x86) storeSixteen(a address, src vector) { x.emit("VMOVUPS", short(src), x.memory(a)) }
func (x x86) addTo(a address, src scalar)        { x.emit("ADDQ", string(src), x.memory(a)) }

func (x x86) zipBytes(dst, a, b vector, half int) {
	x.emit([...]string{"VPUNPCKLBW", "VPUNPCKHBW"}[half], short(b), short(a), short(dst))
}

func (x x86) loadScaled(dst scalar, a address, bytes, shift int) {
	x.emit(map[int]string{1: "MOVBLZX", 4: "MOVL"}[bytes], x.memory(a), string(dst))
	x.emit("SHLQ", number(shift), string(dst))
}

func (n neon) loadEight(dst vector, a address) {
	n.emit("FMOVD", n.memory(a), fmt.Sprint("F", int(dst)))
}
func (n neon) storeSixteen(a address, src vector) { n.store(a, src) }

func (n neon) zipBytes(dst, a, b vector, half int) {
	n.three([...]encoding{{"ZIP1.16B", 0x4e003800}, {"ZIP2.16B", 0x4e007800}}[half], dst, a, b)
}

func (n neon) loadScaled(dst scalar, a address, bytes, shift int) {
	n.emit(map[int]string{1: "MOVBU", 4: "MOVWU"}[bytes], n.memory(a), string(dst))
	n.emit("LSL", number(shift), string(dst))
}

func (n neon) addTo(a address, src scalar) {
	cell := n.memory(a)
	n.move(a.index, cell)
	n.advance(a.index, string(src))
	n.emit("MOVD", string(a.index), cell)
}

// interleave turns 16 columns of 8 bytes into 8 rows. Each round of zips rotates the bits of a
// byte's place by one, so four exchange its column and its row.
func interleave(f *function) {
	m, dst, columns := f.machine.(byteMachine), f.argument("dst"), f.argument("columns")
	row, column, x, y := f.scalar(number(0)), f.scalar(""), f.vectors(8), f.vectors(8)
	f.repeat(f.arguments["n"], 8, func() {
		for i, v := range append(x, y...) {
			f.move(column, fmt.Sprintf("%d(%s)", 8*i, columns))
			m.loadEight(v, address{column, row, 0})
		}
		for i := range x {
			m.zipBytes(x[i], x[i], y[i], 0)
		}
		for range 3 {
			for i := range y {
				m.zipBytes(y[i], x[i/2], x[i/2+4], i%2)
			}
			x, y = y, x
		}
		for i, v := range x {
			m.storeSixteen(at(dst, 16*i), v)
		}
		f.advance(dst, number(8*16))
		f.advance(row, number(8))
	})
}

// countRows stores once for each code, which no vector would better. What it gains on Go is the
// fetch of a row that comes later.
func countRows(f *function) {
	const entryBytes, rowShift, lineShift = 16, 4, 7
	m, bins, rows, entry, later := f.machine.(byteMachine), f.argument("bins"), f.argument("rows"), f.argument("entries"), f.argument("later")
	row, sum, line := f.scalar(""), f.scalar(""), f.scalar("")
	f.repeat(f.arguments["n"], 1, func() {
		m.loadScaled(row, at(later, 8), 4, rowShift)
		f.prefetch(address{rows, row, 0})
		m.loadScaled(row, at(entry, 8), 4, rowShift)
		f.advance(row, string(rows))
		f.move(sum, fmt.Sprintf("0(%s)", entry))
		for column := range 16 {
			m.loadScaled(line, at(row, column), 1, lineShift)
			m.addTo(address{bins, line, 8 * column}, sum)
		}
		f.advance(entry, number(entryBytes))
		f.advance(later, number(entryBytes))
	})
}
