package ngram

import "math/bits"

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
	x.keys = append(x.keys, key)
	x.slots[at] = x.tag(key) | uint32(len(x.keys))
	if 2*len(x.keys) > len(x.slots) {
		x.rebuild()
	}
	return uint32(len(x.keys) - 1), true
}

func (x *index) clear() {
	x.keys = x.keys[:0]
	clear(x.slots)
}
