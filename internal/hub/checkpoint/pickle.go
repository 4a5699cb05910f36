package checkpoint

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A tensor takes about thirty steps, and no step allocates more than a few words and a string.
const (
	maxSteps  = 2 << 20
	maxString = 4 << 10
)

// The opcodes of pickle protocols 2 to 5 that a state dict uses, named as in Python's pickletools.
const (
	opMark            = '('
	opStop            = '.'
	opBinFloat        = 'G'
	opBinInt          = 'J'
	opBinInt1         = 'K'
	opBinInt2         = 'M'
	opNone            = 'N'
	opBinPersID       = 'Q'
	opReduce          = 'R'
	opBinString       = 'T'
	opShortBinString  = 'U'
	opBinUnicode      = 'X'
	opAppend          = 'a'
	opBuild           = 'b'
	opGlobal          = 'c'
	opAppends         = 'e'
	opBinGet          = 'h'
	opLongBinGet      = 'j'
	opBinPut          = 'q'
	opLongBinPut      = 'r'
	opSetItem         = 's'
	opTuple           = 't'
	opSetItems        = 'u'
	opEmptyTuple      = ')'
	opEmptyList       = ']'
	opEmptyDict       = '}'
	opProto           = 0x80
	opTuple1          = 0x85
	opTuple2          = 0x86
	opTuple3          = 0x87
	opNewTrue         = 0x88
	opNewFalse        = 0x89
	opLong1           = 0x8a
	opShortBinUnicode = 0x8c
	opStackGlobal     = 0x93
	opMemoize         = 0x94
	opFrame           = 0x95
)

// value is a Python object: nil, a bool, int, float64 or string, one of the types below, a *storage or a *view.
type value any

type (
	tuple  []value
	list   struct{ items []value }
	dict   struct{ items []value } // keys and values in turn
	global string                  // the name of a class or function, which is never looked up
	bigInt string                  // little-endian bytes
)

var (
	errPickleShort   = errors.New("its pickle is cut short")
	errPickleInvalid = errors.New("its pickle is not that of a state dict")
)

// unpickler runs pickles, one after another. After the first error its methods return zero values.
type unpickler struct {
	rest     []byte
	stack    []value
	marks    []int
	memo     map[int]value
	storages map[string]*storage
	err      error
}

func newUnpickler(data []byte) *unpickler {
	return &unpickler{rest: data, storages: map[string]*storage{}}
}

// load returns the object of the next pickle.
func (u *unpickler) load() value {
	u.stack, u.marks, u.memo = nil, nil, map[int]value{}
	for steps := 0; u.err == nil; steps++ {
		if steps == maxSteps {
			u.fail(errors.New("its pickle is far longer than that of any model"))
		}
		op := u.unsigned(1)
		if op == opStop {
			return u.pop()
		}
		u.step(op)
	}
	return nil
}

func (u *unpickler) step(op int) {
	switch op {
	case opProto:
		u.take(1)
	case opFrame:
		u.take(8)
	case opMark:
		u.marks = append(u.marks, len(u.stack))
	case opBinPut:
		u.memo[u.unsigned(1)] = u.top()
	case opLongBinPut:
		u.memo[u.unsigned(4)] = u.top()
	case opMemoize:
		u.memo[len(u.memo)] = u.top()
	case opAppend:
		u.extendList(u.popMany(1))
	case opAppends:
		u.extendList(u.popToMark())
	case opSetItem:
		u.extendDict(u.popMany(2))
	case opSetItems:
		u.extendDict(u.popToMark())
	case opBuild: // sets a state dict's _metadata, which says nothing about its values
		u.pop()
		as[*dict](u, u.top())
	default:
		made := u.object(op)
		u.stack = append(u.stack, made)
	}
}

