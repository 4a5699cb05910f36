package lexicon

import (
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/tameez/tameez/internal/text/phonetic"
)

// The limits of loose matching, in letters. Below them, everyday words match.
const (
	minSoundKey    = 7
	minPadded      = 4 // a spelling that may have a vowel put in; one more if mild
	minEdited      = 7 // a spelling that may be an edit away
	minEditedIndic = 9 // the same, where no list of ordinary words can veto a match
	lettersPerEdit = 5 // a user's long term may differ by 20%
	maxLoose       = 96

	minLooseSeverity = 5 // milder built-in terms match neither by sound nor by edits
)

// Wildcard stands for a hidden letter in the argument of [Lexicon.Unmask].
const Wildcard = '*'

// shape is what a disguise leaves alone, near enough.
type shape struct {
	initial rune
	length  int32
}

type candidate struct {
	spelling string
	letters  uint32 // a bit for each letter in it; 0 if it is not matched loosely
	edits    uint8  // how many it may be away, besides inserted vowels
}

func shapeOf(word string) shape {
	initial, _ := utf8.DecodeRuneInString(word)
	return shape{initial, int32(utf8.RuneCountInString(word))}
}

// letterSet returns 0 for a word with anything but a to z.
func letterSet(word string) (set uint32) {
	for i := range len(word) {
		if word[i] < 'a' || word[i] > 'z' {
			return 0
		}
		set |= 1 << (word[i] - 'a')
	}
	return set
}

func (l *Lexicon) indexLoosely(spelling string, listed entry) {
	c, term := candidate{spelling: spelling}, listed.term
	isUsers, isStrong := listed.rank == userTerm, term.Severity >= minLooseSeverity
	// Tamil and Malayalam words lie so close that a short one with a vowel more is another.
	isDense := term.Language == "ta" || term.Language == "ml"
	if isDense && isStrong && len(spelling) >= minEdited || !isDense && (isUsers || isStrong || len(spelling) > minPadded) {
		c.letters = letterSet(spelling)
	}
	switch {
	case len(spelling) < minEdited:
	case isUsers:
		c.edits = uint8(min(len(spelling), maxLoose) / lettersPerEdit)
	case isStrong && (term.Language == "en" || term.Language == "hi" && len(spelling) >= minEditedIndic):
		c.edits = 1
	}
	s := shapeOf(spelling)
	l.shapes[s] = append(l.shapes[s], c)

	// English is not spelt by sound, so its keys would only find other languages' words.
	if (isUsers || isStrong) && term.Language != "en" && len(spelling) >= minSoundKey {
		var buf [maxLoose]byte
		if key := phonetic.AppendKey(buf[:0], spelling); len(key) >= minSoundKey && l.sounds[string(key)] == "" {
			l.sounds[string(key)] = spelling
		}
	}
}

func (l *Lexicon) bySound(word string) *Term {
	if len(word) < minSoundKey || len(word) > maxLoose {
		return nil
	}
	var buf [maxLoose]byte
	if spelling, ok := l.sounds[string(phonetic.AppendKey(buf[:0], word))]; ok {
		return l.entries[spelling].term
	}
	return nil
}

// Nearest finds the term that an unknown word in Latin letters misspells, by inserted
// vowels or a few edits. The first and last letters must be right: words that differ
// there are mostly other words.
func (l *Lexicon) Nearest(word string) Hit {
	if l == nil || len(word) <= minPadded || len(word) > maxLoose {
		return Hit{}
	}
	letters := letterSet(word)
	if letters == 0 {
		return Hit{}
	}
	for _, extra := range [...]int{1, 0, -1, 2, -2} {
		length := len(word) - extra
		if max(extra, -extra) > max(1, length/lettersPerEdit) || extra < 1 && length < minEdited {
			continue
		}
		for _, c := range l.shapes[shape{rune(word[0]), int32(length)}] {
			if c.letters != 0 && bits.OnesCount32(c.letters^letters) <= 1+int(c.edits) && c.isNear(word) {
				if l.isEnglish(word) {
					return Hit{}
				}
				return l.listed(c.spelling)
			}
		}
	}
	return Hit{}
}

func (c candidate) isNear(word string) bool {
	if c.spelling[len(c.spelling)-1] != word[len(word)-1] {
		return false
	}
	return paddedWithVowels(word, c.spelling) || c.edits > 0 && levenshtein.ComputeDistance(word, c.spelling) <= int(c.edits)
}

// paddedWithVowels reports whether word is spelling with vowels put in.
func paddedWithVowels(word, spelling string) bool {
	for i := range len(word) {
		if spelling != "" && word[i] == spelling[0] {
			spelling = spelling[1:]
		} else if !strings.ContainsRune("aeiou", rune(word[i])) {
			return false
		}
	}
	return spelling == ""
}

// Unmask finds the term behind a word with hidden letters, such as f**k. Of those
// that fit, the first listed wins. Writers miscount their stars, so when nothing fits,
// one run of them inside the word may stand for a letter more or less.
func (l *Lexicon) Unmask(masked string) Hit {
	if l == nil {
		return Hit{}
	}
	hit := l.fitMask(masked)
	before, after, _ := strings.Cut(masked, string(Wildcard))
	if end := strings.TrimLeft(after, string(Wildcard)); end == "" || end == after || strings.ContainsRune(end, Wildcard) {
		return hit
	}
	for _, recounted := range []string{before + string(Wildcard) + string(Wildcard) + after, before + after} {
		if !hit.Known() {
			hit = l.fitMask(recounted)
		}
	}
	return hit
}

func (l *Lexicon) fitMask(masked string) Hit {
	for _, c := range l.shapes[shapeOf(masked)] {
		if fits(masked, c.spelling) {
			if hit := l.listed(c.spelling); hit.Term != nil || hit.Allowed {
				return hit
			}
		}
	}
	return Hit{}
}

// fits compares two words of as many letters.
func fits(masked, spelling string) bool {
	for _, shown := range masked {
		letter, size := utf8.DecodeRuneInString(spelling)
		if shown != Wildcard && shown != letter {
			return false
		}
		spelling = spelling[size:]
	}
	return true
}
