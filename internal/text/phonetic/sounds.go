package phonetic

import "unicode/utf8"

// Unicode lays out nine Indic scripts alike, in blocks of 128, so a sound of
// any of them is written here as the Devanagari letter at the same place.
const (
	devanagari = 0x0900
	bengali    = 0x0980
	tamil      = 0x0B80
	malayalam  = 0x0D00
	indicEnd   = 0x0D80
	blockSize  = 0x80
)

const (
	nasal   = '\u0902' // anusvara
	visarga = '\u0903'
	schwa   = '\u0904' // the unwritten vowel of a bare consonant
	halfU   = '\u093A' // the faint last vowel of Malayalam
	nukta   = '\u093C'
	virama  = '\u094D'
	edge    = devanagari // stands before the first sound and after the last
	silent  = '\u0901'   // a schwa that is not spoken

	signToVowel = '\u093E' - 'आ'
)

// A word is the sounds of a run of letters in one Indic script.
type word struct {
	script rune // the first code point of the script's block
	sounds []rune
}

func isIndic(r rune) bool  { return devanagari <= r && r < indicEnd }
func isJoiner(r rune) bool { return r == '\u200C' || r == '\u200D' }
func isVowel(s rune) bool  { return schwa <= s && s <= 'औ' || s == halfU }

func isConsonant(s rune) bool {
	return 'क' <= s && s <= 'ह' || '\u0958' <= s && s <= '\u095F'
}

// isIndicLetter leaves out the dandas and digits that the blocks also hold.
func isIndicLetter(r rune) bool {
	place := r%blockSize + devanagari
	return isIndic(r) && (place < '।' || place > '९')
}

// at returns sound i, or edge past either end.
func (w word) at(i int) rune {
	if i < 0 || i >= len(w.sounds) {
		return edge
	}
	return w.sounds[i]
}

// readWord reads the word that text starts with, keeping its sounds in buf,
// and returns the rest of the text.
func readWord(buf []rune, text string) (word, string) {
	first, _ := utf8.DecodeRuneInString(text)
	w := word{script: first &^ (blockSize - 1), sounds: buf}
	for i, r := range text {
		switch {
		case r&^(blockSize-1) == w.script && isIndicLetter(r):
			w.sounds = appendLetter(w.sounds, r)
		case !isJoiner(r):
			return w, text[i:]
		}
	}
	return w, ""
}

func appendLetter(sounds []rune, r rune) []rune {
	s, n := r%blockSize+devanagari, len(sounds)
	switch {
	case isConsonant(s):
		return append(sounds, s, schwa)
	case 'अ' <= s && s <= 'औ':
		return append(sounds, s)
	case '\u093E' <= s && s <= '\u094C':
		return appendVowelSign(sounds, s-signToVowel)
	case s == virama:
		return trimSchwa(sounds)
	case s == nukta && n >= 2:
		sounds[n-2] = withNukta(sounds[n-2])
		return sounds
	case s == nasal, s == '\u0901', r == '\u0A70': // with candrabindu and Gurmukhi tippi
		return append(sounds, nasal)
	case s == visarga:
		return append(sounds, visarga)
	case s == '\u0957': // the length mark of au
		return appendVowelSign(sounds, 'औ')
	case s == 'ॐ':
		return append(sounds, 'ओ', 'म')
	}
	if c := bareConsonant(r); c != 0 {
		return append(sounds, c)
	}
	return sounds
}

// appendVowelSign also joins the two halves of a decomposed o or au.
func appendVowelSign(sounds []rune, vowel rune) []rune {
	if n := len(sounds) - 1; n >= 0 && (sounds[n] == 'ऎ' || sounds[n] == 'ए') {
		switch vowel {
		case 'आ':
			sounds[n] += 'ओ' - 'ए'
			return sounds
		case 'औ':
			return append(sounds[:n], vowel)
		}
	}
	if vowel == 'ऌ' { // the place of the long vocalic r among the signs
		vowel = 'ऋ'
	}
	return append(trimSchwa(sounds), vowel)
}

func trimSchwa(sounds []rune) []rune {
	if n := len(sounds) - 1; n >= 0 && sounds[n] == schwa {
		return sounds[:n]
	}
	return sounds
}

// The consonants that a nukta changes in Latin spelling.
const (
	qa  = '\u0958'
	za  = '\u095B'
	rra = '\u095C' // the flap of ladki
	rha = '\u095D'
	fa  = '\u095E'
)

func withNukta(s rune) rune {
	switch s {
	case 'क':
		return qa
	case 'ज':
		return za
	case 'ड':
		return rra
	case 'ढ':
		return rha
	case 'फ':
		return fa
	case 'स':
		return 'श'
	}
	return s
}

// bareConsonant returns the sound of a letter that carries no vowel (a
// Malayalam chillu or dot reph, or the Bengali khanda ta), or 0.
func bareConsonant(r rune) rune {
	switch r {
	case 'ൺ':
		return 'ण'
	case 'ൻ':
		return 'न'
	case 'ർ', 'ൎ':
		return 'र'
	case 'ൽ':
		return 'ल'
	case 'ൾ':
		return 'ळ'
	case 'ൿ':
		return 'क'
	case 'ৎ':
		return 'त'
	}
	return 0
}
