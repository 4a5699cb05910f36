package disguise

import (
	"math/rand/v2"
	"strings"
	"unicode"
)

// Span is the place of a word in a text, in bytes.
type Span struct{ Start, End int }

// Of is the word itself.
func (s Span) Of(text string) string { return text[s.Start:s.End] }

// Spans finds the words of a text: runs of letters with their marks and joiners, outside links and mentions.
func Spans(text string) (words []Span) {
	parts := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsMark(r) && r != '\u200c' && r != '\u200d'
	}
	at := 0
	for chunk := range strings.FieldsSeq(text) {
		at += strings.Index(text[at:], chunk)
		end := at + len(chunk)
		if chunk[0] != '@' && !strings.Contains(chunk, "://") {
			for word := range strings.FieldsFuncSeq(chunk, parts) {
				start := at + strings.Index(text[at:], word)
				if at = start + len(word); strings.ContainsFunc(word, unicode.IsLetter) { // emoji have joiners and marks too
					words = append(words, Span{start, at})
				}
			}
		}
		at = end
	}
	return words
}

// Text disguises some words of a text, given in order, and leaves every other byte as it is.
func Text(text string, words []Span, kind Kind, rng *rand.Rand) string {
	var changed strings.Builder
	done := 0
	for _, span := range words {
		word := span.Of(text)
		lower := strings.ToLower(word)
		hidden := Word(lower, kind, rng)
		if hidden == lower {
			continue
		}
		if word != lower && word == strings.ToUpper(word) { // shouting is a clue of its own
			hidden = strings.ToUpper(hidden)
		}
		changed.WriteString(text[done:span.Start] + hidden)
		done = span.End
	}
	return changed.String() + text[done:]
}

// Tally finds the words worth disguising by labels alone, so that a lexicon does not set its own test.
type Tally map[string]struct{ uses, harmful int }

// Count notes one use of a word, in a harmful text or a harmless one.
func (t Tally) Count(word string, harmful bool) {
	count := t[word]
	if count.uses++; harmful {
		count.harmful++
	}
	t[word] = count
}

// Tells reports whether a word is common, and nearly always in harmful texts.
func (t Tally) Tells(word string) bool {
	const fewestUses, leastShare = 5, 0.9
	count := t[word]
	return count.uses >= fewestUses && float64(count.harmful) >= leastShare*float64(count.uses)
}
