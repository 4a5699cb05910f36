package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"unicode/utf8"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/explain"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

// deletion scores the flagged comments of five words or more without a fifth of their words: the heaviest, or random ones.
func deletion(ctx context.Context, m *catalog.Model, comments []model.Comment, explained []explain.Explanation) (figures, error) {
	sums, rows, random := figures{}, 0.0, rand.New(rand.NewPCG(1, 1))
	for i, e := range explained {
		if !e.Holds || len(e.Words) < 5 {
			continue
		}
		shuffled := random.Perm(len(e.Words))
		ranked := slices.SortedStableFunc(slices.Values(shuffled), func(a, b int) int { return cmp.Compare(e.Words[b].Weight, e.Words[a].Weight) })
		for name, order := range map[string][]int{"heaviest": ranked, "random": shuffled} {
			kept, c := make([]bool, len(order)), comments[i]
			for _, word := range order[len(order)/5:] {
				kept[word] = true
			}
			c.Text = e.Without(c.Text, kept)
			scores, err := m.Score(ctx, []model.Comment{c}, 1)
			if err != nil {
				return nil, err
			}
			sums[name] += e.Score - m.Task.Score(scores.Data, slices.Index(m.ScoreNames(), e.Label))
		}
		miss := e.Score - e.Base
		for _, word := range e.Words {
			miss -= word.Weight
		}
		sums["score"], sums["miss"], rows = sums["score"]+e.Score, sums["miss"]+math.Abs(miss), rows+1
	}
	for name := range sums {
		sums[name] /= rows
	}
	sums["rows"] = rows
	return sums, nil
}

// spans is the F1 of each comment's highlighted characters against the toxic ones. It is 1 if there are none of either.
func spans(rows []dataset.Row, explained []explain.Explanation) (figures, error) {
	sum := 0.0
	for i, row := range rows {
		var toxic []int
		if err := json.Unmarshal([]byte(row.By), &toxic); err != nil {
			return nil, fmt.Errorf("row %d: %w", row.Number, err)
		}
		shown, both := 0, 0
		for _, word := range explained[i].Highlights() {
			start := utf8.RuneCountInString(row.Text[:word.Start])
			for at := range utf8.RuneCountInString(word.Text) {
				if shown++; slices.Contains(toxic, start+at) {
					both++
				}
			}
		}
		if shown+len(toxic) == 0 {
			sum++
		} else {
			sum += 2 * float64(both) / float64(shown+len(toxic))
		}
	}
	return figures{"f1": sum / float64(len(rows)), "rows": float64(len(rows))}, nil
}
