package explain

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
)

// Ranked is a word with its usual weight.
type Ranked struct {
	// Word is in lower case.
	Word string
	// Weight is the word's mean weight in a comment, drawn toward zero as if two more comments gave it none.
	Weight float64
	// Count is how many of the comments that were read have the word.
	Count int
}

// StrongestLabel is the label that Strongest ranks words for: that of the options,
// or else the model's first that is not the harmless one.
func StrongestLabel(m *catalog.Model, o Options) string {
	return cmp.Or(o.Label, m.Labels[slices.IndexFunc(m.Labels, func(label string) bool { return label != m.Harmless })])
}

// Strongest gives the n words of some comments that push most toward a label, and the n that push
// most away, from the highest weight to the lowest. It reads a random part of too many comments.
func Strongest(ctx context.Context, m *catalog.Model, comments []model.Comment, o Options, n int) ([]Ranked, error) {
	const batch, doubt = 1024, 2
	o.Label = StrongestLabel(m, o)
	x, err := newExplainer(m, o)
	if err = cmp.Or(err, m.CheckMeta(comments...)); err != nil {
		return nil, err
	}
	x.hasty = true
	var ranked []Ranked
	var lastIn []int // the last comment that had each word
	places, read := map[string]int{}, 0
	for some := range slices.Chunk(Affordable(m, comments, o), batch) {
		explained, err := x.all(ctx, some)
		if err != nil {
			return nil, err
		}
		for _, e := range explained {
			read++
			for _, word := range e.Words {
				text := strings.ToLower(word.Text)
				at, met := places[text]
				if !met {
					at, places[text] = len(ranked), len(ranked)
					ranked, lastIn = append(ranked, Ranked{Word: text}), append(lastIn, 0)
				}
				if lastIn[at] != read {
					ranked[at].Count++
				} else if x.Method == LIME { // each repeat shows the weight of all
					continue
				}
				ranked[at].Weight, lastIn[at] = ranked[at].Weight+word.Weight, read
			}
		}
	}
	for i := range ranked {
		ranked[i].Weight /= float64(ranked[i].Count + doubt)
	}
	return extremes(ranked, max(n, 0)), nil
}

// Affordable gives the comments that Strongest reads: it draws them until explaining them would score too many bytes.
func Affordable(m *catalog.Model, comments []model.Comment, o Options) (drawn []model.Comment) {
	left := 1 << 20
	if m.Cost() == model.Negligible {
		left = 256 << 20
	}
	for _, i := range rand.New(rand.NewPCG(o.Seed, 1)).Perm(len(comments)) {
		c := comments[i]
		drawn = append(drawn, c)
		variants := max(o.Samples, 32, min(len(c.Text)/3, 2*mostWords)) // SHAP takes two for each word
		if traces(m, o) {
			variants = 8
		}
		if left -= len(c.Text) + len(c.Context) + variants*(min(len(c.Text)/2+len(c.Context), mostBytes)+8); left < 0 {
			break
		}
	}
	return drawn
}

func extremes(ranked []Ranked, n int) []Ranked {
	slices.SortFunc(ranked, func(a, b Ranked) int { return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Word, b.Word)) })
	toward, away := 0, len(ranked)
	for toward < min(n, len(ranked)) && ranked[toward].Weight > 0 {
		toward++
	}
	for away > max(len(ranked)-n, 0) && ranked[away-1].Weight < 0 {
		away--
	}
	return slices.Concat(ranked[:toward], ranked[away:])
}
