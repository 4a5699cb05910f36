package audit

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/disguise"
	"github.com/tameez/tameez/internal/text/normalize"
)

// wordsToHide finds in each row the words that its writer would disguise: those that the labels
// or the lexicon give away or, failing that, the one that the model scores highest alone.
func (a *auditor) wordsToHide(ctx context.Context, rows []int) ([][]disguise.Span, error) {
	const mostTried = 50
	type candidate struct {
		at   int
		word disguise.Span
	}
	var candidates []candidate
	var alone []model.Comment
	tally, lexicon, chosen := a.tally(), normalize.New(normalize.DefaultSteps(), a.Lexicon()), make([][]disguise.Span, len(rows))
	for at, row := range rows {
		c := a.rows.Comments[row]
		words := slices.DeleteFunc(disguise.Spans(c.Text), func(word disguise.Span) bool {
			return utf8.RuneCountInString(word.Of(c.Text)) < disguise.Shortest
		})
		listed := lexicon.Matches(c.Text)
		for _, word := range words {
			if tally.Tells(strings.ToLower(word.Of(c.Text))) ||
				slices.ContainsFunc(listed, func(m normalize.Match) bool { return m.Start < word.End && word.Start < m.End }) {
				chosen[at] = append(chosen[at], word)
			}
		}
		for i := 0; chosen[at] == nil && i < min(len(words), mostTried); i++ {
			candidates, alone = append(candidates, candidate{at, words[i]}), append(alone, model.Comment{Text: words[i].Of(c.Text), Meta: c.Meta})
		}
	}
	scores, err := a.score(ctx, "auditing words", alone)
	highest := make([]float64, len(rows))
	for i, c := range candidates[:scores.Rows()] {
		harm := 0.0
		for _, label := range a.harms {
			harm += scores.At(i, label)
		}
		if harm > highest[c.at] {
			chosen[c.at], highest[c.at] = []disguise.Span{c.word}, harm
		}
	}
	return chosen, err
}

// tally counts words by label in rows from all through the file. It is empty if so few rows are
// harmless that every common word would seem a sign of harm.
func (a *auditor) tally() disguise.Tally {
	const mostRows, mostHarmful = 20_000, 0.7
	tally, rows, harmful := disguise.Tally{}, 0.0, 0.0
	for row := 0; row < a.rows.Len(); row += a.rows.Len()/mostRows + 1 {
		text, isHarmful := a.rows.Comments[row].Text, a.harmful(row)
		if len(text) > longest {
			continue
		}
		if rows++; isHarmful {
			harmful++
		}
		for _, word := range disguise.Spans(text) {
			tally.Count(strings.ToLower(word.Of(text)), isHarmful)
		}
	}
	if harmful > mostHarmful*rows {
		return nil
	}
	return tally
}