// object runs an opcode that pushes an object.
func (u *unpickler) object(op int) value {
	switch op {
	case opNone:
		return nil
	case opNewTrue, opNewFalse:
		return op == opNewTrue
	case opBinInt1:
		return u.unsigned(1)
	case opBinInt2:
		return u.unsigned(2)
	case opBinInt:
		return signed(u.take(4))
	case opLong1:
		return signed(u.take(u.unsigned(1)))
	case opBinFloat:
		var bits uint64
		for _, b := range u.take(8) {
			bits = bits<<8 | uint64(b)
		}
		return math.Float64frombits(bits)
	case opShortBinString, opShortBinUnicode:
		return string(u.take(u.unsigned(1)))
	case opBinString, opBinUnicode:
		return string(u.take(u.unsigned(4)))
	case opEmptyTuple:
		return tuple{}
	case opTuple1, opTuple2, opTuple3:
		return u.popMany(op - opTuple1 + 1)
	case opTuple:
		return u.popToMark()
	case opEmptyList:
		return &list{}
	case opEmptyDict:
		return &dict{}
	case opBinGet:
		return u.recall(u.unsigned(1))
	case opLongBinGet:
		return u.recall(u.unsigned(4))
	case opGlobal:
		return u.global(u.line(), u.line())
	case opStackGlobal:
		name := as[string](u, u.pop())
		return u.global(as[string](u, u.pop()), name)
	case opBinPersID:
		return u.storage(as[tuple](u, u.pop()))
	case opReduce:
		arguments := as[tuple](u, u.pop())
		return u.call(as[global](u, u.pop()), arguments)
	}
	u.fail(unsupported(fmt.Sprintf("its pickle uses opcode %#x, which no state dict needs", op)))
	return nil
}

func (u *unpickler) fail(err error) {
	if u.err == nil {
		u.err = err
	}
}

// as asserts a value's type.
func as[T value](u *unpickler, v value) T {
	typed, ok := v.(T)
	if !ok {
		u.fail(errPickleInvalid)
	}
	return typed
}

func (u *unpickler) take(n int) []byte {
	switch {
	case n < 0 || n > len(u.rest):
		u.fail(errPickleShort)
	case n > maxString:
		u.fail(errPickleInvalid)
	default:
		taken := u.rest[:n]
		u.rest = u.rest[n:]
		return taken
	}
	return nil
}

func (u *unpickler) line() string {
	text := u.take(bytes.IndexByte(u.rest[:min(len(u.rest), maxString)], '\n'))
	u.take(1)
	return string(text)
}

func (u *unpickler) unsigned(size int) int {
	n := 0
	for i, b := range u.take(size) {
		n |= int(b) << (8 * i)
	}
	return n
}

// signed reads a little-endian integer in two's complement.
func signed(digits []byte) value {
	if len(digits) > 8 {
		return bigInt(digits)
	}
	var n int64
	for _, b := range digits {
		n = int64(uint64(n)>>8 | uint64(b)<<56)
	}
	return int(n >> (64 - 8*len(digits)))
}

func (u *unpickler) recall(key int) value {
	v, ok := u.memo[key]
	if !ok {
		u.fail(errPickleInvalid)
	}
	return v
}

func (u *unpickler) top() value {
	if len(u.stack) == 0 {
		u.fail(errPickleInvalid)
		return nil
	}
	return u.stack[len(u.stack)-1]
}

func (u *unpickler) pop() value {
	v := u.top()
	u.stack = u.stack[:max(len(u.stack)-1, 0)]
	return v
}

func (u *unpickler) popMany(n int) tuple {
	if n < 0 || n > len(u.stack) {
		u.fail(errPickleInvalid)
		return nil
	}
	items := slices.Clone(u.stack[len(u.stack)-n:])
	u.stack = u.stack[:len(u.stack)-n]
	return items
}

func (u *unpickler) popToMark() tuple {
	if len(u.marks) == 0 {
		u.fail(errPickleInvalid)
		return nil
	}
	mark := u.marks[len(u.marks)-1]
	u.marks = u.marks[:len(u.marks)-1]
	return u.popMany(len(u.stack) - mark)
}

func (u *unpickler) extendList(items tuple) {
	if l := as[*list](u, u.top()); l != nil {
		l.items = append(l.items, items...)
	}
}

func (u *unpickler) extendDict(items tuple) {
	if len(items)%2 != 0 {
		u.fail(errPickleInvalid)
	} else if d := as[*dict](u, u.top()); d != nil {
		d.items = append(d.items, items...)
	}
}
