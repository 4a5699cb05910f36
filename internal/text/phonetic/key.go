// Package phonetic gives a word one sound key across its Latin spellings and
// the Indic scripts, and rewrites those scripts in Latin letters.
//
// A key is made in three steps. Indic letters are romanised (romanize.go),
// the ways of spelling one sound are folded into one (fold.go), and what
// writers disagree on is dropped: little from a short word, which needs every
// letter to differ from its neighbours, and much from a long one (key.go).
package phonetic

import "unicode/utf8"

// Key returns the sound key of a word. See AppendKey.
func Key(word string) string {
	var buf [32]byte
	return string(AppendKey(buf[:0], word))
}

// AppendKey appends the sound key of a lower-case word to dst. The key is made
// of the letters a to z, and is empty if the word has neither those nor Indic
// letters. Given room in dst, it allocates only for words of over 32 letters.
func AppendKey(dst []byte, word string) []byte {
	var latin, folded [128]byte
	sounds := appendFolded(folded[:0], squeeze(appendLatin(latin[:0], word)))
	if len(sounds) == 0 {
		return dst
	}
	size := countConsonants(sounds)
	if last := len(sounds) - 1; size >= long && sounds[last] == 'u' {
		sounds = sounds[:last] // the half u of Malayalam and Tamil
	}
	if endsInNasalVowel(sounds) {
		sounds, size = sounds[:len(sounds)-1], size-1
	}
	return appendThinned(dst, trimEnding(sounds, size), size)
}

// appendLatin appends the letters of word, with the Indic ones romanised.
func appendLatin(dst []byte, word string) []byte {
	for word != "" {
		r, size := utf8.DecodeRuneInString(word)
		if isIndicLetter(r) {
			dst, word = appendRomanized(dst, word, nil)
			continue
		}
		if 'a' <= r && r <= 'z' {
			dst = append(dst, byte(r))
		}
		word = word[size:]
	}
	return dst
}

// endsInNasalVowel finds the last n that writers often leave out: logon, mein, nahin, ladkiyan.
func endsInNasalVowel(sounds []byte) bool {
	last := len(sounds) - 1
	if last < 2 || sounds[last] != 'n' {
		return false
	}
	switch before := sounds[last-2]; sounds[last-1] {
	case 'e', 'o':
		return true
	case 'a':
		return before == 'i' || before == 'y'
	case 'i', 'u':
		return before == 'h'
	}
	return false
}

// The sizes of words, in consonants.
const (
	medium   = 3
	long     = 4
	veryLong = 5
)

func countConsonants(sounds []byte) int {
	n := 0
	for i := range sounds {
		if startsConsonant(sounds, i) {
			n++
		}
	}
	return n
}

// startsConsonant counts kh, bh and the like as one.
func startsConsonant(sounds []byte, i int) bool {
	return !vowels.has(sounds[i]) && (sounds[i] != 'h' || i == 0 || vowels.has(sounds[i-1]))
}

// trimEnding drops a last vowel that is as often left out: the a of
// rashtriya and yoga, and the silent e of English.
func trimEnding(sounds []byte, size int) []byte {
	if size < medium {
		return sounds
	}
	last := len(sounds) - 1
	if c, before := sounds[last], sounds[last-1]; (c == 'a' || c == 'e') && (size >= long || before == 'i' || before == 'y') {
		sounds = sounds[:last]
	}
	if last = len(sounds) - 1; sounds[last] == 'y' {
		sounds[last] = 'i'
	}
	return sounds
}

// appendThinned appends sounds without the inner vowels and the voicing that a
// word of its size can spare.
func appendThinned(dst, sounds []byte, size int) []byte {
	first, seen := sounds[0], 0
	if size >= medium && (first == 'e' || first == 'i') { // english, inglish
		first = 'a'
	}
	dst = append(dst, first)
	for i := 1; i < len(sounds); i++ {
		if startsConsonant(sounds, i-1) {
			seen++
		}
		if !canSpare(sounds, i, seen, size) {
			dst = append(dst, devoice(sounds[i], seen, size))
		}
	}
	return dst
}

// canSpare reports whether a word can do without sound i, which has seen consonants before it.
func canSpare(sounds []byte, i, seen, size int) bool {
	c, before := sounds[i], sounds[i-1]
	if c == 'h' {
		return size >= medium && before == 't' || size >= long && before == 'd'
	}
	if i == len(sounds)-1 {
		return false
	}
	switch after := sounds[i+1]; c {
	case 'a':
		return before != 'u' || size >= medium // suar is not sur
	case 'e':
		return (seen >= 2 || size >= long) && after != 'h' // jaihind is not jhant
	case 'i':
		return size >= long
	case 'o', 'u':
		return seen >= 2 && (after != 'a' || size >= medium) || size >= veryLong // katua is not katta
	case 'y':
		return seen >= 3 || size >= veryLong
	}
	return false
}

// devoice merges the pairs that Tamil writes with one letter, where the word
// or the part of it already seen is long enough to stay distinct.
func devoice(c byte, seen, size int) byte {
	switch {
	case c == 'g' && (seen >= 2 || size >= long):
		return 'k'
	case c == 'b' && (seen >= 2 || size >= long):
		return 'p'
	case c == 'd' && (seen >= 3 || size > veryLong):
		return 't'
	case c == 'j' && seen >= 3, c == 'c' && seen >= 4:
		return 's'
	}
	return c
}
