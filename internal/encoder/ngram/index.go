package ngram

import (
	"math/bits"
	"slices"
)

// index numbers keys in the order of their arrival. Keys are already hashes, and at four
// bytes a slot the table stays in cache where Go's map does not.
type index struct {
	keys []uint64
	// A slot holds a key's number plus one, and in its spare high bits some of the key,
	// which turns most wrong candidates away without a look at keys.
	slots []uint32
	mask  uint32
}

// newIndex takes distinct keys.
func newIndex(keys []uint64) index {
	x := index{keys: keys}
	x.rebuild()
	return x
}

func (x *index) rebuild() {
	x.slots = make([]uint32, 1<<bits.Len(uint(2*len(x.keys)+255)))
	x.mask = uint32(len(x.slots) - 1)
	x.fill()
}

func (x *index) fill() {
	for id, key := range x.keys {
		at := uint32(key) & x.mask
		for x.slots[at] != 0 {
			at = (at + 1) & x.mask
		}
		x.slots[at] = x.tag(key) | uint32(id+1)
	}
}

func (x *index) tag(key uint64) uint32 { return uint32(key>>28) &^ x.mask }

// find returns a key's number or, if it has none, the slot where it belongs.
func (x *index) find(key uint64) (uint32, bool) {
	tag := x.tag(key)
	for at := uint32(key) & x.mask; ; at = (at + 1) & x.mask {
		slot := x.slots[at]
		if slot == 0 {
			return at, false
		}
		if id := (slot ^ tag) - 1; id < x.mask && x.keys[id] == key {
			return id, true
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
	x.slots[at] = x.tag(key) | uint32(len(x.keys))
	if 2*len(x.keys) > len(x.slots) {
		x.rebuild()
	}
	return uint32(len(x.keys) - 1), true
}

// firstSlots reads the slot where each key's search starts. With no branch between them the
// reads wait for memory together, and the searches that follow find their slots in cache.
func (x *index) firstSlots(scratch []uint32, keys []uint64) []uint32 {
	scratch = slices.Grow(scratch[:0], len(keys))[:len(keys)]
	for i, key := range keys {
		scratch[i] = x.slots[uint32(key)&x.mask]
	}
	return scratch
}

// findAll lists, in scratch's space, the numbers of those keys that have one.
func (x *index) findAll(scratch []uint32, keys []uint64) []uint32 {
	slots := x.firstSlots(scratch, keys)
	found := slots[:0]
	for i, slot := range slots {
		if slot == 0 {
			continue
		}
		if id, ok := x.find(keys[i]); ok {
			found = append(found, id)
		}
	}
	return found
}

// addAll lists, in scratch's space, the number of every key.
func (x *index) addAll(scratch []uint32, keys []uint64) []uint32 {
	ids := x.firstSlots(scratch, keys)
	for i, key := range keys {
		ids[i], _ = x.add(key)
	}
	return ids
}

// retain keeps only the given keys, which must be in order, and numbers them afresh.
func (x *index) retain(kept []uint32) {
	for to, from := range kept {
		x.keys[to] = x.keys[from]
	}
	x.keys = x.keys[:len(kept)]
	clear(x.slots)
	x.fill()
}
