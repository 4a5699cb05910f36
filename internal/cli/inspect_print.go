package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/tameez/tameez/internal/lab/inspect"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/screen"
)

// What the terminal shows of an inspection; JSON has it all.
const (
	pageWidth                                                  = 100
	labelsShown, languagesShown, wordsShown, correlationsShown = 12, 5, 8, 5
	suspectsShown                                              = 5
)

// inspection lays out a report, with the findings last, where the eye rests.
// Users' text stands last on its line, as terminals differ on the width of Indic letters.
func inspection(r inspect.Report) string {
	title := dataset.Count(r.Rows, "row")
	if len(r.Sources) > 0 {
		title += " in " + dataset.Count(len(r.Sources), "file")
	}
	if r.Columns.Label == "" && len(r.Labels) == 0 {
		title += ", with no labels (if a column holds them, name it with --label-column)"
	} else if r.SetAside > 0 {
		title += fmt.Sprintf(", of which %s set aside for a blank, stray or dropped label", dataset.Thousands(r.SetAside))
	}
	sections := []string{title + "\n"}
	for _, t := range []screen.Table{sourceRows(r), labelShares(r), languageShares(r), lengthRows(r), noiseRows(r), wordRows(r), correlationRows(r)} {
		if len(t) > 1 {
			sections = append(sections, t.String())
		}
	}
	if len(r.Suspects) > 0 {
		sections = append(sections, suspectList(r))
	}
	return strings.Join(append(sections, findingList(r)), "\n")
}

func shareOf(part, whole int) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}

func clip(text string, width int) string {
	return displaywidth.TruncateString(screen.Safe(text), width, "…")
}

// commonShares lists the commonest values of a tally on one line.
func commonShares(counts map[string]int, whole, most int) string {
	var shares []string
	for _, name := range firstOf(dataset.Commonest(counts), most) {
		shares = append(shares, clip(name, 24)+" "+shareOf(counts[name], whole))
	}
	if len(counts) > most {
		shares = append(shares, fmt.Sprintf("%d more", len(counts)-most))
	}
	return strings.Join(shares, ", ")
}

func firstOf[T any](items []T, most int) []T { return items[:min(len(items), most)] }

func sourceRows(r inspect.Report) screen.Table {
	t := screen.Table{{"file", "rows", "median words", "labels"}}
	for _, s := range r.Sources {
		t.Add(s.File, dataset.Thousands(s.Rows), dataset.Thousands(s.Lengths.Words.P50), commonShares(s.Labels, s.Rows, 2))
	}
	return t
}

func labelShares(r inspect.Report) screen.Table {
	const barWidth = 30
	t := screen.Table{{"label", "rows", "share", ""}}
	for _, label := range firstOf(dataset.Commonest(r.Labels), labelsShown) {
		rows, whole := r.Labels[label], r.Rows-r.SetAside
		t.Add(clip(label, 40), dataset.Thousands(rows), shareOf(rows, whole), strings.Repeat("█", (barWidth*rows+whole/2)/whole))
	}
	if more := len(r.Labels) - labelsShown; more > 0 {
		t.Add(fmt.Sprintf("(%d more)", more))
	}
	return t
}

func languageShares(r inspect.Report) screen.Table {
	var t screen.Table
	l := r.Languages
	if len(l.Stated) > 0 {
		t.Add("language column", commonShares(l.Stated, r.Rows, languagesShown))
	}
	t.Add("text reads as", commonShares(l.Identified, r.Rows, languagesShown))
	t.Add("code-mixing", fmt.Sprintf("%s of rows mix languages; the mean code-mixing index is %.2f", shareOf(l.Mixed, r.Rows), l.Mixing))
	return t
}

func lengthRows(r inspect.Report) screen.Table {
	t := screen.Table{{"length", "mean", "min", "25%", "50%", "75%", "95%", "99%", "max"}}
	add := func(unit string, s inspect.Spread) {
		row := []string{unit, fmt.Sprintf("%.1f", s.Mean)}
		for _, length := range []int{s.Min, s.P25, s.P50, s.P75, s.P95, s.P99, s.Max} {
			row = append(row, dataset.Thousands(length))
		}
		t.Add(row...)
	}
	add("characters", r.Lengths.Characters)
	add("words", r.Lengths.Words)
	return t
}

