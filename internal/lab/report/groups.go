package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/lab/inspect"
	"github.com/tameez/tameez/internal/lab/plot"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/workflow"
)

// fewestInGroup is how many rows a group needs for a bar and an interval. Smaller languages are pooled.
const fewestInGroup = 10

const stated = "Languages are those that the data states."

// group is some of the rows, with the best entry's figures on them.
type group struct {
	name string
	at   []int
	workflow.Figures
}

func (b *builder) groups(ctx context.Context) error {
	if len(b.drawn) == 0 {
		return nil
	}
	b.section("languages", "Languages")
	languages, source, err := b.languages(ctx)
	if err != nil {
		return err
	}
	best := b.Entries[0]
	for i := range languages {
		b.progress("measuring languages", i, len(languages))
		g := &languages[i]
		sheet := b.sheet(best.Decision, best.Scores.Select(g.at), b.Rows.Targets.Select(g.at))
		g.Measured = catalog.Measured{Rows: len(g.at), Summary: sheet.Summary()}
		if g.Intervals, _, err = sheet.Bootstrap(ctx, b.Threads); err != nil {
			return err
		}
	}
	b.groupFigures("per-language", "language", source, languages)
	if b.Evaluation != nil && len(b.Evaluation.By) > 0 && (source != stated || slices.ContainsFunc(b.Rows.Rows, otherThanLanguage)) {
		b.section("groups", "By "+clip(b.By, 30))
		sizes, values := map[string]int{}, []group{}
		for value, figures := range b.Evaluation.By {
			sizes[value] = figures.Rows
		}
		for _, value := range dataset.Commonest(sizes) {
			values = append(values, group{name: cmp.Or(clip(value, 80), "(blank)"), Figures: b.Evaluation.By[value]})
		}
		b.groupFigures("per-group", clip(b.By, 30), "", values)
	}
	return nil
}

func otherThanLanguage(r *dataset.Row) bool { return r.By != r.Language }

// languages divides the rows by their stated language or, if that tells none apart, by the one that they read as.
func (b *builder) languages(ctx context.Context) (groups []group, source string, err error) {
	const most, mostIdentified = 10, 100_000
	members := map[string][]int{}
	for r, name := range inspect.StatedLanguages(b.Rows.Comments) {
		members[name] = append(members[name], r)
	}
	if source = stated; len(members) == 0 {
		rows := sample(b.Rows.Len(), mostIdentified)
		source = "Languages are identified from the text, which is least sure for short comments." +
			choose(len(rows) < b.Rows.Len(), " These figures are from a random "+dataset.Count(len(rows), "row")+".", "")
		b.progress("identifying languages", 0, 1)
		tags, err := inspect.Identify(ctx, model.Pick(b.Rows.Comments, rows), b.Threads)
		if err != nil {
			return nil, "", err
		}
		for i, tag := range tags {
			members[tag.Name()] = append(members[tag.Name()], rows[i])
		}
	}
	sizes := map[string]int{}
	for name, at := range members {
		sizes[name] = len(at)
	}
	for i, name := range dataset.Commonest(sizes) {
		if i == len(groups) && i < most && (i == 0 || len(groups[i-1].at) >= fewestInGroup) {
			groups = append(groups, group{name: clip(name, 80), at: members[name]})
			continue
		}
		rest := &groups[len(groups)-1]
		rest.name, rest.at = fmt.Sprintf("(%d others)", i-len(groups)+2), append(rest.at, members[name]...)
	}
	return groups, source, nil
}

// groupFigures shows groups, which come largest first.
func (b *builder) groupFigures(name, noun, source string, groups []group) {
	const mostPlotted = 16
	best := b.Entries[0]
	plotted := slices.DeleteFunc(slices.Clone(first(groups, mostPlotted)), func(g group) bool { return g.Rows < fewestInGroup })
	for _, figure := range []struct{ name, reading string }{
		{"macro_f1", "Macro F1 counts each label alike, however rare."},
		{"accuracy", "Accuracy is high wherever one label prevails, so read it beside macro F1."},
	} {
		p := plot.Bars{X: unit(capital(metric.Title(figure.name))), Series: make([]plot.Series, 1)}
		for _, g := range plotted {
			p.Rows, p.Series[0].Bars = append(p.Rows, g.name), append(p.Series[0].Bars, bar(g.Of(figure.name), g.Intervals[figure.name]))
		}
		if len(plotted) > 1 {
			b.plot(name+"-"+metric.Title(figure.name), b.of(p.X.Label+" by "+noun, best),
				figure.reading+" A whisker is a 95% interval."+only(len(plotted), len(groups), "largest"), p)
		}
	}
	t := Table{Name: name, Title: b.of("Figures by "+noun, best), Caption: strings.TrimSpace(source + " Figures on a few rows say little."), Header: []string{noun, "rows"}}
	for _, figure := range sevenMetrics {
		t.Header = append(t.Header, metric.Title(figure))
	}
	t.Header = append(t.Header, "macro F1", "95% interval")
	for _, g := range groups {
		row := []string{g.name, dataset.Thousands(g.Rows)}
		for _, figure := range sevenMetrics {
			row = append(row, g.Of(figure).String())
		}
		t.Rows = append(t.Rows, append(row, g.MacroF1.String(), choose(g.Rows < fewestInGroup, "-", g.Intervals["macro_f1"].String())))
	}
	b.addTable(t, len(groups) > 2*mostPlotted)
}
