package report

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/lab/atlas"
	"github.com/tameez/tameez/internal/lab/plot"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

// sample draws some of n rows, in order, and the same ones each time.
func sample(n, most int) []int {
	return slices.Sorted(slices.Values(first(rand.New(rand.NewPCG(1, 1)).Perm(n), most)))
}

func (b *builder) atlas(ctx context.Context) error {
	const fewest, longest = 10, 140
	if b.Rows.Len() < fewest {
		return nil
	}
	b.section("map", "Map")
	var e Entry
	if len(b.Entries) > 0 {
		e = b.explained()
	}
	rows := sample(b.Rows.Len(), afford(e, 3000, 1500))
	b.progress("mapping", 0, 1)
	points, basis, err := atlas.Map(ctx, e.Model, model.Pick(b.Rows.Comments, rows), b.Threads)
	if err != nil {
		return fmt.Errorf("drawing the map: %w", err)
	}
	p, spots, sizes := plot.Map{X: "t-SNE 1 (no unit)", Y: "t-SNE 2 (no unit)"}, map[string][]plot.Spot{}, map[string]int{}
	for i, row := range rows {
		name := b.truthOf(row)
		spot := plot.Spot{At: points[i], Heading: clip(name, 80), Text: clip(b.Rows.Comments[row].Text, longest)}
		if len(b.Entries) > 0 {
			if wrong := b.appendMistakes(nil, e, row); wrong != nil {
				spot.Heading, spot.Outlined, p.Outlined = spot.Heading+", but answered "+clip(wrong[0].answer, 60), true, "answered wrongly"
			}
		}
		spots[name], sizes[name] = append(spots[name], spot), sizes[name]+1
	}
	names := dataset.Commonest(sizes)
	if b.Task.Kind == model.TwoClasses { // the positive class is orange, as in explanations
		names = []string{b.Task.Labels[1], b.Task.Labels[0]}
	}
	for i, name := range names {
		if i < plot.Styles {
			p.Groups = append(p.Groups, plot.Group{Name: clip(name, 80), Spots: spots[name]})
			continue
		}
		rest := &p.Groups[plot.Styles-1]
		rest.Name, rest.Spots = "all others", append(rest.Spots, spots[name]...)
	}
	title := choose(len(rows) < b.Rows.Len(), "A random ", "All ") + dataset.Count(len(rows), "comment")
	b.plot("map", b.of(title+", placed by t-SNE", e), "Comments that lie close are alike, judged by "+basis+". The sizes of clusters and the gaps between them mean little. "+
		"Point at a comment or tap it to read it; with a keyboard, use the arrow keys and Enter.", p)
	return nil
}

// truthOf names a row's class, or all its labels.
func (b *builder) truthOf(row int) string {
	if len(b.Task.Labels) == 0 {
		return "unlabelled"
	}
	var labels []string
	for label, name := range b.Task.Labels {
		if b.Task.Holds(b.Rows.Targets.Row(row), label) {
			labels = append(labels, name)
		}
	}
	return choose(labels == nil, model.NoLabel, strings.Join(labels, " + "))
}
