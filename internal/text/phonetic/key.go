// Package phonetic gives a word one sound key across its Latin spellings and
// the Indic scripts, and rewrites those scripts in Latin letters.
package phonetic

import "unicode/utf8"

// Version names the rules of the key and of Romanize without an rng. Models
// are saved with it, so a change to those rules is a change of format.
const Version = 1

// Key returns the sound key of a word. See AppendKey.
func Key(word string) string { return string(AppendKey(nil, word)) }

// AppendKey appends the sound key of a lower-case word to dst: a few of the
// letters a to z, or nothing if the word has no Latin or Indic letters.
func AppendKey(dst []byte, word string) []byte {
	var buf [64]byte
	latin := buf[:0]
	for word != "" {
		r, size := utf8.DecodeRuneInString(word)
		if isIndicLetter(r) {
			latin, word = appendRomanized(latin, word, nil)
			continue
		}
		if 'a' <= r && r <= 'z' {
			latin = append(latin, byte(r))
		}
		word = word[size:]
	}
	for i, c := range latin {
		if i == 0 || c != latin[i-1] && c != 'a' {
			dst = append(dst, c)
		}
	}
	return dst
}
