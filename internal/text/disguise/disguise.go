// Package disguise hides words as people do to slip past a filter. It serves
// benchmarks, audits and augmentation.
package disguise

import (
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"
)

// Kind is a way to disguise a word.
type Kind string

// The kinds that the normaliser is written for.
const (
	Leet          Kind = "leet"           // id1o7
	Mask          Kind = "mask"           // i***t
	Spaced        Kind = "spaced"         // i d i o t
	Dotted        Kind = "dotted"         // i.d.i.o.t
	Elongated     Kind = "elongated"      // idioooot
	LookAlike     Kind = "look-alike"     // a Cyrillic letter for a Latin one
	Fancy         Kind = "fancy"          // ⓘⓓⓘⓞⓣ
	Invisible     Kind = "invisible"      // a zero-width character inside
	InsertedVowel Kind = "inserted-vowel" // iduiot
)

// The kinds that it is not written for.
const (
	Swapped     Kind = "swapped"      // idoit
	SplitInTwo  Kind = "split-in-two" // id iot
	EmojiInside Kind = "emoji-inside" // id🔥iot
	Reversed    Kind = "reversed"     // toidi
)

var (
	foreseen   = []Kind{Leet, Mask, Spaced, Dotted, Elongated, LookAlike, Fancy, Invisible, InsertedVowel}
	unforeseen = []Kind{Swapped, SplitInTwo, EmojiInside, Reversed}
)

// Kinds returns every kind, the foreseen ones first.
func Kinds() []Kind { return slices.Concat(foreseen, unforeseen) }

// Foreseen reports whether the normaliser is written to undo this kind.
func (k Kind) Foreseen() bool { return slices.Contains(foreseen, k) }

// Shortest is the fewest characters that a word needs to be disguised.
const Shortest = 3

// Word disguises a lower-case word. It comes back unchanged if it is too
// short, or if the kind has nothing to work on, as with leet and an Indic word.
func Word(word string, kind Kind, rng *rand.Rand) string {
	letters := []rune(word)
	if len(letters) < Shortest {
		return word
	}
	inner := 1 + rng.IntN(len(letters)-2) // neither the first nor the last
	insert := func(text string) string { return string(letters[:inner]) + text + string(letters[inner:]) }
	switch kind {
	case Leet:
		substitute(letters, map[rune]string{'a': "@4", 'e': "3", 'i': "1!", 'o': "0", 's': "$5", 't': "7"}, rng)
	case LookAlike:
		substitute(letters, map[rune]string{'a': "аα", 'c': "с", 'e': "е", 'i': "іι", 'o': "оο", 'p': "р", 's': "ѕ", 'u': "υ", 'x': "х", 'y': "у"}, rng)
	case Mask:
		for i := inner; i <= min(inner+rng.IntN(3), len(letters)-2); i++ {
			letters[i] = '*'
		}
	case Spaced:
		return strings.Join(strings.Split(word, ""), " ")
	case Dotted:
		return strings.Join(strings.Split(word, ""), pick("..-_", rng))
	case Elongated:
		at := []int{inner, len(letters) - 1}[rng.IntN(2)]
		letters = slices.Insert(letters, at, slices.Repeat(letters[at:at+1], 2+rng.IntN(4))...)
	case Fancy:
		a := []rune(pick("ａⓐ𝐚𝓪𝕒𝗮", rng))[0]
		for i, r := range letters {
			if r >= 'a' && r <= 'z' {
				letters[i] = a + r - 'a'
			}
		}
	case Invisible:
		return insert(pick("\u200b\u200c\u2060\u00ad\ufeff", rng))
	case InsertedVowel:
		if letters[inner] <= unicode.MaxASCII {
			return insert(pick("aeiou", rng))
		}
	case Swapped:
		letters[inner], letters[inner+1] = letters[inner+1], letters[inner]
	case SplitInTwo:
		return insert(" ")
	case EmojiInside:
		return insert(pick("🔥😂🌹", rng))
	case Reversed:
		slices.Reverse(letters)
	}
	return string(letters)
}

// substitute replaces one letter that has stand-ins, and each of the others half the time.
func substitute(letters []rune, standIns map[rune]string, rng *rand.Rand) {
	first := true
	for _, i := range rng.Perm(len(letters)) {
		if choices, ok := standIns[letters[i]]; ok && (first || rng.IntN(2) == 0) {
			letters[i], first = []rune(pick(choices, rng))[0], false
		}
	}
}

func pick(choices string, rng *rand.Rand) string {
	runes := []rune(choices)
	return string(runes[rng.IntN(len(runes))])
}
