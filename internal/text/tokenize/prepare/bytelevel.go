package prepare

import (
	"sync"
	"unicode/utf8"

	"github.com/tameez/tameez/internal/text/tokenize/chars"
)

// byteLevel is the part of the ByteLevel step that cuts words. Spell does the rest.
func byteLevel(prefixSpace, splits bool) splitter {
	space := chars.Decode(nil, " ")
	return func(w *Work, dst [][]chars.Char, text []chars.Char) [][]chars.Char {
		if prefixSpace && text[0].Rune != ' ' {
			text = w.prepend(space, text)
		}
		if !splits {
			return append(dst, text)
		}
		for len(text) > 0 {
			_, end := gpt2Word(text)
			dst, text = append(dst, text[:end]), text[end:]
		}
		return dst
	}
}

// byteAlphabet has a printable character for each byte, as in GPT-2.
var byteAlphabet = sync.OnceValue(func() *[256]chars.Char {
	var alphabet [256]chars.Char
	spare := rune(len(alphabet))
	for b := range rune(len(alphabet)) {
		if b > ' ' && b < 0x7F || b > 0xA0 && b != 0xAD {
			alphabet[b] = chars.Char{}.As(b)
		} else {
			alphabet[b] = chars.Char{}.As(spare)
			spare++
		}
	}
	return &alphabet
})

// Spell writes a word in the vocabulary's alphabet. The result is good until the next call.
func (p *Pipeline) Spell(w *Work, word []chars.Char) []chars.Char {
	if !p.spellsBytes {
		return word
	}
	var buffer [utf8.UTFMax]byte
	alphabet, spelt := byteAlphabet(), w.spelt[:0]
	for _, c := range word {
		for _, b := range utf8.AppendRune(buffer[:0], c.Rune) {
			spelt = append(spelt, alphabet[b].At(c))
		}
	}
	w.spelt = spelt
	return spelt
}
