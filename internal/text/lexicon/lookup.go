package lexicon

import (
	"iter"
	"slices"
	"sort"
	"strings"
)

// Hit is what a lexicon knows of a word. The zero Hit means nothing is known.
type Hit struct {
	Spelling string // the word itself, or the listed spelling that it disguises
	Term     *Term  // nil for a clean or allowed word
	Allowed  bool   // on the user's allow-list
}

// Known reports whether the word is a term, or known to be none.
func (h Hit) Known() bool { return h.Spelling != "" }

func (l *Lexicon) listed(spelling string) Hit {
	e, ok := l.entries[spelling]
	if !ok {
		return Hit{}
	}
	return Hit{spelling, e.term, e.rank == allowedWord}
}

func (l *Lexicon) isEnglish(word string) bool {
	// The lines are searched as they stand: splitting them all would slow the start.
	after := sort.Search(len(l.english), func(i int) bool {
		first, _, _ := strings.Cut(l.english[i], " ")
		return first > word
	})
	if after > 0 {
		for listed := range strings.SplitSeq(l.english[after-1], " ") {
			if listed >= word {
				return listed == word
			}
		}
	}
	return false
}

// Exact looks a word up as it is spelt, among the terms and the clean, allowed and
// ordinary English words.
func (l *Lexicon) Exact(word string) Hit {
	if l == nil {
		return Hit{}
	}
	hit := l.listed(word)
	if !hit.Known() && l.isEnglish(word) {
		hit.Spelling = word
	}
	return hit
}

// Lookup finds the term that a word is: by its spelling, its stem or its sound.
func (l *Lexicon) Lookup(word string) Hit {
	if l == nil {
		return Hit{}
	}
	if hit := l.listed(word); hit.Known() {
		return hit
	}
	if owner, ok := strings.CutSuffix(word, "'s"); ok {
		hit := l.listed(owner)
		if hit.Known() {
			hit.Spelling = word
			return hit
		}
	}
	term, found := l.stems.find(word)
	if !found {
		term = l.bySound(word)
	}
	switch {
	case term != nil && !l.isEnglish(word):
		return Hit{Spelling: word, Term: term}
	case term != nil || found:
		return Hit{Spelling: word}
	}
	return Hit{}
}

// Phrase finds the longest listed phrase that words start with, and its length in
// words, which is 0 if there is none. A clean or allowed phrase has no Term.
func (l *Lexicon) Phrase(words []string) (hit Hit, length int) {
	if l == nil {
		return Hit{}, 0
	}
	phrase := words[0]
	for n := 2; n <= len(words) && l.openings[phrase]; n++ {
		phrase += " " + words[n-1]
		if e, ok := l.entries[phrase]; ok && !l.overruled(e, words[:n]) {
			hit, length = l.listed(phrase), n
		}
	}
	return hit, length
}

// Phrases yields every listed phrase, abusive or not, with spaces between its words.
func (l *Lexicon) Phrases() iter.Seq[string] {
	return func(yield func(string) bool) {
		if l == nil {
			return
		}
		for spelling := range l.entries {
			if strings.Contains(spelling, " ") && !yield(spelling) {
				return
			}
		}
	}
}

// overruled reports whether the user's lists say otherwise of one of a phrase's words.
func (l *Lexicon) overruled(phrase entry, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		switch l.entries[word].rank {
		case allowedWord:
			return phrase.term != nil
		case userTerm:
			return phrase.rank == cleanWord
		}
		return false
	})
}
