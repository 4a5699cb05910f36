package ngram

import (
	"github.com/tameez/tameez/internal/text/normalize"
	"github.com/tameez/tameez/internal/text/phonetic"
)

// longestWord bounds the characters of a token that give n-grams.
const longestWord = 48

// severities are the grades of the lexicon that have a feature. A term has that of every
// grade it reaches, so a user's term counts even at a severity that training never met.
var severities = [...]int{1, 4, 7}

// edge is what a token offers to the pairs that it forms with its neighbours.
type edge struct {
	word, sound, shape uint32
}

// boundary stands before a comment's first token and after its last.
var boundary = edge{1, 1, 1}

// extractor turns chunks into feature keys. It keeps scratch space, so each goroutine has its own.
type extractor struct {
	Settings
	text   *normalize.Normalizer
	tokens []normalize.Token
	runes  []rune
	sound  []byte
}

// appendChunk appends a chunk's features. Its edges are zero if it has no token.
func (e *extractor) appendChunk(keys []uint64, chunk string) (_ []uint64, first, last edge) {
	e.tokens = e.text.AppendTokens(e.tokens[:0], chunk)
	for i := range e.tokens {
		if e.tokens[i].Allowed {
			continue
		}
		var current edge
		if keys, current = e.appendToken(keys, &e.tokens[i]); first == (edge{}) {
			first = current
		} else {
			keys = e.appendPairs(keys, &last, &current)
		}
		last = current
	}
	return keys, first, last
}

// appendContextChunk appends the features of a chunk of the parent comment: its words alone.
func (e *extractor) appendContextChunk(keys []uint64, chunk string) []uint64 {
	e.tokens = e.text.AppendTokens(e.tokens[:0], chunk)
	for _, token := range e.tokens {
		keys = append(keys, parent.key(hashString(token.Text)))
	}
	return keys
}

func (e *extractor) appendToken(keys []uint64, token *normalize.Token) ([]uint64, edge) {
	runes := e.spell(token.Text)
	hash := hashRunes(runes)
	this := edge{word: uint32(hash), shape: 2 + uint32(token.Kind)<<8 + uint32(token.Marks)}
	if e.Words > 0 {
		keys = append(keys, word.key(hash))
	}
	switch token.Kind {
	case normalize.Word:
		if e.Chars > 0 {
			keys = chars.appendGrams(keys, runes, e.CharLengths)
		}
		keys, this.sound = e.appendSound(keys, token.Text)
	case normalize.Emoji, normalize.Punct:
		// The first character ties "!!" to "!", and an emoji to its other skin tones.
		if e.Chars > 0 {
			keys = append(keys, chars.key(hashRunes(runes[:2])))
		}
		if token.Kind == normalize.Punct {
			this.shape = this.word
		}
	}
	if e.Shapes > 0 && token.Marks != 0 {
		keys = append(keys, shape.key(uint64(this.shape)))
	}
	if e.Lexicon > 0 && token.Term != nil {
		keys = append(keys, listed.key(hashString(token.Term.Category)))
		for _, severity := range severities {
			if token.Term.Severity >= severity {
				keys = append(keys, listed.key(uint64(severity)))
			}
		}
	}
	return keys, this
}

// appendSound appends the features of a word's sound key, and returns that key's hash.
func (e *extractor) appendSound(keys []uint64, text string) ([]uint64, uint32) {
	if e.Sounds+e.SoundPairs+e.SoundChars == 0 {
		return keys, 0
	}
	if e.sound = phonetic.AppendKey(e.sound[:0], text); len(e.sound) == 0 {
		return keys, 0
	}
	runes := e.spell(string(e.sound))
	hash := hashRunes(runes)
	if e.Sounds > 0 {
		keys = append(keys, sound.key(hash))
	}
	if e.SoundChars > 0 {
		keys = soundChars.appendGrams(keys, runes, e.SoundLengths)
	}
	return keys, uint32(hash)
}

// spell lists a token's characters between two spaces, valid until the next call.
func (e *extractor) spell(text string) []rune {
	e.runes = append(e.runes[:0], ' ')
	for _, r := range text {
		if e.runes = append(e.runes, r); len(e.runes) > longestWord {
			break
		}
	}
	e.runes = append(e.runes, ' ')
	return e.runes
}

// appendPairs appends the features that two neighbouring tokens have together.
func (e *extractor) appendPairs(keys []uint64, left, right *edge) []uint64 {
	if e.WordPairs > 0 {
		keys = append(keys, wordPair.pair(left.word, right.word))
	}
	if e.SoundPairs > 0 && left.sound != 0 && right.sound != 0 {
		keys = append(keys, soundPair.pair(left.sound, right.sound))
	}
	const plainWord = 2 + uint32(normalize.Word)<<8
	if e.Shapes > 0 && (left.shape != plainWord || right.shape != plainWord) {
		keys = append(keys, shape.pair(left.shape, right.shape))
	}
	return keys
}
