package wordvec

import (
	"cmp"
	"math"
	"slices"
	"unicode/utf8"
)

// subwords finds the rows of a word's character n-grams, which it cuts and hashes as fastText does.
type subwords struct {
	shortest, longest int
	buckets           uint32
	// first is the row of the first bucket.
	first int32
	// met lists the buckets that have a row, and rowOf finds it. Both are empty if all do.
	met   []uint64
	rowOf map[uint32]int32
}

// subwordsOf gives a row to each subword of the words. There are so many buckets that a
// subword which was never met next to never gets another's row.
func subwordsOf(words []string, shortest, longest int) subwords {
	s := subwords{shortest: shortest, longest: longest, buckets: math.MaxInt32}
	var found []int32
	for _, word := range words {
		found = s.appendRows(found, word)
	}
	slices.Sort(found)
	var met []uint64
	for _, bucket := range slices.Compact(found) {
		met = append(met, uint64(bucket))
	}
	if s.first = int32(len(words)); met == nil {
		s.buckets = 0
	}
	s.keepOnly(met)
	return s
}

func (s *subwords) keepOnly(met []uint64) {
	s.met, s.rowOf = met, make(map[uint32]int32, len(met))
	for i, bucket := range met {
		s.rowOf[uint32(bucket)] = s.first + int32(i)
	}
}

// rows is the number of buckets that have a row.
func (s *subwords) rows() int { return cmp.Or(len(s.met), int(s.buckets)) }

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
	if len(s.met) == 0 {
		return append(dst, s.first+int32(bucket))
	}
	if row, met := s.rowOf[bucket]; met {
		return append(dst, row)
	}
	return dst
}
