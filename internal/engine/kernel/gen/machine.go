package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// vector is the number of a vector register, and scalar the name of a general one.
type (
	vector int
	scalar string
)

// address is base + index + offset, in bytes. The index may be empty.
type address struct {
	base, index scalar
	offset      int
}

func at(base scalar, offset int) address { return address{base: base, offset: offset} }

// operation takes two vectors of 32-bit lanes and gives a third.
type operation int

const (
	add operation = iota
	subtract
	multiply
	divide
	// maximum and minimum pass on a NaN in their second operand.
	maximum
	minimum
	// multiplyAdd adds the product to its destination.
	multiplyAdd
	addInts
	multiplyInts
	maximumInt
	and
	xor
)

// machine is what the kernels need of an instruction set. Each kernel is written once against it.
type machine interface {
	shape() shape
	// move loads a general register from an operand: an argument, a field, a register or a number.
	move(dst scalar, operand string)
	advance(dst scalar, operand string)
	pointTo(dst scalar, operand string)
	// countDown lowers counter and jumps if that leaves it above zero.
	countDown(counter scalar, by int, label string)
	jumpIfEqual(r scalar, n int, label string)
	prefetch(a address)
	leave()

	load(dst vector, a address)
	store(a address, src vector)
	broadcast(dst vector, a address)
	storeFirst(operand string, src vector)
	do(op operation, dst, a, b vector)
	shiftLeft(dst, src vector, bits int)
	shiftRight(dst, src vector, bits int)
	toFloats(dst, src vector)
	squareRoot(dst, src vector)
	// swapLanes gives lane i the value of lane i^distance.
	swapLanes(dst, src vector, distance int)
}

// shape is the size of a machine's registers.
type shape struct {
	lanes, vectors int
	scalars        []scalar
}

// listing is an assembly file in the making.
type listing struct {
	strings.Builder
	// pool holds the constants of all its functions, as 32-bit words.
	pool []uint32
}

func (l *listing) emit(mnemonic string, operands ...string) {
	l.WriteString(strings.TrimRight("\t"+mnemonic+" "+strings.Join(operands, ", "), " ") + "\n")
}

func number(n int) string { return fmt.Sprintf("$%d", n) }

// function is one kernel in the making. It hands out the machine's registers.
type function struct {
	machine
	*listing
	lanes, bytes        int
	arguments           map[string]string
	usedVectors         int
	usedScalars, labels int
	constants           scalar
}

func (f *function) vector() vector {
	if f.usedVectors++; f.usedVectors > f.shape().vectors {
		panic("out of vector registers")
	}
	return vector(f.usedVectors - 1)
}

func (f *function) vectors(n int) []vector {
	group := make([]vector, n)
	for i := range group {
		group[i] = f.vector()
	}
	return group
}

// scalar takes a general register and loads it from an operand.
func (f *function) scalar(operand string) scalar {
	f.usedScalars++
	r := f.shape().scalars[f.usedScalars-1]
	if operand != "" {
		f.move(r, operand)
	}
	return r
}

// argument loads a pointer or an integer that was passed to the function.
func (f *function) argument(name string) scalar { return f.scalar(f.arguments[name]) }

// spread loads a 32-bit argument into every lane.
func (f *function) spread(name string) vector { return f.spreadOperand(f.arguments[name]) }

func (f *function) spreadOperand(operand string) vector {
	v := f.vector()
	f.scoped(func() {
		pointer := f.scalar("")
		f.pointTo(pointer, operand)
		f.broadcast(v, at(pointer, 0))
	})
	return v
}

// scoped gives back the registers that body takes.
func (f *function) scoped(body func()) {
	vectors, scalars := f.usedVectors, f.usedScalars
	body()
	f.usedVectors, f.usedScalars = vectors, scalars
}

func (f *function) newLabel() string {
	f.labels++
	return fmt.Sprintf("l%d", f.labels)
}

func (f *function) mark(label string) { f.WriteString(label + ":\n") }

// repeat runs body, which deals with so many items, until it has covered total. It runs at least once.
func (f *function) repeat(total string, items int, body func()) {
	f.scoped(func() {
		counter, top := f.scalar(total), f.newLabel()
		f.mark(top)
		body()
		f.countDown(counter, items, top)
	})
}

// words is the address of some constants.
func (f *function) words(values ...uint32) address {
	for i := 0; i+len(values) <= len(f.pool); i += min(len(values), f.lanes) {
		if slices.Equal(f.pool[i:i+len(values)], values) {
			return at(f.constants, 4*i)
		}
	}
	for len(f.pool)%len(values) != 0 {
		f.pool = append(f.pool, 0)
	}
	f.pool = append(f.pool, values...)
	return at(f.constants, 4*(len(f.pool)-len(values)))
}

func (f *function) float(value float32) address { return f.words(math.Float32bits(value)) }

// constant keeps a number in every lane of a new register.
func (f *function) constant(a address) vector {
	v := f.vector()
	f.broadcast(v, a)
	return v
}

// byLane keeps, in a new register, set in each lane whose number has a given bit and unset in the others.
func (f *function) byLane(bit int, unset, set uint32) vector {
	values := make([]uint32, f.lanes)
	for lane := range values {
		if values[lane] = unset; lane&bit != 0 {
			values[lane] = set
		}
	}
	v := f.vector()
	f.load(v, f.words(values...))
	return v
}

func (f *function) zero(v vector) vector {
	f.do(xor, v, v, v)
	return v
}

// each applies an operation down groups of registers, which keeps their chains side by side.
// A group of one serves every place.
func (f *function) each(op operation, dst, a, b []vector) {
	for i := range dst {
		f.do(op, dst[i], a[i%len(a)], b[i%len(b)])
	}
}

func one(v vector) []vector { return []vector{v} }

func (f *function) loadAll(group []vector, base scalar) {
	for i, v := range group {
		f.load(v, at(base, i*f.bytes))
	}
}

func (f *function) storeAll(base scalar, group []vector) {
	for i, v := range group {
		f.store(at(base, i*f.bytes), v)
	}
}

// reduce folds every lane of a group into the result of that name.
func (f *function) reduce(result string, op operation, group []vector) {
	for _, v := range group[1:] {
		f.do(op, group[0], group[0], v)
	}
	f.scoped(func() {
		other := f.vector()
		for distance := 1; distance < f.lanes; distance *= 2 {
			f.swapLanes(other, group[0], distance)
			f.do(op, group[0], group[0], other)
		}
	})
	f.storeFirst(f.arguments[result], group[0])
}
