package normalize

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// AppendTokens appends the tokens of one chunk, with offsets relative to it.
// Their texts may share the chunk's memory. Invalid UTF-8 is skipped.
func (n *Normalizer) AppendTokens(dst []Token, chunk string) []Token {
	if n.isPlainWord(chunk) {
		return append(dst, n.withHit(Token{Text: chunk, End: len(chunk)}, chunk, n.resolve(chunk)))
	}
	return n.scan(dst, chunk)
}

func (n *Normalizer) scan(dst []Token, chunk string) []Token {
	buf := make(chars, 0, 32)
	if len(chunk) > cap(buf) {
		if count := utf8.RuneCountInString(chunk); count > cap(buf) {
			buf = make(chars, 0, count)
		}
	}
	s := scanner{n, chunk, len(dst)}
	cs := n.decode(buf, chunk)
	for i := 0; i < len(cs); {
		var size int
		dst, size = s.next(dst, cs.at(i-1), cs[i:])
		i += size
	}
	return dst
}

// scanner cuts one chunk into tokens. Its methods append what cs starts with to dst, and
// return how many characters they took: 0 if cs starts with something else.
type scanner struct {
	*Normalizer
	chunk string
	first int // the index in dst of the chunk's first token
}

func (s scanner) next(dst []Token, before char, cs chars) (_ []Token, size int) {
	switch c := cs[0]; {
	case c.class == space, c.class == invisible, c.class == mark && !isIndic(c.r):
		return dst, 1
	case c.class == emoji, cs.at(1).r == keycap, cs.at(1).r == emojiStyle && cs.at(2).r == keycap:
		return s.emoji(dst, cs)
	}
	if size = urlLength(cs); size > 0 {
		return s.replaceable(dst, cs[:size], URL, s.steps.URLs, "<URL>"), size
	}
	if s.steps.Undisguise {
		if dst, size = s.spelledOut(dst, cs); size > 0 {
			return dst, size
		}
		if dst, size = s.leet(dst, before, cs); size > 0 {
			return dst, size
		}
	}
	if size = tagLength(cs); size > 0 && !before.class.inWord() {
		if cs[0].r == '#' {
			return s.hashtag(dst, cs[:size]), size
		}
		return s.replaceable(dst, cs[:size], Mention, s.steps.Mentions, "<USER>"), size
	}
	if cs[0].class == punct {
		return s.punctuation(dst, cs)
	}
	if size = numberLength(cs); size == 0 {
		size = wordLength(cs)
	}
	return s.wordOrNumber(dst, cs[:size], 0), size
}

// token makes a token of cs as it stands, sharing the chunk's memory where it can.
func (s scanner) token(cs chars, kind Kind) Token {
	t := Token{Start: cs[0].start, End: cs[len(cs)-1].end, Kind: kind}
	text := make([]byte, 0, 96)
	for _, c := range cs {
		if c.r == '’' && kind == Word {
			c.r = '\''
		}
		if s.steps.Lowercase {
			c.r = unicode.ToLower(c.r)
		}
		text = utf8.AppendRune(text, c.r)
	}
	if t.Text = s.chunk[t.Start:t.End]; t.Text != string(text) {
		t.Text = string(text)
	}
	return t
}

func (s scanner) replaceable(dst []Token, cs chars, kind Kind, action Action, placeholder string) []Token {
	if action == Drop {
		return dst
	}
	t := s.token(cs, kind)
	if kind != URL {
		t = s.withTerm(t, strings.ToLower(strings.TrimPrefix(t.Text, "@")))
	}
	if action == Placeholder {
		t.Text = placeholder
	}
	return append(dst, t)
}

// withTerm looks up a token that is no word: a list may hold numbers and emoji, and
// an @ in front must not hide a term.
func (s scanner) withTerm(t Token, text string) Token {
	hit := s.lex.Lookup(text)
	t.Term, t.Allowed = hit.Term, hit.Allowed
	return t
}

