package normalize

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/text/phonetic"
)

// maxWord is the most characters in which a disguise is looked for. It keeps the time linear.
const maxWord = 40

// word makes the token of one word. It may change cs.
func (s scanner) word(cs chars, marks Marks) Token {
	if s.steps.Fold {
		foldLookAlikes(cs)
	}
	t := s.token(cs, Word)
	t.Marks = marks | cs.marks()
	isASCII := !slices.ContainsFunc(cs, func(c char) bool { return c.r > unicode.MaxASCII })
	word := t.Text
	if !isASCII {
		if word = lexicon.Compose(word); s.steps.NFC {
			t.Text = word
		}
	}
	if !s.steps.Lowercase {
		word = strings.ToLower(word)
	}

	var hit lexicon.Hit
	if t.Marks&Elongated != 0 {
		hit = s.resolveElongated(word)
	} else {
		hit = s.resolve(word)
	}
	if !hit.Known() && !isASCII && s.steps.Undisguise {
		hit = s.resolveForeign(word)
	}
	if t = s.withHit(t, word, hit); hit.Term == nil || t.Marks&Elongated == 0 || !s.steps.Undisguise {
		t.Text = cutRepeats(t.Text, s.steps.MaxRepeat)
	}
	if s.steps.Transliterate && slices.ContainsFunc(cs, func(c char) bool { return isIndic(c.r) }) {
		if latin := phonetic.Romanize(t.Text, nil); latin != "" {
			t.Text = latin
		}
	}
	return t
}

// withHit adds what is known of a token's word, and gives a disguised one its plain spelling.
func (n *Normalizer) withHit(t Token, word string, hit lexicon.Hit) Token {
	t.Term, t.Allowed = hit.Term, hit.Allowed
	if hit.Known() && hit.Spelling != word && n.steps.Undisguise {
		t.Text = hit.Spelling
		if t.Marks&Elongated == 0 {
			t.Marks |= Disguised
		}
	}
	return t
}

// foldLookAlikes makes a word Latin if it has Latin letters, and the rest look like them.
func foldLookAlikes(cs chars) {
	isForeign := func(c char) bool { return c.r >= 'Ͱ' && c.class == letter }
	if !slices.ContainsFunc(cs, isForeign) || !slices.ContainsFunc(cs, char.isLatin) ||
		slices.ContainsFunc(cs, func(c char) bool { return isForeign(c) && latinLookAlike(c.r) == c.r }) {
		return
	}
	for i, c := range cs {
		if isForeign(c) {
			cs[i].r, cs[i].folded = latinLookAlike(c.r), true
		}
	}
}

// resolve finds what a lower-case word is, or misspells.
func (n *Normalizer) resolve(word string) lexicon.Hit {
	if n.lex == nil {
		return lexicon.Hit{}
	}
	hit := n.lex.Lookup(word)
	if hit.Known() || !n.steps.Undisguise {
		return hit
	}
	if plain := respell(word); plain != word && !n.lex.Exact(word).Known() {
		if hit = n.lex.Exact(plain); hit.Term != nil || hit.Allowed {
			return hit
		}
	}
	return n.lex.Nearest(word)
}

// respell undoes z for s and a doubled last letter, in all but short words.
func respell(word string) string {
	const shortest = 5
	last := len(word) - 1
	if len(word) < shortest || word[last] > 'z' {
		return word
	}
	if word[last] == word[last-1] && word[last] != 'z' {
		word = word[:last]
	}
	return strings.ReplaceAll(word, "z", "s")
}

// resolveElongated cuts each long run to two letters or one, and takes the longest
// known word, or the term's own spelling. An unknown word gets single letters,
// as doubles are the rarer.
func (n *Normalizer) resolveElongated(word string) lexicon.Hit {
	const maxRuns = 4 // that are tried both ways
	if hit := n.lex.Exact(word); hit.Known() || n.lex == nil {
		return hit
	}
	shortest, runs := shortenRuns(word, 0)
	if len(shortest) == 1 { // such as www and iii
		return lexicon.Hit{}
	}
	var best lexicon.Hit
	for doubled := 1<<min(runs, maxRuns) - 1; doubled >= 0; doubled-- {
		shorter, _ := shortenRuns(word, doubled)
		if hit := n.lex.Exact(shorter); !best.Known() || best.Term != nil && hit.Spelling == best.Term.Text {
			best = hit
		}
	}
	if best.Known() {
		return best
	}
	if hit := n.resolve(shortest); hit.Known() {
		return hit
	}
	return lexicon.Hit{Spelling: shortest}
}

// shortenRuns cuts the nth run of three or more letters to two if bit n of doubled is
// set, and else to one. It also counts those runs.
func shortenRuns(word string, doubled int) (shorter string, runs int) {
	letters := []rune(word)
	kept := letters[:0]
	for start, end := 0, 0; start < len(letters); start = end {
		for end < len(letters) && letters[end] == letters[start] {
			end++
		}
		keep := end - start
		if keep >= 3 && !unicode.IsDigit(letters[start]) {
			keep = 1 + doubled>>runs&1
			runs++
		}
		kept = append(kept, letters[start:start+keep]...)
	}
	return string(kept), runs
}

// resolveForeign reads accented and look-alike letters as plain ones. That would spoil
// real French or Russian, so it counts only if a strong term comes out.
func (n *Normalizer) resolveForeign(word string) lexicon.Hit {
	const minSeverity = 4
	if n.lex == nil || strings.ContainsFunc(word, isIndic) {
		return lexicon.Hit{}
	}
	hit := n.lex.Lookup(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return latinLookAlike(r)
	}, norm.NFD.String(word)))
	if hit.Term == nil || hit.Term.Severity < minSeverity {
		return lexicon.Hit{}
	}
	return hit
}
