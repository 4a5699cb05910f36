package normalize

import (
	"html"
	"strings"
	"unicode"
	"unicode/utf8"
)

// char is one character of a chunk, after decoding and folding.
type char struct {
	start, end int // bytes of the chunk
	r          rune
	class      class
	folded     bool // it was fancy, or something invisible stood before it
}

// chars is a stretch of a chunk.
type chars []char

// at returns the character at i, or a space past either end.
func (cs chars) at(i int) char {
	if i < 0 || i >= len(cs) {
		return char{}
	}
	return cs[i]
}

// hasPrefix compares with lower-case ASCII, ignoring case.
func (cs chars) hasPrefix(prefix string) bool {
	for i, r := range prefix {
		if unicode.ToLower(cs.at(i).r) != r {
			return false
		}
	}
	return true
}

func (cs chars) count(test func(char) bool) (n int) {
	for _, c := range cs {
		if test(c) {
			n++
		}
	}
	return n
}

func (c char) isLetter() bool        { return c.class == letter }
func (c char) isDigit() bool         { return c.class == digit }
func (c char) isLatin() bool         { return isLatin(c.r) }
func (c char) isOneOf(s string) bool { return strings.ContainsRune(s, c.r) }

// marks describes how a word is written.
func (cs chars) marks() (marks Marks) {
	upper, lower := 0, 0
	for i, c := range cs {
		if unicode.IsUpper(c.r) {
			upper++
		} else if unicode.IsLower(c.r) {
			lower++
		}
		if i >= 2 && c.r == cs[i-1].r && c.r == cs[i-2].r && c.class != digit {
			marks |= Elongated
		}
		if c.folded {
			marks |= Disguised
		}
	}
	if upper > 1 && lower == 0 {
		marks |= Upper
	} else if unicode.IsUpper(cs[0].r) {
		marks |= Title
	}
	return marks
}

// decode appends the characters of a chunk, applying the steps that see one at a time.
func (n *Normalizer) decode(cs chars, chunk string) chars {
	hidden := false
	for at := 0; at < len(chunk); {
		r, size := utf8.DecodeRuneInString(chunk[at:])
		if r == '&' && n.steps.HTMLEntities != Keep {
			if r, size = entity(chunk[at:]); size > 1 && n.steps.HTMLEntities == Drop {
				r = ' '
			}
		}
		c := char{start: at, end: at + size, r: r}
		at += size
		if r == utf8.RuneError {
			continue
		}
		if n.steps.Fold {
			c.r = plainForm(r)
		}
		c.class = classOf(c.r)
		if before := cs.at(len(cs) - 1); n.steps.Fold && isNoise(c, before) {
			if before.class == emoji {
				cs[len(cs)-1].end = at
			}
			hidden = before.isLatin()
			continue
		}
		c.folded, hidden = c.class == letter && (hidden || c.r != r), false
		cs = append(cs, c)
	}
	return cs
}

// isNoise reports whether a character adds nothing to the one before it.
func isNoise(c, before char) bool {
	switch {
	case c.r == zeroWidthJoiner:
		return before.class != emoji && before.r != malayalamVirama
	case isFlagTag(c.r):
		return before.class != emoji && !isFlagTag(before.r)
	}
	return c.class == invisible || c.r >= '\u0332' && c.r <= '\u0338' // lines under and through a letter
}

// entity decodes the HTML entity that text starts with. If there is none it returns '&' and 1.
func entity(text string) (r rune, size int) {
	const longest = 12
	size = strings.IndexByte(text[:min(len(text), longest)], ';') + 1
	decoded := html.UnescapeString(text[:size])
	if utf8.RuneCountInString(decoded) != 1 {
		return '&', 1
	}
	r, _ = utf8.DecodeRuneInString(decoded)
	if rest := text[size:]; r == '&' && strings.HasPrefix(rest, "amp;") { // escaped twice
		size += len("amp;")
	}
	return r, size
}

// cutRepeats cuts each run of one character, digits aside, to limit. A limit of 0 is none.
func cutRepeats(text string, limit int) string {
	if limit == 0 {
		return text
	}
	var last rune
	run := 0
	return strings.Map(func(r rune) rune {
		if r != last {
			last, run = r, 0
		}
		if run++; run > limit && !unicode.IsDigit(r) {
			return -1
		}
		return r
	}, text)
}
