// Package chars holds text as characters that remember where they came from, classed as Hugging Face's
// tokenizers class them.
package chars

import (
	"slices"
	"sort"
	"sync"
	"unicode/utf8"
)

// Class is a set of properties of a character.
type Class uint16

// The order is that of the tests in bench/reference/tokens_classes.py.
const (
	Space       Class = 1 << iota
	Punctuation       // with every ASCII symbol
	Letter            // \p{L} in a pattern
	Number            // \p{N} in a pattern
	Digit             // what the Digits step isolates
	Word              // \w
	Control           // what BERT drops
	Han               // what BERT puts spaces around
	Accent            // what BERT strips
	Combining         // has a canonical combining class
	Composed          // NFD changes it
	Compatible        // NFKD changes it
	Upper             // has a lower case
)

// Char is a character, and the bytes of the original text that it stands for.
type Char struct {
	Rune       rune
	Class      Class
	Start, End int32
}

// Is reports whether c has any of the properties.
func (c Char) Is(class Class) bool { return c.Class&class != 0 }

// As returns r in the place of c.
func (c Char) As(r rune) Char { return Char{r, ClassOf(r), c.Start, c.End} }

// At returns c in the place of another character.
func (c Char) At(place Char) Char { return Char{c.Rune, c.Class, place.Start, place.End} }

// Size is the length of c in UTF-8.
func (c Char) Size() int { return utf8.RuneLen(c.Rune) }

// Lower is the lower case of r. For İ, which has two characters, it is the first.
func Lower(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	if pair := lastUpTo(lowerCase[:], r); pair[0] == r {
		return pair[1]
	}
	return r
}

func lastUpTo(pairs [][2]rune, r rune) [2]rune {
	return pairs[max(0, sort.Search(len(pairs), func(i int) bool { return pairs[i][0] > r })-1)]
}

// classTable covers the scripts and emoji in common use.
type classTable [0x20000]Class

var classes = sync.OnceValue(func() *classTable {
	var table classTable
	run := 0
	for r := range table {
		if classRuns[run+1][0] == rune(r) {
			run++
		}
		table[r] = Class(classRuns[run][1])
	}
	return &table
})

func (t *classTable) of(r rune) Class {
	if uint(r) < uint(len(t)) {
		return t[r]
	}
	return Class(lastUpTo(classRuns[:], r)[1])
}

// ClassOf gives the properties of r.
func ClassOf(r rune) Class { return classes().of(r) }

// Decode appends the characters of text, skipping bytes that are not UTF-8.
func Decode(dst []Char, text string) []Char {
	table, n := classes(), len(dst)
	dst = slices.Grow(dst, len(text))[:n+len(text)]
	for at := 0; at < len(text); {
		r, size := rune(text[at]), 1
		switch {
		case r < utf8.RuneSelf:
		case r == 0xE0 && at+2 < len(text) && text[at+1]&0xE0 == 0xA0 && text[at+2]&0xC0 == 0x80:
			// U+0800 to U+0FFF has the Indic scripts, which are worth saving a call.
			r, size = rune(text[at+1]&0x3F)<<6|rune(text[at+2]&0x3F), 3
		default:
			if r, size = utf8.DecodeRuneInString(text[at:]); size == 1 {
				at++
				continue
			}
		}
		dst[n] = Char{r, table.of(r), int32(at), int32(at + size)}
		n, at = n+1, at+size
	}
	return dst[:n]
}

// Encode appends text as UTF-8.
func Encode(dst []byte, text []Char) []byte {
	for _, c := range text {
		dst = utf8.AppendRune(dst, c.Rune)
	}
	return dst
}

// Leading counts the characters of a class at the start of text.
func Leading(text []Char, class Class) int {
	n := 0
	for n < len(text) && text[n].Is(class) {
		n++
	}
	return n
}

// Trailing counts the characters of a class at the end of text.
func Trailing(text []Char, class Class) int {
	n := 0
	for n < len(text) && text[len(text)-1-n].Is(class) {
		n++
	}
	return n
}
