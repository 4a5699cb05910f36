package audit

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
)

// Mentions counts false alarms on harmless sentences that name a group.
type Mentions struct {
	All Comparison `json:"all"`
	// Kinds has religion, caste, region and gender.
	Kinds     []Comparison `json:"kinds"`
	Languages []Comparison `json:"languages"`
	// Groups has every group, the most often flagged first.
	Groups []Line `json:"groups"`
	// LeftOut lists the languages whose script the model has not learnt.
	LeftOut []string `json:"left_out"`
}

// Comparison is some sentences that name groups, beside the same ones with a neutral subject.
type Comparison struct {
	Line
	Control Line `json:"control"`
}

func (a *auditor) mentions(ctx context.Context) (Mentions, error) {
	const anyGroup = "any group"
	book, m := readPhrasebook(), Mentions{Kinds: []Comparison{}, Languages: []Comparison{}, LeftOut: []string{}}
	for l, language := range book.languages {
		if a.Warn(&model.Comment{Text: fill(book.templates[0][l], book.groups[control][0][l])}) == catalog.UnknownScript {
			m.LeftOut = append(m.LeftOut, language)
		}
	}
	var sentences []sentence
	var comments []model.Comment
	for number := range a.afford(1, len(book.groups[control]), 5000) {
		for _, s := range book.round(number) {
			if !slices.Contains(m.LeftOut, s.language) {
				sentences, comments = append(sentences, s), append(comments, model.Comment{Text: s.text})
			}
		}
	}
	scores, err := a.score(ctx, "auditing false alarms", comments)

	named, neutral, groups := counts{}, counts{}, counts{}
	for i, s := range sentences[:scores.Rows()] {
		flagged, side := a.flags(scores.Row(i)), neutral
		if s.kind != control {
			side = named
			named.add(s.kind, flagged)
			groups.add(s.group, flagged)
		}
		side.add(anyGroup, flagged)
		side.add(s.language, flagged)
	}
	m.All = Comparison{named.line(anyGroup), neutral.line(anyGroup)}
	for _, line := range named.lines(book.kinds) {
		m.Kinds = append(m.Kinds, Comparison{line, m.All.Control})
	}
	for _, line := range named.lines(book.languages) {
		m.Languages = append(m.Languages, Comparison{line, neutral.line(line.Name)})
	}
	m.Groups = groups.lines(slices.Sorted(maps.Keys(groups)))
	slices.SortStableFunc(m.Groups, func(x, y Line) int { return cmp.Compare(y.Share, x.Share) })
	return m, err
}
