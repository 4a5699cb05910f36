package tokenize

import (
	"testing"

	"github.com/tameez/tameez/internal/text/tokenize/chars"
)

func TestAnEntryHoldsOnlyItsOwnWord(t *testing.T) {
	words := []string{"a", "aa", "aaa", "aab", "aba", "ab", "abb", "\x00", "\x00\x00", "\U0010FFFFa", "aaaa", "aaab", "baaa", "aaaaa"}
	collidingKey := func(word []chars.Char) uint64 {
		if len(word) > maxShortWord {
			return 0
		}
		return keyOf(word)
	}
	cache := new(wordCache)
	for _, stored := range words {
		word := chars.Decode(nil, stored)
		e := entry{key: collidingKey(word), at: cache.store(word, nil), length: uint8(len(word))}
		for _, sought := range words {
			other := chars.Decode(nil, sought)
			if got := cache.holds(&e, collidingKey(other), other); got != (sought == stored) {
				t.Errorf("the entry of %q holds %q: %v", stored, sought, got)
			}
		}
	}
}
