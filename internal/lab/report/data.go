package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/lab/inspect"
	"github.com/tameez/tameez/internal/lab/plot"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/text/langid"
)

func (b *builder) data(context.Context) error {
	d := b.Data
	if d == nil {
		return nil
	}
	b.section("data", "The data")
	findings := block{Title: "Findings", Caption: choose(len(d.Findings) == 0, "The checks for duplicates, leaks, stray labels, garbled text and imbalance found nothing.", "")}
	for _, f := range d.Findings {
		findings.List = append(findings.List, f.String()+".")
	}
	b.add(findings)
	b.sourceTable(d)
	b.sharesPlot("label-shares", "Labels", choose(d.Kind == model.SeveralLabels, "A row may have several labels, or none.",
		"The more one label prevails, the less accuracy says."), d.Labels, d.Rows-d.SetAside)
	b.sharesPlot("stated-languages", "Languages, as stated", "What the language column says.", d.Languages.Stated, d.Rows)
	identified := map[string]int{}
	for tag, rows := range d.Languages.Identified {
		identified[langid.Tag(tag).Name()] = rows
	}
	b.sharesPlot("identified-languages", "Languages, as identified", fmt.Sprintf("What each text reads as. %s of the rows mix languages.",
		share(d.Languages.Mixed, d.Rows).Percent()), identified, d.Rows)
	b.noisePlot(d)
	b.lengths(d)
	b.correlations(d)
	b.frequentWords(d)
	b.suspects(d)
	return nil
}

func (b *builder) sourceTable(d *inspect.Report) {
	t := Table{Name: "files", Title: "Files", Caption: "Files that are to be compared should be alike in labels and lengths.", Header: []string{"file", "rows", "median words"}}
	labels := first(dataset.Commonest(d.Labels), 6)
	t.Header = append(t.Header, labels...)
	for _, s := range d.Sources {
		row := []string{s.File, dataset.Thousands(s.Rows), dataset.Thousands(s.Lengths.Words.P50)}
		for _, label := range labels {
			row = append(row, share(s.Labels[label], s.Rows).Percent())
		}
		t.Rows = append(t.Rows, row)
	}
	if len(t.Rows) > 0 {
		b.table(t)
	}
}

func shareBar(part, whole int) plot.Bar {
	return plot.Bar{Value: float64(share(part, whole)), Text: fmt.Sprintf("%s (%s)", dataset.Thousands(part), share(part, whole).Percent())}
}

func (b *builder) sharesPlot(name, title, caption string, counts map[string]int, whole int) {
	const most = 12
	p := plot.Bars{X: plot.Axis{Label: "Share of rows", Percent: true}, Rows: first(dataset.Commonest(counts), most), Series: make([]plot.Series, 1)}
	for _, value := range p.Rows {
		p.Series[0].Bars = append(p.Series[0].Bars, shareBar(counts[value], whole))
	}
	if len(counts) > 0 {
		b.plot(name, title, caption+only(most, len(counts), "commonest"), p)
	}
}

func (b *builder) noisePlot(d *inspect.Report) {
	names := strings.NewReplacer("urls", "URLs", "html_", "HTML ")
	p := plot.Bars{X: plot.Axis{Label: "Share of rows", Percent: true}, Series: []plot.Series{{Name: "as written"}, {Name: "after cleaning"}}}
	for _, n := range d.Noise {
		if n.Before > 0 {
			p.Rows = append(p.Rows, names.Replace(n.Kind))
			p.Series[0].Bars, p.Series[1].Bars = append(p.Series[0].Bars, shareBar(n.Before, d.Rows)), append(p.Series[1].Bars, shareBar(n.After, d.Rows))
		}
	}
	if len(p.Rows) > 0 {
		b.plot("noise", "Noise before and after cleaning", "The rows that hold each kind of noise. The default text steps keep what carries meaning, such as emoji.", p)
	}
}

func (b *builder) lengths(d *inspect.Report) {
	b.section("lengths", "Lengths")
	t := Table{Name: "lengths", Title: "Percentiles of length", Caption: "Characters are counted as the text came, and words after cleaning.",
		Header: []string{"length in", "mean", "least", "25%", "50%", "75%", "95%", "99%", "most"}}
	show := func(unit string, s inspect.Spread, h inspect.Histogram) {
		row := []string{unit, fmt.Sprintf("%.1f", s.Mean)}
		for _, length := range []int{s.Min, s.P25, s.P50, s.P75, s.P95, s.P99, s.Max} {
			row = append(row, dataset.Thousands(length))
		}
		if t.Rows = append(t.Rows, row); len(h.Counts) == 0 {
			return
		}
		p := plot.Histogram{X: plot.Axis{Label: capital(unit) + " in a comment", Whole: true}, Y: plot.Axis{Label: "Rows", Whole: true}, Width: float64(h.Width), Counts: h.Counts}
		for i, length := range []int{s.P25, s.P50, s.P75, s.P95, s.P99} {
			p.Rules = append(p.Rules, plot.Rule{Name: t.Header[3+i], At: float64(length) + 0.5})
		}
		b.plot("length-"+unit, "Length in "+unit, "A dotted line marks the length that a share of the rows stay within."+
			choose(h.Longer > 0, fmt.Sprintf(" The plot leaves out the longest %s.", dataset.Count(h.Longer, "row")), ""), p)
	}
	show("words", d.Lengths.Words, d.WordHistogram)
	show("characters", d.Lengths.Characters, d.CharacterHistogram)
	b.table(t)
}

func (b *builder) correlations(d *inspect.Report) {
	b.section("correlations", "Correlations")
	name := func(variable string) string {
		kind, name, _ := strings.Cut(variable, ":")
		return map[string]string{"label": "label: ", "length": "length in "}[kind] + name
	}
	t := Table{Name: "correlations", Title: "The correlations as a table", Caption: "Pearson's r, over the rows that have both values.", Header: []string{"variable", "with", "r", "rows"}}
	r := map[[2]string]float64{}
	for _, c := range d.Correlations {
		r[[2]string{c.A, c.B}], r[[2]string{c.B, c.A}], r[[2]string{c.A, c.A}], r[[2]string{c.B, c.B}] = c.R, c.R, 1, 1
		t.Rows = append(t.Rows, []string{name(c.A), name(c.B), fmt.Sprintf("%.3f", c.R), dataset.Thousands(c.Rows)})
	}
	varying := slices.DeleteFunc(slices.Clone(d.Variables), func(v string) bool { return r[[2]string{v, v}] == 0 })
	p := plot.Heat{Shade: plot.Axis{Label: "Pearson's r", From: -1, To: 1}}
	for _, down := range varying {
		cells := slices.Repeat([]plot.Cell{{Shade: model.Unknown}}, len(varying))
		for i, across := range varying {
			if value, known := r[[2]string{down, across}]; known {
				cells[i] = plot.Cell{Shade: value, Text: strings.Replace(fmt.Sprintf("%.2f", value), "-0.00", "0.00", 1)}
			}
		}
		p.Rows, p.Cells = append(p.Rows, name(down)), append(p.Cells, cells)
	}
	if p.Columns = p.Rows; len(varying) > 0 {
		b.plot("correlations", "Labels, lengths and numeric columns", "Blue pairs rise together, and orange ones move apart. "+
			"A column that follows a label closely may give the answer away.", p)
		b.foldedTable(t)
	}
}
