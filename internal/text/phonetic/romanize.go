package phonetic

import (
	"math/rand/v2"
	"strings"
)

// Romanize rewrites the Indic-script words of text in Latin letters, as people
// type them in chat, and leaves the rest as it is. rng varies the spellings;
// nil gives the commonest.
func Romanize(text string, rng *rand.Rand) string {
	var latin []byte
	for {
		start := strings.IndexFunc(text, isIndicLetter)
		if start < 0 {
			return string(latin) + text
		}
		latin, text = appendRomanized(append(latin, text[:start]...), text[start:], rng)
	}
}

// A spelling is the usual way to type a sound, and another that is used the
// given percentage of the time.
type spelling struct {
	usual, other string
	percent      int
}

// appendRomanized spells the Indic word that text starts with, and returns the
// rest of the text.
func appendRomanized(dst []byte, text string, rng *rand.Rand) ([]byte, string) {
	var buf [64]rune
	w, rest := readWord(buf[:0], text)
	if w.script < tamil {
		w.silenceSchwas()
	} else if w.script == malayalam {
		w.sounds = w.withHalfU()
	}
	for i := range w.sounds {
		s := w.spell(i)
		if rng != nil && rng.IntN(100) < s.percent {
			s.usual = s.other
		}
		for j := range len(s.usual) { // faster than a copy for so few letters
			dst = append(dst, s.usual[j])
		}
	}
	return dst, rest
}

func (w word) spell(i int) spelling {
	switch {
	case w.script < tamil:
		return w.spellNorthern(i)
	case w.script == tamil:
		return w.spellTamil(i)
	default:
		return w.spellSouthern(i)
	}
}

// spellDoubled spells the first half of a doubled sound, which is often left out.
func (w word) spellDoubled(i int) spelling {
	return spelling{spellings[w.sounds[i]-devanagari].usual, "", 20}
}

// spellings holds how each sound is typed where no rule of its script applies.
var spellings = [blockSize]spelling{
	nasal - devanagari:     {usual: "n"},
	visarga - devanagari:   {"h", "", 30},
	schwa - devanagari:     {usual: "a"},
	halfU - devanagari:     {"u", "", 40},
	silent - devanagari:    {"", "a", 8},
	'अ' - devanagari:       {usual: "a"},
	'आ' - devanagari:       {"a", "aa", 30},
	'इ' - devanagari:       {usual: "i"},
	'ई' - devanagari:       {"i", "ee", 20},
	'उ' - devanagari:       {usual: "u"},
	'ऊ' - devanagari:       {"u", "oo", 30},
	'ऋ' - devanagari:       {"ri", "ru", 10},
	'ऌ' - devanagari:       {usual: "li"},
	'ऍ' - devanagari:       {"e", "a", 40},
	'ऎ' - devanagari:       {usual: "e"},
	'ए' - devanagari:       {usual: "e"},
	'ऐ' - devanagari:       {"ai", "e", 20},
	'ऑ' - devanagari:       {usual: "o"},
	'ऒ' - devanagari:       {usual: "o"},
	'ओ' - devanagari:       {usual: "o"},
	'औ' - devanagari:       {"au", "o", 35},
	'क' - devanagari:       {usual: "k"},
	'ख' - devanagari:       {usual: "kh"},
	'ग' - devanagari:       {usual: "g"},
	'घ' - devanagari:       {"gh", "g", 8},
	'ङ' - devanagari:       {usual: "n"},
	'च' - devanagari:       {usual: "ch"},
	'छ' - devanagari:       {"chh", "ch", 35},
	'ज' - devanagari:       {"j", "z", 6},
	'झ' - devanagari:       {"jh", "j", 15},
	'ञ' - devanagari:       {usual: "n"},
	'ट' - devanagari:       {usual: "t"},
	'ठ' - devanagari:       {"th", "t", 8},
	'ड' - devanagari:       {usual: "d"},
	'ढ' - devanagari:       {"dh", "d", 15},
	'ण' - devanagari:       {usual: "n"},
	'त' - devanagari:       {usual: "t"},
	'थ' - devanagari:       {usual: "th"},
	'द' - devanagari:       {usual: "d"},
	'ध' - devanagari:       {"dh", "d", 8},
	'न' - devanagari:       {usual: "n"},
	alveolarN - devanagari: {usual: "n"},
	'प' - devanagari:       {usual: "p"},
	'फ' - devanagari:       {"f", "ph", 40},
	'ब' - devanagari:       {usual: "b"},
	'भ' - devanagari:       {"bh", "b", 6},
	'म' - devanagari:       {usual: "m"},
	'य' - devanagari:       {usual: "y"},
	'र' - devanagari:       {usual: "r"},
	hardR - devanagari:     {usual: "r"},
	'ल' - devanagari:       {usual: "l"},
	'ळ' - devanagari:       {usual: "l"},
	zha - devanagari:       {"zh", "l", 40},
	'व' - devanagari:       {"v", "w", 45},
	'श' - devanagari:       {"sh", "s", 20},
	'ष' - devanagari:       {"sh", "s", 15},
	'स' - devanagari:       {usual: "s"},
	'ह' - devanagari:       {usual: "h"},
	qa - devanagari:        {"k", "q", 30},
	'\u0959' - devanagari:  {usual: "kh"},
	'\u095A' - devanagari:  {"g", "gh", 15},
	za - devanagari:        {"z", "j", 45},
	rra - devanagari:       {"d", "r", 20},
	rha - devanagari:       {"dh", "rh", 15},
	fa - devanagari:        {"f", "ph", 10},
	'\u095F' - devanagari:  {usual: "y"},
}
