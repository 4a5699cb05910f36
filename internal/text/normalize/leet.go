package normalize

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tameez/tameez/internal/text/lexicon"
)

// maskSymbols hide a letter without saying which.
const maskSymbols = "*#%"

func (c char) isLeet() bool { return !c.isLetter() && leetLetter(c.r) != 0 }
func (c char) isMask() bool { return c.class == punct && c.isOneOf(maskSymbols) }

// leet takes a word that has digits or symbols in place of letters.
func (s scanner) leet(dst []Token, before char, cs chars) (_ []Token, size int) {
	if size = leetLength(before, cs); size == 0 {
		return dst, 0
	}
	run := cs[:size]
	isMention := run[0].r == '@'
	isAddress := cs.at(size).r == '.' && cs.at(size+1).isLatin() && slices.ContainsFunc(run, func(c char) bool { return c.r == '@' })
	if isAddress || isMention && cs.at(size).r == '_' {
		return dst, 0
	}
	t := s.token(run, Word)
	written := strings.ToLower(t.Text)
	hit := s.resolveLeet(run, written)
	if isMention && hit.Term == nil || !hit.Known() {
		return dst, 0
	}
	t.Marks = run.marks() &^ Elongated
	t = s.withHit(t, written, hit)
	t.Text = cutRepeats(t.Text, s.steps.MaxRepeat)
	return append(dst, t), size
}

// leetLength measures a run of letters mixed with digits or symbols, without the
// punctuation that ends it. It returns 0 for a run of letters alone.
func leetLength(before char, cs chars) (size int) {
	if cs[0].class == punct && (!cs[0].isOneOf("@$") || before.class.inWord()) {
		return 0
	}
	for c := cs[0]; c.class.inWord() || c.isLeet() || c.isMask(); c = cs.at(size) {
		if size++; size > maxWord {
			return 0
		}
	}
	// Stars close a word when they opened it, and one star alone marks a footnote.
	for size > 1 && (cs[size-1].isOneOf("!|+#%") || cs[size-1].r == '*' && (before.r == '*' || cs[size-2].r != '*')) {
		size--
	}
	if !slices.ContainsFunc(cs[:size], func(c char) bool { return c.class == digit || c.class == punct }) {
		return 0
	}
	return size
}

// resolveLeet tries the readings of a run, surest first.
func (s scanner) resolveLeet(run chars, written string) lexicon.Hit {
	letters, digits := run.count(char.isLetter), run.count(char.isDigit)
	if hit := s.lex.Exact(written); hit.Known() && digits < len(run) {
		return hit
	}
	isQuantity := letters == 1 && run[len(run)-1].isLetter()                              // 600k
	if len(run) < 3 || digits > letters && (letters == 0 || isQuantity || len(run) < 4) { // A55 is a telephone
		return lexicon.Hit{}
	}
	if slices.ContainsFunc(run, char.isMask) {
		return s.resolveMasked(run, written)
	}
	if slices.ContainsFunc(run, func(c char) bool { return !c.isLatin() && !c.isLeet() }) {
		return lexicon.Hit{}
	}
	reading := strings.Map(readLeet, written)
	for _, word := range []string{reading, strings.Map(readLeet, strings.ReplaceAll(written, "1", "l"))} {
		hit := s.lex.Exact(word)
		if hit.Term != nil || hit.Allowed || hit.Known() && letters >= 2 && len(run) >= 4 && !s.isNumbered(written) {
			return hit
		}
	}
	if !isLeetInside(run) || s.isJoined(written) {
		return s.resolveMasked(run, written)
	}
	if hit := s.resolveElongated(reading); hit.Term != nil {
		return hit
	}
	if hit := s.resolveMasked(run, written); hit.Known() {
		return hit
	}
	return lexicon.Hit{Spelling: reading}
}

// isNumbered reports whether a run is a known word and a number, as top5 is.
func (s scanner) isNumbered(written string) bool {
	return s.lex.Exact(strings.TrimRight(written, "0123456789")).Known()
}

// isJoined reports whether a run is known words with symbols between, as thanks!to is.
func (s scanner) isJoined(written string) bool {
	words := strings.FieldsFunc(written, func(r rune) bool { return !isLatin(r) })
	return len(words) > 1 && !slices.ContainsFunc(words, func(word string) bool { return word != "i" && !s.lex.Exact(word).Known() })
}

func readLeet(r rune) rune {
	if plain := leetLetter(r); plain != 0 {
		return plain
	}
	return r
}

// resolveMasked reads every symbol as a hidden letter.
func (s scanner) resolveMasked(run chars, written string) lexicon.Hit {
	shown := strings.TrimRight(written, "*")
	if !slices.ContainsFunc(run, func(c char) bool { return c.class == punct }) ||
		len(shown) > 3 && s.lex.Exact(shown).Known() || len(run) == 3 && !run[1].isMask() {
		return lexicon.Hit{}
	}
	if hit := s.lex.Unmask(strings.Map(readLeet, strings.Map(hide(maskSymbols), written))); hit.Known() {
		return hit
	}
	return s.lex.Unmask(strings.Map(readLeet, strings.Map(hide(maskSymbols+"@$!"), written)))
}

func hide(symbols string) func(rune) rune {
	return func(r rune) rune {
		if strings.ContainsRune(symbols, r) {
			return lexicon.Wildcard
		}
		return r
	}
}

// isLeetInside reports whether a run is surely leet, whatever word it makes:
// k4m1na and kut@ are, but not mp3, covid19, H1N1, 10min or stop!please.
func isLeetInside(run chars) bool {
	if letters := run.count(char.isLetter); letters < 2 || letters == 2 && (len(run) < 4 || run.marks()&Upper != 0) {
		return false
	}
	if run.marks()&Upper == 0 && slices.ContainsFunc(run[1:], func(c char) bool { return unicode.IsUpper(c.r) }) {
		return false // an identifier, such as AK47s
	}
	inside := run[len(run)-1].r == '@'
	for i, c := range run {
		switch {
		case c.isLetter():
		case c.isOneOf("689+|"), c.r == '!' && i > 2 && len(run)-i > 3:
			return false
		case c.isDigit() && run.at(i+1).isDigit() && run.at(i+2).isDigit():
			return false
		case slices.ContainsFunc(run[:i], char.isLetter) && slices.ContainsFunc(run[i:], char.isLetter):
			inside = true
		}
	}
	return inside
}
