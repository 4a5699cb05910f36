package ngram

import (
	"math/bits"
	"slices"
)

// index numbers keys in the order of their arrival. Keys are already hashes, and a search
// reads one cache line where Go's map reads several.
type index struct {
	keys []uint64
	// A slot holds a key, with its number plus one in place of the low bits that chose the slot.
	slots []uint64
	mask  uint64
}

// newIndex takes distinct keys.
func newIndex(keys []uint64) index {
	x := index{keys: keys}
	x.rebuild()
	return x
}

const fewestSlots = 128

func (x *index) rebuild() {
	x.slots = make([]uint64, max(1<<bits.Len(uint(len(x.keys)*3/2)), fewestSlots))
	x.mask = uint64(len(x.slots) - 1)
	for id, key := range x.keys {
		at := key & x.mask
		for x.slots[at] != 0 {
			at = (at + 1) & x.mask
		}
		x.slots[at] = key&^x.mask | uint64(id+1)
	}
}

// find returns a key's number or, if it has none, the slot where it belongs.
func (x *index) find(key uint64) (uint32, bool) {
	for at := key & x.mask; ; at = (at + 1) & x.mask {
		switch slot := x.slots[at]; {
		case slot == 0:
			return uint32(at), false
		case slot^key <= x.mask:
			return uint32(slot&x.mask - 1), true
		}
	}
}

// add returns a key's number, and whether the key is new.
func (x *index) add(key uint64) (uint32, bool) {
	at, found := x.find(key)
	if found {
		return at, false
	}
	x.keys = append(roomFor(x.keys, 1), key)
	x.slots[at] = key&^x.mask | uint64(len(x.keys))
	if len(x.keys)*3/2 > len(x.slots) {
		x.rebuild()
	}
	return uint32(len(x.keys) - 1), true
}

// fetch reads the slot where each key's search starts. With no branch between them the
// reads wait for memory together, and the searches that follow find their slots in cache.
func (x *index) fetch(scratch []uint32, keys []uint64) []uint32 {
	scratch = slices.Grow(scratch[:0], len(keys))[:len(keys)]
	for i, key := range keys {
		scratch[i] = uint32(x.slots[key&x.mask])
	}
	return scratch
}

// findAll lists, in scratch's space, the numbers of those keys that have one.
func (x *index) findAll(scratch []uint32, keys []uint64) []uint32 {
	found := x.fetch(scratch, keys)[:0]
	for _, key := range keys {
		if id, ok := x.find(key); ok {
			found = append(found, id)
		}
	}
	return found
}

// addAll lists, in scratch's space, the number of every key.
func (x *index) addAll(scratch []uint32, keys []uint64) []uint32 {
	ids := x.fetch(scratch, keys)
	for i, key := range keys {
		ids[i], _ = x.add(key)
	}
	return ids
}

// reset empties the index. The zero index needs it before use.
func (x *index) reset() {
	if x.keys = x.keys[:0]; len(x.slots) == fewestSlots {
		clear(x.slots)
	} else {
		x.rebuild()
	}
}

// roomFor grows a slice by doubling, where append would copy a large one many more times.
func roomFor[T any](items []T, more int) []T {
	if len(items)+more > cap(items) {
		return slices.Grow(items, len(items)+more)
	}
	return items
}
