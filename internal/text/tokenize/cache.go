package tokenize

import (
	"slices"

	"github.com/tameez/tameez/internal/text/tokenize/chars"
)

// wordCache remembers how recent words were cut. A slot points to a record: the word's length and its number of
// tokens, its characters, and its tokens. When the records fill up, it starts again.
type wordCache struct {
	slots   [1 << slotBits]uint32
	records []uint32
}

const (
	slotBits   = 17
	maxRecords = 1 << 20

	// A token is packed as an id (see subword.MaxID) and the indexes of its first and last characters.
	indexBits     = 5
	maxCachedWord = 1 << indexBits
)

func (c *wordCache) slot(word []chars.Char) *uint32 {
	var hash uint32
	for i := range word {
		hash = hash*1_114_117 + uint32(word[i].Rune)
	}
	return &c.slots[hash*0x9E3779B1>>(32-slotBits)]
}

// find gives the packed tokens of word, if slot points to its record.
func (c *wordCache) find(slot uint32, word []chars.Char) ([]uint32, bool) {
	if slot == 0 {
		return nil, false
	}
	head, record := c.records[slot-1], c.records[slot:]
	if int(uint8(head)) != len(word) {
		return nil, false
	}
	for i, r := range record[:len(word)] {
		if r != uint32(word[i].Rune) {
			return nil, false
		}
	}
	return record[len(word):][:head>>8], true
}

// store packs tokens whose offsets count characters.
func (c *wordCache) store(slot *uint32, word []chars.Char, tokens []Token) []uint32 {
	if len(c.records)+1+len(word)+len(tokens) > maxRecords {
		clear(c.slots[:])
		c.records = c.records[:0]
	}
	c.records = append(c.records, uint32(len(tokens)<<8|len(word)))
	*slot = uint32(len(c.records))
	for i := range word {
		c.records = append(c.records, uint32(word[i].Rune))
	}
	for _, t := range tokens {
		c.records = append(c.records, (uint32(t.ID)<<indexBits|uint32(t.Start))<<indexBits|uint32(t.End-1))
	}
	return c.records[len(c.records)-len(tokens):]
}

func (t *Tokenizer) appendWords(dst []Token, s *scratch, words [][]chars.Char) []Token {
	for _, word := range words {
		if len(word) > maxCachedWord {
			dst = t.cut(dst, s, word)
			continue
		}
		slot := s.cache.slot(word)
		packed, ok := s.cache.find(*slot, word)
		if !ok {
			numbered := s.numbered[:len(word)]
			for i, c := range word {
				numbered[i] = c.At(chars.Char{Start: int32(i), End: int32(i + 1)})
			}
			s.tokens = t.cut(s.tokens[:0], s, numbered)
			packed = s.cache.store(slot, word, s.tokens)
		}
		dst = slices.Grow(dst, len(packed))
		for _, p := range packed {
			first, last := p>>indexBits%maxCachedWord, p%maxCachedWord
			dst = append(dst, Token{ID: int32(p >> (2 * indexBits)), Start: word[first].Start, End: word[last].End})
		}
	}
	return dst
}

func (t *Tokenizer) cut(dst []Token, s *scratch, word []chars.Char) []Token {
	return t.model.Append(&s.subword, dst, t.pipeline.Spell(&s.prepare, word))
}
