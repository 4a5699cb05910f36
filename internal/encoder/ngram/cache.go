package ngram

import (
	"math"
	"math/bits"
	"sync/atomic"
)

// The cache starts small, for a program that scores a few comments, and grows to a limit.
const firstCacheBytes, mostCacheBytes, cacheGrowth = 192 << 10, 48 << 20, 16

// cache holds the ends and sums of recent chunks for all goroutines, without locks. Writers
// may tear an entry; its checksum then fails, and a reader takes that for a miss.
//
// An entry is the chunk's hash, a checksum, its ends in three words and its sums in pairs.
// A chunk may stand in either of two neighbouring entries.
type cache struct {
	words   []atomic.Uint64
	stride  int
	buckets uint64
	// writes counts entries written, as reported in batches.
	writes atomic.Int64
}

const (
	hashWord, checkWord, firstEndWord, firstSumWord = 0, 1, 2, 5
	// cameBack, in a hash word, marks a chunk that was met again, as most new words never are.
	cameBack = 1
)

func newCache(bytes, sums int) *cache {
	stride := firstSumWord + (sums+1)/2
	buckets := max(bytes/(2*8*stride), 1)
	return &cache{words: make([]atomic.Uint64, 2*buckets*stride), stride: stride, buckets: uint64(buckets)}
}

// outgrown tells one caller that, after some more writes, a larger cache would serve better.
func (c *cache) outgrown(writes int) bool {
	if writes == 0 || c.bytes()*cacheGrowth > mostCacheBytes {
		return false
	}
	excess := c.writes.Add(int64(writes)) - int64(2*c.buckets)
	return 0 < excess && excess <= int64(writes)
}

func (c *cache) bytes() int { return 8 * len(c.words) }

func (c *cache) entries(hash uint64) (first, second []atomic.Uint64) {
	bucket, _ := bits.Mul64(hash, c.buckets)
	both := c.words[2*int(bucket)*c.stride:][:2*c.stride]
	return both[:c.stride], both[c.stride:]
}

// fetch brings chunks' entries near, as index.fetch does its slots.
func (c *cache) fetch(hashes []uint64) {
	for _, hash := range hashes {
		first, second := c.entries(hash)
		first[hashWord].Load()
		second[hashWord].Load()
	}
}

// get copies a chunk's sums, of which there is room for an even number, and returns its ends.
func (c *cache) get(hash uint64, sums []float32) (ends, bool) {
	entry, second := c.entries(hash)
	held := entry[hashWord].Load()
	if held^hash > cameBack {
		if entry, held = second, second[hashWord].Load(); held^hash > cameBack {
			return ends{}, false
		}
	}
	packed := [3]uint64{entry[firstEndWord].Load(), entry[firstEndWord+1].Load(), entry[firstEndWord+2].Load()}
	check := mix(mix(mix(hash, packed[0]), packed[1]), packed[2])
	for i := range len(sums) / 2 {
		pair := entry[firstSumWord+i].Load()
		sums[2*i], sums[2*i+1], check = math.Float32frombits(uint32(pair)), math.Float32frombits(uint32(pair>>32)), mix(check, pair)
	}
	if check != entry[checkWord].Load() {
		return ends{}, false
	}
	if held&cameBack == 0 {
		entry[hashWord].Store(held | cameBack)
	}
	return unpackEnds(packed), true
}

// put writes a chunk over a neighbour that never came back. If both did, they lose their marks instead.
func (c *cache) put(hash uint64, e ends, sums []float32) {
	entry, second := c.entries(hash)
	switch held, secondHeld := entry[hashWord].Load(), second[hashWord].Load(); {
	case held&secondHeld&cameBack != 0:
		if hash&2 == 0 {
			entry, held = second, secondHeld
		}
		entry[hashWord].Store(held &^ cameBack)
		return
	case held&cameBack != 0, held != 0 && secondHeld&cameBack == 0:
		entry = second
	}
	check := hash
	for i, word := range e.pack() {
		entry[firstEndWord+i].Store(word)
		check = mix(check, word)
	}
	for i := range len(sums) / 2 {
		pair := uint64(math.Float32bits(sums[2*i])) | uint64(math.Float32bits(sums[2*i+1]))<<32
		entry[firstSumWord+i].Store(pair)
		check = mix(check, pair)
	}
	entry[checkWord].Store(check)
	entry[hashWord].Store(hash &^ cameBack)
}

func (e ends) pack() [3]uint64 {
	sounded := func(e edge) uint64 { return uint64(e.word)<<32 | uint64(e.sound) }
	shaped := func(e edge) uint64 { return uint64(e.shape)<<16 | uint64(e.phrase) }
	return [3]uint64{sounded(e.first), sounded(e.last), shaped(e.first)<<32 | shaped(e.last)}
}

func unpackEnds(packed [3]uint64) ends {
	unpack := func(sounded uint64, shaped uint32) edge {
		return edge{uint32(sounded >> 32), uint32(sounded), uint16(shaped >> 16), phraseSigns(shaped)}
	}
	return ends{unpack(packed[0], uint32(packed[2]>>32)), unpack(packed[1], uint32(packed[2]))}
}
