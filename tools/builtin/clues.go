package main

import (
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/text/normalize"
	"github.com/tameez/tameez/internal/text/phonetic"
)

// Grades of the lexicon. Below rude a term is often harmless; from foul it overrules a source's label.
const rude, foul = 4, 5

var attributeOfCategory = map[string]int{
	"insult": insult, "obscene": obscene, "sexual": obscene, "threat": threat, "identity": identityHate, "sexist": sexism,
}

// clues is what the word lists can tell of a text.
type clues struct {
	// severity is that of the worst term, or zero.
	severity int
	// rude is 1 for each attribute that a rude term suggests.
	rude       targets
	namesGroup bool
}

// reader finds clues.
type reader struct {
	text *normalize.Normalizer
	// groupKeys holds the sound keys of one-word names, which cover their other spellings too.
	groupKeys map[string]bool
}

func newReader(names map[string][]string) reader {
	const shortestKey = 3 // shorter ones are shared with everyday words
	r := reader{normalize.New(normalize.DefaultSteps(), lexicon.Builtin()), map[string]bool{}}
	for _, language := range languages {
		for _, name := range names[language] {
			if key := phonetic.Key(name); !strings.Contains(name, " ") && len(key) >= shortestKey {
				r.groupKeys[key] = true
			}
		}
	}
	return r
}

func (r reader) read(text string) (c clues) {
	result := r.text.Normalize(text)
	for _, match := range result.Matches {
		if c.severity = max(c.severity, match.Term.Severity); match.Term.Severity >= rude {
			c.rude[attributeOfCategory[match.Term.Category]] = 1
		}
	}
	c.namesGroup = slices.ContainsFunc(result.Keys, func(key string) bool { return r.groupKeys[key] })
	return c
}

// relabel brings a public row to one meaning of each label, and fills in what its source never asked.
func (c clues) relabel(r row) row {
	t := &r.targets
	assume := func(output int, value float64) {
		if !model.Known(t[output]) {
			t[output] = value
		}
	}
	switch {
	case c.severity >= foul && t[abusive] == 0:
		*t = t.and(model.Unknown, insult, obscene).and(1, abusive)
	case c.severity >= foul:
		t[abusive] = 1
	case c.severity == 0 && (t[identityHate] == 0 || t[sexism] == 0):
		assume(abusive, 0)
	}
	if c.severity == 0 && r.language == "ta" && t[abusive] == 1 {
		r.weight *= doubtedShare
	}
	if r.language == "ml" && t[abusive] == 1 {
		r.weight *= rareShare
	}
	if c.rude[obscene] == 1 || c.severity < foul { // a foul insult may be obscene too
		assume(obscene, c.rude[obscene])
	}
	if t[abusive] == 0 || c.rude[threat] == 0 && t[identityHate] != 1 {
		assume(threat, 0)
	}
	if t[abusive] == 1 && t[sexism] != 1 && c.rude[identityHate] == 0 && !c.namesGroup {
		assume(identityHate, 0)
	}
	return r
}
