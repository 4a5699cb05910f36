package normalize

import (
	"slices"
	"strings"
	"unicode"
)

// spelledOut takes single letters with one separator between them: f u c k, f.u.c.k.
func (s scanner) spelledOut(dst []Token, cs chars) (_ []Token, size int) {
	first := syllableLength(cs)
	separator := cs.at(first)
	if first == 0 || !separator.isOneOf(" .-_*/,~") {
		return dst, 0
	}
	letters := make(chars, 0, maxWord)
	count := 0
	for at := 0; count < maxWord; at = size + 1 {
		length := syllableLength(cs[at:])
		if length == 0 || cs.at(at+length).class.inWord() {
			break
		}
		letters, count, size = append(letters, cs[at:at+length]...), count+1, at+length
		if cs.at(size).r != separator.r {
			break
		}
	}
	if count < minSpaced || letters.count(char.isLetter)*2 <= count {
		return dst, 0
	}
	if slices.ContainsFunc(letters, char.isLatin) {
		for i, c := range letters {
			letters[i].r, letters[i].class = readLeet(c.r), letter
		}
	}
	// Several words may be spelt out in a row, but only a term among them is evidence of it.
	from := len(dst)
	dst = s.knownWords(dst, letters, Disguised)
	switch words := dst[from:]; {
	case len(words) == count: // u r a
		for i := range words {
			words[i].Marks &^= Disguised
		}
	case len(words) > 1 && !slices.ContainsFunc(words, func(t Token) bool { return t.Term != nil }):
		dst = append(dst[:from], s.word(letters, Disguised))
	}
	return dst, size
}

// syllableLength measures one letter that may be spaced, with its signs.
func syllableLength(cs chars) (size int) {
	if !mayBeSpaced(cs.at(0).r) {
		return 0
	}
	for size = 1; size < maxWord && cs.at(size).class == mark; {
		size++
	}
	return size
}

// hashtag takes the whole of cs.
func (s scanner) hashtag(dst []Token, cs chars) []Token {
	switch s.steps.Hashtags {
	case Drop:
		return dst
	case Keep:
		t := s.word(cs[1:], Hashtag)
		t.Text, t.Start = "#"+t.Text, cs[0].start
		return append(dst, t)
	}
	for rest := cs[1:]; len(rest) > 0; {
		size := 1
		if rest[0].class.inWord() {
			for size < len(rest) && !startsWord(rest, size) {
				size++
			}
			dst = s.knownWords(dst, rest[:size], Hashtag)
		}
		rest = rest[size:]
	}
	return dst
}

// startsWord finds the joints of #GoHome, #BJPWins, #go_home and #top10.
func startsWord(cs chars, i int) bool {
	before, c := cs[i-1], cs[i]
	return c.r == '_' || c.isDigit() != before.isDigit() ||
		unicode.IsUpper(c.r) && (unicode.IsLower(before.r) || unicode.IsLower(cs.at(i+1).r))
}

// knownWords cuts Latin letters into the fewest words that the lexicon knows. If they
// cannot all be used, they stay one word: no term is ever picked out of a longer word.
func (s scanner) knownWords(dst []Token, cs chars, marks Marks) []Token {
	if s.lex == nil || len(cs) > maxWord || cs.count(char.isLatin) < len(cs) {
		return s.wordOrNumber(dst, cs, marks)
	}
	text := strings.ToLower(s.token(cs, Word).Text)
	var fewest, cut [maxWord + 1]int // for text[i:], the number of words and the end of the first
	for start := len(text) - 1; start >= 0; start-- {
		for end := len(text); end > start; end-- {
			restFits := end == len(text) || fewest[end] > 0
			if restFits && (fewest[start] == 0 || fewest[end]+1 < fewest[start]) &&
				(s.mayBePart(text[start:end], marks == Disguised) || end-start == len(text) && s.lex.Exact(text).Known()) {
				fewest[start], cut[start] = fewest[end]+1, end
			}
		}
	}
	if fewest[0] == 0 {
		return append(dst, s.word(cs, marks))
	}
	for start := 0; start < len(text); start = cut[start] {
		dst = append(dst, s.word(cs[start:cut[start]], marks))
	}
	return dst
}

// mayBePart is strict with short words, which turn up inside any name.
func (s scanner) mayBePart(word string, spaced bool) bool {
	switch len(word) {
	case 1:
		return spaced && strings.ContainsAny(word, "aiur")
	case 2:
		return slices.Contains([]string{"go", "me", "my", "no", "of", "to", "up", "we"}, word)
	}
	hit := s.lex.Exact(word)
	return hit.Known() && (len(word) > 3 || hit.Term == nil)
}
