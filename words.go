package tameez

import "github.com/tameez/tameez/internal/text/lexicon"

// Term is an abusive word or phrase, standing for its spellings and inflections.
type Term struct {
	Text string
	// Language is en, hi, ta or ml for a built-in term.
	Language string
	// Category is obscene, sexual, insult, threat, sexist or identity for a built-in term.
	Category string
	// Severity runs from 1 to 10. Up to 3 is mild, or often harmless.
	Severity int
	Gloss    string
}

func lexiconTerms(terms []Term) []lexicon.Term {
	converted := make([]lexicon.Term, len(terms))
	for i, term := range terms {
		converted[i] = lexicon.Term(term)
	}
	return converted
}

// Match is a term found in a text, at text[Start:End].
type Match struct {
	Term       Term
	Start, End int
}

// Matches finds the terms of the model's lexicon in a text, through spellings and disguises.
func (m *Model) Matches(text string) []Match {
	var matches []Match
	for _, match := range m.inner.Text().Matches(text) {
		matches = append(matches, Match{Term(*match.Term), match.Start, match.End})
	}
	return matches
}

// Mask replaces each match with asterisks.
func (m *Model) Mask(text string) string { return m.inner.Text().Mask(text) }