func (s scanner) wordOrNumber(dst []Token, cs chars, marks Marks) []Token {
	if numberLength(cs) == len(cs) {
		return s.replaceable(dst, cs, Number, s.steps.Numbers, "<NUM>")
	}
	return append(dst, s.word(cs, marks))
}

func (s scanner) emoji(dst []Token, cs chars) (_ []Token, size int) {
	size = emojiLength(cs)
	if s.steps.Emoji == Drop {
		return dst, size
	}
	t := s.token(cs[:size], Emoji)
	if t = s.withTerm(t, t.Text); t.Term == nil && !t.Allowed && size > 1 {
		t = s.withTerm(t, string(cs[0].r)) // in any skin tone
	}
	limit := s.steps.MaxRepeat
	if from := len(dst) - limit; limit > 0 && from >= s.first && dst[len(dst)-1].End == t.Start &&
		!slices.ContainsFunc(dst[from:], func(other Token) bool { return other.Text != t.Text }) {
		last := &dst[len(dst)-1]
		last.End, last.Marks = t.End, last.Marks|Elongated
		return dst, size
	}
	return append(dst, t), size
}

func (s scanner) punctuation(dst []Token, cs chars) (_ []Token, size int) {
	// The run stops where a mention, a hashtag or a disguised word may start.
	for size = 1; cs.at(size).class == punct && (!cs[size].isOneOf("@#$") || !cs.at(size+1).class.inWord()); {
		size++
	}
	if s.steps.Punctuation == Drop {
		return dst, size
	}
	t := s.token(cs[:size], Punct)
	t.Text, t.Marks = cutRepeats(t.Text, s.steps.MaxRepeat), cs[:size].marks()
	return append(dst, t), size
}

func emojiLength(cs chars) int {
	if isFlagHalf(cs[0].r) && isFlagHalf(cs.at(1).r) {
		return 2
	}
	for size := 1; ; size++ {
		switch r := cs.at(size).r; {
		case r == zeroWidthJoiner && cs.at(size+1).class == emoji:
			size++
		case r != emojiStyle && r != keycap && !isSkinTone(r) && !isFlagTag(r):
			return size
		}
	}
}

var urlStarts = []string{"http://", "https://", "www.", "pic.twitter.com/", "t.co/", "bit.ly/", "youtu.be/"}

func urlLength(cs chars) (size int) {
	if !cs[0].isLatin() {
		return 0
	}
	for _, start := range urlStarts {
		if size > 0 || byte(cs[0].r)|0x20 != start[0] || !cs.hasPrefix(start) || !cs.at(len(start)).class.inWord() {
			continue
		}
		for cs.at(size).class != space && cs[size].class != emoji && !cs[size].isOneOf(`"<>`) {
			if cs[size].r == ',' && cs.at(size+1).isLetter() { // people type on after a comma
				break
			}
			size++
		}
		for cs[size-1].isOneOf(".,;:!?)]'”’…") {
			size--
		}
	}
	return size
}

// tagLength measures a mention or a hashtag.
func tagLength(cs chars) int {
	if cs[0].r != '@' && cs[0].r != '#' || !cs.at(1).isLetter() && (cs[0].r == '#' || cs.at(1).r != '_') {
		return 0
	}
	size := 2
	for c := cs.at(size); c.class.inWord() || c.class == invisible || c.r == '_'; c = cs.at(size) {
		size++
	}
	return size
}

// numberLength measures digits with separators among them, unless a letter follows.
func numberLength(cs chars) (size int) {
	beforeSeparator := 0
	for cs.at(size).isDigit() {
		if size++; cs.at(size).isOneOf(".,:") && cs.at(size+1).isDigit() {
			beforeSeparator = size
			size++
		}
	}
	if cs.at(size).class.inWord() {
		return beforeSeparator
	}
	return size
}

func wordLength(cs chars) int {
	for size := 1; ; size++ {
		c := cs.at(size)
		isApostrophe := (c.r == '\'' || c.r == '’') && cs.at(size+1).isLetter()
		if !c.class.inWord() && c.class != invisible && !isApostrophe || c.r == 'h' && cs[size:].hasPrefix("https://") {
			return size
		}
	}
}
