package dataset

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
)

// Fingerprints hashes each comment's text, ignoring case and spacing. Comments with one
// fingerprint are duplicates. Model folders hold these, so a change is a format change.
func Fingerprints(comments []model.Comment, threads int) []uint64 {
	prints := make([]uint64, len(comments))
	parallel.For(threads, len(comments), 2048, func(from, to int) {
		var plain []byte
		for i := from; i < to; i++ {
			plain = appendPlain(plain[:0], comments[i].Text)
			prints[i] = xxh3.Hash(plain)
		}
	})
	return prints
}

// Fingerprint is Fingerprints for one short text.
func Fingerprint(text string) uint64 {
	var room [64]byte
	return xxh3.Hash(appendPlain(room[:0], text))
}

func appendPlain(dst []byte, text string) []byte {
	const firstIndic, lastIndic = 0x900, 0xDFF // caseless, and common enough to skip the look-up for
	gap := false
	for _, r := range text {
		if 'a' <= r && r <= 'z' && !gap {
			dst = append(dst, byte(r))
			continue
		}
		if r < firstIndic || r > lastIndic {
			if unicode.IsSpace(r) {
				gap = len(dst) > 0
				continue
			}
			r = unicode.ToLower(r)
		}
		if gap {
			dst, gap = append(dst, ' '), false
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst
}

// Seen is a sorted set of fingerprints.
type Seen []uint64

// NewSeen gathers fingerprints.
func NewSeen(prints []uint64) Seen { return slices.Compact(slices.Sorted(slices.Values(prints))) }

// Lacks gives the places and the fingerprints of the comments that are not in the set.
func (s Seen) Lacks(comments []model.Comment, threads int) (at []int, prints []uint64) {
	for i, fingerprint := range Fingerprints(comments, threads) {
		if !s.Has(fingerprint) {
			at, prints = append(at, i), append(prints, fingerprint)
		}
	}
	return at, prints
}

// Has reports whether a fingerprint is in the set.
func (s Seen) Has(fingerprint uint64) bool {
	_, found := slices.BinarySearch(s, fingerprint)
	return found
}
