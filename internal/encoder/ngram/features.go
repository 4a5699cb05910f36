package ngram

import (
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/text/normalize"
	"github.com/tameez/tameez/internal/text/phonetic"
)

// longestWord bounds the characters of a token that give n-grams.
const longestWord = 48

// severities are the grades of the lexicon that have a feature. A term has that of every
// grade it reaches, so a user's term counts even at a severity that training never met.
var severities = [...]int{1, 4, 7}

// cleanPhrase marks a phrase such as "Moby Dick". Training learns how far it excuses its words.
var cleanPhrase = listed.key(0)

// edge is what a token offers to the pairs that it forms with its neighbours.
type edge struct {
	word, sound uint32
	shape       uint16
	phrase      phraseSigns
}

// phraseSigns say where a phrase of the lexicon may start.
type phraseSigns uint16

const (
	opensPhrase phraseSigns = 1 << iota // at this token
	holdsPhrase                         // within the chunk that this token is the first of
)

// ends are a chunk's first and last edge. They are zero if it has no token.
type ends struct{ first, last edge }

// boundary stands before a comment's first token and after its last.
var boundary = edge{word: 1, sound: 1, shape: 1}

// extractor turns chunks into feature keys. It keeps scratch space, so each goroutine has its own.
type extractor struct {
	Settings
	text   *normalize.Normalizer
	tokens []normalize.Token
	runes  []rune
	sound  []byte
	// cuts, if not nil, is told which token gave which keys.
	cuts []cut

	// Looking for the lexicon's phrases is slow, so it waits until two neighbours
	// start one. phraseOpenings holds the keys of those pairs and their first words.
	phraseOpenings index
	longestPhrase  int
}

func newExtractor(text *normalize.Normalizer, s Settings) extractor {
	e := extractor{Settings: s, text: text, phraseOpenings: newIndex(nil)}
	var openings [][2]string
	openings, e.longestPhrase = text.PhraseOpenings()
	for _, pair := range openings {
		first, second := hashRunes(e.spell(pair[0])), hashRunes(e.spell(pair[1]))
		e.phraseOpenings.add(word.key(first))
		e.phraseOpenings.add(wordPair.pair(uint32(first), uint32(second)))
	}
	return e
}

// appendChunk appends a chunk's features.
func (e *extractor) appendChunk(keys []uint64, chunk string) (_ []uint64, outer ends) {
	e.tokens = e.text.AppendTokens(e.tokens[:0], chunk)
	for i := range e.tokens {
		if e.tokens[i].Allowed {
			continue
		}
		var current edge
		keys, current = e.appendToken(keys, &e.tokens[i])
		own := len(keys)
		if outer.first == (edge{}) {
			outer.first = current
		} else if keys = e.appendPairs(keys, &outer.last, &current); e.startPhrase(&outer.last, &current) {
			outer.first.phrase |= holdsPhrase
		}
		if outer.last = current; e.cuts != nil {
			e.cuts = append(e.cuts, cut{span{e.tokens[i].Start, e.tokens[i].End}, own, len(keys)})
		}
	}
	return keys, outer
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
	this := edge{word: uint32(hash), shape: 2 + uint16(token.Kind)<<8 + uint16(token.Marks)}
	if _, opens := e.phraseOpenings.find(word.key(hash)); opens {
		this.phrase = opensPhrase
	}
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
			this.shape = uint16(this.word)
		}
	}
	if e.Shapes > 0 && token.Marks != 0 {
		keys = append(keys, shape.key(uint64(this.shape)))
	}
	return e.appendTerm(keys, token.Term), this
}

// appendTerm appends the features of a match in the lexicon, if there is one.
func (e *extractor) appendTerm(keys []uint64, term *lexicon.Term) []uint64 {
	if e.Lexicon == 0 || term == nil {
		return keys
	}
	keys = append(keys, listed.key(hashString(term.Category)))
	for _, severity := range severities {
		if term.Severity >= severity {
			keys = append(keys, listed.key(uint64(severity)))
		}
	}
	return keys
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

// startPhrase reports whether two neighbouring tokens may start a phrase of the lexicon.
func (e *extractor) startPhrase(left, right *edge) (found bool) {
	if left.phrase&opensPhrase != 0 {
		_, found = e.phraseOpenings.find(wordPair.pair(left.word, right.word))
	}
	return found
}

// appendPairs appends the features that two neighbouring tokens have together.
func (e *extractor) appendPairs(keys []uint64, left, right *edge) []uint64 {
	if e.WordPairs > 0 {
		keys = append(keys, wordPair.pair(left.word, right.word))
	}
	if e.SoundPairs > 0 && left.sound != 0 && right.sound != 0 {
		keys = append(keys, soundPair.pair(left.sound, right.sound))
	}
	const plainWord = 2 + uint16(normalize.Word)<<8
	if e.Shapes > 0 && (left.shape != plainWord || right.shape != plainWord) {
		keys = append(keys, shape.pair(uint32(left.shape), uint32(right.shape)))
	}
	return keys
}
