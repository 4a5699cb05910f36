package wordvec

import (
	"math"
	"math/bits"
	"unicode/utf8"
)

// subwords finds the rows of a word's character n-grams, which it cuts and hashes as fastText does.
type subwords struct {
	shortest, longest int
	buckets           uint32
	// first is the row of the first bucket.
	first int32
	// met has a bit for each bucket that has a row, and is nil if all do. before counts the bits ahead of each of its words.
	met    []uint64
	before []int32
}

// bucketsEach keeps collisions rare, at the price of a bit a bucket.
const bucketsEach = 32

// subwordsOf gives a row to each subword of the words.
func subwordsOf(words []string, shortest, longest int) subwords {
	s := subwords{shortest: shortest, longest: longest, buckets: 1}
	var found []int32
	total := 0
	for _, word := range words {
		found = s.appendRows(found[:0], word)
		total += len(found)
	}
	s.buckets = uint32(min(total*bucketsEach+1, math.MaxInt32))
	met := make([]uint64, metWords(s.buckets))
	for _, word := range words {
		found = s.appendRows(found[:0], word)
		for _, bucket := range found {
			met[bucket/64] |= 1 << (bucket % 64)
		}
	}
	s.first = int32(len(words))
	s.keepOnly(met)
	return s
}

func metWords(buckets uint32) int { return (int(buckets) + 63) / 64 }

func (s *subwords) keepOnly(met []uint64) {
	s.met, s.before = met, make([]int32, len(met)+1)
	for i, set := range met {
		s.before[i+1] = s.before[i] + int32(bits.OnesCount64(set))
	}
}

// rows is the number of buckets that have a row.
func (s *subwords) rows() int {
	if s.met == nil {
		return int(s.buckets)
	}
	return int(s.before[len(s.met)])
}

// endOfLine is fastText's word for the end of a text. It has no subwords.
const endOfLine = "</s>"

func (s *subwords) appendRows(dst []int32, word string) []int32 {
	if s.buckets == 0 || word == endOfLine {
		return dst
	}
	const basis, prime = 2166136261, 16777619 // FNV-1a
	size := len(word) + 2
	for start := range size {
		if !utf8.RuneStart(bracketed(word, start)) {
			continue
		}
		hash := uint32(basis)
		for end, length := start, 1; end < size && length <= s.longest; length++ {
			for more := true; more; more = end < size && !utf8.RuneStart(bracketed(word, end)) {
				hash = (hash ^ uint32(int8(bracketed(word, end)))) * prime // fastText's bytes are signed
				end++
			}
			if bracket := length == 1 && (start == 0 || end == size); length >= s.shortest && !bracket {
				dst = s.appendRow(dst, hash%s.buckets)
			}
		}
	}
	return dst
}

// bracketed is a byte of "<" + word + ">".
func bracketed(word string, i int) byte {
	switch {
	case i == 0:
		return '<'
	case i > len(word):
		return '>'
	}
	return word[i-1]
}

func (s *subwords) appendRow(dst []int32, bucket uint32) []int32 {
	if s.met == nil {
		return append(dst, s.first+int32(bucket))
	}
	set, bit := s.met[bucket/64], uint64(1)<<(bucket%64)
	if set&bit == 0 {
		return dst
	}
	return append(dst, s.first+s.before[bucket/64]+int32(bits.OnesCount64(set&(bit-1))))
}
