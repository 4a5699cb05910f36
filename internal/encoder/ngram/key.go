package ngram

// A feature is known by a 64-bit key: a hash of its content, with its family in the top
// bits. Saved models hold keys, so any change to this file changes the model format.

type family uint64

const (
	word family = iota
	wordPair
	chars
	sound
	soundPair
	soundChars
	shape
	listed
	parent
	families
)

const (
	familyShift = 60
	hashStart   = 0x243f6a8885a308d3
	hashFactor  = 0x9e3779b97f4a7c15
)

// mix extends a hash by one value.
func mix(hash, value uint64) uint64 {
	hash = (hash ^ value) * hashFactor
	return hash ^ hash>>32
}

func hashRunes(runes []rune) uint64 {
	hash := uint64(hashStart)
	for _, r := range runes {
		hash = mix(hash, uint64(r))
	}
	return hash
}

func hashString(s string) uint64 { return hashRunes([]rune(s)) }

func (f family) key(hash uint64) uint64 {
	return uint64(f)<<familyShift | mix(hash, uint64(f))>>(64-familyShift)
}

func (f family) pair(left, right uint32) uint64 {
	return f.key(mix(hashStart, uint64(left)<<32|uint64(right)))
}

func familyOf(key uint64) family { return family(key >> familyShift) }

// appendGrams appends the key of every run of lengths[0] to lengths[1] runes.
func (f family) appendGrams(keys []uint64, runes []rune, lengths [2]int) []uint64 {
	for start := range runes {
		hash := uint64(hashStart)
		for n, r := range runes[start:min(start+lengths[1], len(runes))] {
			if hash = mix(hash, uint64(r)); n+1 >= lengths[0] {
				keys = append(keys, f.key(hash))
			}
		}
	}
	return keys
}