func noiseRows(r inspect.Report) screen.Table {
	names := strings.NewReplacer("urls", "URLs", "html_", "HTML ")
	t := screen.Table{{"noise", "rows", "share", "after cleaning"}}
	for _, n := range r.Noise {
		if n.Before > 0 {
			t.Add(names.Replace(n.Kind), dataset.Thousands(n.Before), shareOf(n.Before, r.Rows), dataset.Thousands(n.After))
		}
	}
	return t
}

func wordRows(r inspect.Report) screen.Table {
	t := screen.Table{{"words of", "", ""}}
	for _, w := range firstOf(r.Words, labelsShown) {
		name := clip(cmp.Or(w.Label, "all rows"), 40)
		add := func(kind string, words []inspect.Word) {
			var texts []string
			for _, word := range firstOf(words, wordsShown) {
				texts = append(texts, word.Text)
			}
			if texts != nil {
				t.Add(name, kind, clip(strings.Join(texts, " "), pageWidth*3/5))
				name = ""
			}
		}
		add("frequent", w.Frequent)
		add("telling", w.Telling)
	}
	return t
}

// correlationRows leaves out what goes without saying: that classes exclude each other, and that words are made of characters.
func correlationRows(r inspect.Report) screen.Table {
	names := strings.NewReplacer("label:", "label ", "length:", "length in ", "column:", "column ")
	both := func(c inspect.Correlation, kind string) bool {
		return strings.HasPrefix(c.A, kind) && strings.HasPrefix(c.B, kind)
	}
	telling := slices.DeleteFunc(slices.Clone(r.Correlations), func(c inspect.Correlation) bool {
		return both(c, "length:") || both(c, "label:") && r.Kind != model.SeveralLabels
	})
	t := screen.Table{{"strongest correlations", "with", "r"}}
	for _, c := range firstOf(telling, correlationsShown) {
		t.Add(clip(names.Replace(c.A), 46), clip(names.Replace(c.B), 46), fmt.Sprintf("%.2f", c.R))
	}
	return t
}

func suspectList(r inspect.Report) string {
	var list strings.Builder
	list.WriteString("Likeliest mislabelled rows, by cross-validation: read them, and correct those that are wrong\n")
	for _, s := range firstOf(r.Suspects, suspectsShown) {
		place := fmt.Sprint("row ", s.Row)
		if len(r.Sources) > 0 {
			place = s.File + ", " + place
		}
		fmt.Fprintf(&list, "  %s is labelled %s, but scores %.3f for %s\n    %s\n",
			screen.Safe(place), screen.Safe(s.Label), s.Score, screen.Safe(s.ModelLabel), clip(s.Text, pageWidth-4))
	}
	if more := len(r.Suspects) - suspectsShown; more > 0 {
		fmt.Fprintf(&list, "  (--format json lists %d more)\n", more)
	}
	return list.String()
}

func findingList(r inspect.Report) string {
	if len(r.Findings) == 0 {
		return "No warnings.\n"
	}
	var list strings.Builder
	list.WriteString(dataset.Count(len(r.Findings), "warning") + "\n")
	for i, f := range r.Findings {
		if list.WriteString(wrap("  ! ", f.Problem)); i+1 == len(r.Findings) || r.Findings[i+1].Remedy != f.Remedy {
			list.WriteString(wrap("    → ", f.Remedy))
		}
	}
	return list.String()
}

// wrap breaks text into lines that hang under a lead. A flag stays with its value, to be pasted.
func wrap(lead, text string) (lines string) {
	line, piece := lead, ""
	for word := range strings.FieldsSeq(screen.Safe(text)) {
		if piece += word + " "; strings.HasPrefix(word, "--") {
			continue
		}
		if line != lead && screen.Width(line+piece) > pageWidth {
			lines, line = lines+strings.TrimRight(line, " ")+"\n", strings.Repeat(" ", screen.Width(lead))
		}
		line, piece = line+piece, ""
	}
	return lines + strings.TrimRight(line+piece, " ") + "\n"
}
