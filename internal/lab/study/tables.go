package study

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tameez/tameez/internal/lab/report"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/workflow"
)

// The tables that a terminal has room for.
const (
	LeaderboardTable = "leaderboard"
	LanguagesTable   = "languages"
)

func (s *session) partName() string { return workflow.PartNames[s.rounds[0].reported()] }

func (s *session) tables(r *Results) []report.Table {
	tables := []report.Table{s.leaderboard(r), s.testsTable(r), s.figuresTable(r), s.languagesTable(r), s.repeatsTable(r), s.settingsTable(r)}
	return slices.DeleteFunc(tables, func(t report.Table) bool { return len(t.Rows) == 0 })
}

func (s *session) leaderboard(r *Results) report.Table {
	t := report.Table{Name: LeaderboardTable, Title: "Leaderboard, by " + metric.Title(s.Metric),
		Caption: "The order is that on val, where the best was chosen. A tie is a difference from the best that these rows cannot tell from chance.",
		Header:  []string{"model", "val", r.Part, "95% interval", "against the best", "training", "rows a second", "size"}}
	for _, m := range r.Models {
		val, rank := metric.Undefined, string(m.Rank)
		if m.Val != nil {
			val = m.Val.Of(s.Metric)
		}
		if m.Barred != "" {
			rank += "; " + m.Barred
		} else if m.OutOfTime {
			rank += "; cut short"
		}
		t.Rows = append(t.Rows, []string{m.Name, val.String(), m.Of(s.Metric).String(), m.Intervals[s.Metric].String(), rank,
			brief(m.TrainingSeconds), roughly(m.RowsPerSecond), megabytes(m.Bytes)})
	}
	for i := 0; r.Part == "val" && i < len(t.Rows); i++ {
		t.Rows[i] = slices.Delete(t.Rows[i], 1, 2)
	}
	t.Header = slices.Compact(t.Header)
	return t
}

func (s *session) testsTable(r *Results) report.Table {
	t := report.Table{Name: "paired-tests", Title: fmt.Sprintf("Difference in %s from %s", metric.Title(s.Metric), r.Best),
		Caption: "Both models are measured on the same resamples of the rows. The p-value is raised for the number of models (Holm), and the interval is not.",
		Header:  []string{"model", "difference", "95% interval", "p", "verdict"}}
	signed := func(f metric.Figure) string { return fmt.Sprintf("%+.3f", float64(f)) }
	for _, m := range r.Models[1:] {
		if d := m.Against; d.P.Defined() && d.Value.Defined() {
			t.Rows = append(t.Rows, []string{m.Name, signed(d.Value), signed(d.Interval[0]) + " to " + signed(d.Interval[1]), pValue(d.P), string(m.Rank)})
		}
	}
	return t
}

func pValue(p metric.Figure) string {
	if p < 0.001 {
		return "<0.001"
	}
	return p.String()
}

func (s *session) figuresTable(r *Results) report.Table {
	t := report.Table{Name: "all-figures", Title: "Every figure on " + r.Part, Header: []string{"model"},
		Caption: "Of two classes, precision, recall, specificity, F1 and AUC are those of the positive one; otherwise they are plain means over the labels."}
	for _, name := range metric.Names {
		t.Header = append(t.Header, metric.Title(name))
	}
	for _, m := range r.Models {
		row := []string{m.Name}
		for _, figure := range m.Figures() {
			row = append(row, figure.String())
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// languagesTable follows a study's stages in the order of their training.
func (s *session) languagesTable(r *Results) report.Table {
	t := report.Table{Name: LanguagesTable, Title: "Each model on each language", Header: []string{"model"},
		Caption: fmt.Sprintf("Each cell has %s on that language's %s rows, and then AUC, which no threshold affects.", metric.Title(s.Metric), r.Part)}
	models := slices.Clone(r.Models)
	if len(s.Stages) > 0 {
		slices.SortStableFunc(models, func(a, b Standing) int { return strings.Compare(a.Name+".", b.Name+".") })
	}
	for _, m := range models[:len(models)*min(len(s.shownLanguages), 1)] {
		row := []string{m.Name}
		for _, language := range s.shownLanguages {
			row = append(row, fmt.Sprintf("%v / %v", m.ByLanguage[language].Of(s.Metric), m.ByLanguage[language].AUC))
		}
		t.Rows = append(t.Rows, row)
	}
	t.Header = append(t.Header, s.shownLanguages...)
	return t
}

func (s *session) repeatsTable(r *Results) report.Table {
	t := report.Table{Name: "repeats", Title: fmt.Sprintf("Each repeat's %s on %s", metric.Title(s.Metric), r.Part), Header: []string{"model", "mean", "standard deviation"}}
	for _, in := range s.rounds {
		t.Header = append(t.Header, in.name)
	}
	for i := 0; len(s.rounds) > 1 && i < len(r.Models); i++ {
		mean, deviation := metric.Spread(r.Models[i].Repeats)
		row := []string{r.Models[i].Name, mean.String(), deviation.String()}
		for _, figure := range r.Models[i].Repeats {
			row = append(row, figure.String())
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (s *session) settingsTable(r *Results) report.Table {
	t := report.Table{Name: "settings", Title: "What tells the models apart", Header: []string{"model", "settings, or members with their weights"},
		Caption: "To train one again, give each of its settings to \"tameez train\" with --set."}
	for _, m := range r.Models {
		if len(m.Settings) > 0 {
			t.Rows = append(t.Rows, []string{m.Name, strings.Join(m.Settings, "; ")})
		}
	}
	return t
}

// notKnown stands for a cost that is zero.
const notKnown = "-"

func brief(seconds float64) string {
	switch {
	case seconds == 0:
		return notKnown
	case seconds < 10:
		return fmt.Sprintf("%.1f s", max(seconds, 0.1))
	case seconds < 100:
		return fmt.Sprintf("%.0f s", seconds)
	case seconds < 2*time.Hour.Seconds():
		return fmt.Sprintf("%.1f min", seconds/60)
	}
	return fmt.Sprintf("%.1f h", seconds/3600)
}

// roughly keeps two digits, as a timing is worth no more.
func roughly(n float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'g', 2, 64), 64)
	if n < 10 {
		return cmp.Or(strings.TrimPrefix(strconv.FormatFloat(rounded, 'f', -1, 64), "0"), notKnown)
	}
	return dataset.Thousands(int(math.Round(rounded)))
}

func megabytes(bytes int64) string {
	switch size := float64(bytes) / 1e6; {
	case bytes == 0:
		return notKnown
	case size < 10:
		return fmt.Sprintf("%.1f MB", size)
	default:
		return dataset.Thousands(int(math.Round(size))) + " MB"
	}
}
