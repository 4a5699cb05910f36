package perspective

import (
	"strings"
	"unicode"
	"unicode/utf16"
)

// mostSpans bounds the work and the answer. The last span takes all that is left.
const mostSpans = 100

// span is a part of a comment, with its place in UTF-16 code units.
type span struct {
	text       string
	begin, end int
}

// spansOf covers a text with one span, or with one for each sentence. Unicode's own rules
// would not do, as they end no sentence before a small letter.
func spansOf(text string, bySentence bool) (spans []span) {
	start, begin, units := 0, 0, 0
	var stopped, ended, written bool
	for at, r := range text {
		space := unicode.IsSpace(r)
		if bySentence && ended && written && !space && len(spans) < mostSpans-1 {
			spans, start, begin = append(spans, span{text[start:at], begin, units}), at, units
		}
		switch units += utf16.RuneLen(r); {
		case space:
			ended = written && (ended || stopped || r == '\n')
		case stopped && strings.ContainsRune(`"')”’`, r):
			ended = false
		default:
			stopped, ended, written = strings.ContainsRune(".!?…।॥", r), false, true
		}
	}
	return append(spans, span{text[start:], begin, units})
}

// between gives the text from one offset in UTF-16 code units to another, if they bound any.
func between(text string, begin, end int) (string, bool) {
	units := utf16.Encode([]rune(text))
	if begin < 0 || begin >= end || end > len(units) {
		return "", false
	}
	return string(utf16.Decode(units[begin:end])), true
}
