package tokenize

import (
	"github.com/tameez/tameez/internal/text/tokenize/chars"
)

// wordCache remembers how recent words were cut. A word's record is its characters and then its tokens.
// When the records fill up, it starts again.
type wordCache struct {
	entries [1 << entryBits]entry
	records []uint32
}

type entry struct {
	key     uint64
	at      uint32 // where the record's tokens start
	length  uint8  // of the word, or 0 if the entry is free
	tokens  uint8
	trimmed uint8 // see trimmer.reach
}

const (
	entryBits  = 16
	maxRecords = 7 << 17

	// A token is packed as an id (see subword.MaxID) and the indexes of its first and last characters.
	indexBits     = 5
	maxCachedWord = 1 << indexBits

	// A word this short fits in its key. Byte-level BPE cuts Indic words at each vowel sign, so most are.
	maxShortWord = 3
)

// keyOf is a short word's characters, or a longer one's hash. Adding the length keeps ! and !! in separate entries.
func keyOf(word []chars.Char) (key uint64) {
	if n := len(word); n <= maxShortWord {
		return uint64(n)<<62 + uint64(word[0].Rune)<<42 + uint64(word[n/2].Rune)<<21 + uint64(word[n-1].Rune)
	}
	for i := range word {
		key = key*1_114_117 + uint64(word[i].Rune)
	}
	return key
}

func (c *wordCache) entry(key uint64) *entry {
	return &c.entries[key*0x9E3779B97F4A7C15>>(64-entryBits)]
}

func (c *wordCache) holds(e *entry, key uint64, word []chars.Char) bool {
	if e.key != key || int(e.length) != len(word) {
		return false
	}
	if len(word) > maxShortWord {
		for i, r := range c.records[int(e.at)-len(word) : e.at] {
			if r != uint32(word[i].Rune) {
				return false
			}
		}
	}
	return true
}

// store packs tokens whose offsets count characters, and tells where they start.
func (c *wordCache) store(word []chars.Char, tokens []Token) (at uint32) {
	if len(c.records)+len(word)+len(tokens) > maxRecords {
		clear(c.entries[:])
		c.records = c.records[:0]
	}
	for i := range word {
		c.records = append(c.records, uint32(word[i].Rune))
	}
	for _, t := range tokens {
		c.records = append(c.records, (uint32(t.ID)<<indexBits|uint32(t.Start))<<indexBits|uint32(t.End-1))
	}
	return uint32(len(c.records) - len(tokens))
}

func (c *wordCache) appendTokens(dst []Token, e *entry, word []chars.Char) []Token {
	for _, p := range c.records[e.at:][:e.tokens] {
		first, last := p>>indexBits%maxCachedWord, p%maxCachedWord
		dst = append(dst, Token{ID: int32(p >> (2 * indexBits)), Start: word[first].Start, End: word[last].End})
	}
	return dst
}

// learn cuts a word and makes e its entry.
func (t *Tokenizer) learn(s *scratch, e *entry, key uint64, word []chars.Char) {
	numbered := s.numbered[:len(word)]
	for i, c := range word {
		numbered[i] = c.At(chars.Char{Start: int32(i), End: int32(i + 1)})
	}
	s.tokens = t.cut(s.tokens[:0], s, numbered)
	at := s.cache.store(word, s.tokens)
	*e = entry{key, at, uint8(len(word)), uint8(len(s.tokens)), uint8(t.trim.reach(s.tokens))}
}

func (t *Tokenizer) cut(dst []Token, s *scratch, word []chars.Char) []Token {
	return t.model.Append(&s.subword, dst, t.pipeline.Spell(&s.prepare, word))
}
