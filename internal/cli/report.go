package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/screen"
	"github.com/tameez/tameez/internal/workflow"
	"github.com/tameez/tameez/internal/workflow/audit"
)

func printJSON[T any](out io.Writer, value T) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printReport prints an evaluation of rows that it calls by the given noun, then its warnings.
func (a *app) printReport(format, noun string, task model.Task, r workflow.Report, inFull bool) error {
	a.stopBar()
	defer a.warn(r.Warnings...)
	if format == "json" {
		return printJSON(a.stdout, r)
	}
	title := "Measured on " + dataset.Count(r.Rows, noun)
	if r.Positive != "" {
		title += fmt.Sprintf("; the positive class is %q", r.Positive)
	}
	if r.Prevalence != 0 {
		title += "; restated for a prevalence of " + workflow.Percent(r.Prevalence)
	}
	tables := []screen.Table{overallTable(r), labelTable(task, r)}
	if inFull {
		tables = append(tables, confusionTable(task, r), thresholdTable(r), groupTable(r))
	}
	if r.Audit != nil {
		tables = append(tables, survivalTable(r.Audit), mentionTable(r.Audit.Mentions))
	}
	parts := []string{screen.Safe(title) + "\n"}
	for _, t := range tables {
		if len(t) > 1 {
			parts = append(parts, t.String())
		}
	}
	if r.Audit != nil && len(r.Audit.Notes) > 0 {
		parts = append(parts, strings.Join(r.Audit.Notes, "\n")+"\n")
	}
	_, err := fmt.Fprint(a.stdout, strings.Join(parts, "\n"))
	return err
}

func overallTable(r workflow.Report) screen.Table {
	t := screen.Table{{"", "model", "95% interval", fmt.Sprintf("always %q", r.Baseline.Answer)}}
	if r.Unseen != nil {
		t[0] = append(t[0], fmt.Sprintf("%s not trained on", dataset.Thousands(r.Unseen.Rows)))
	}
	for i, name := range metric.Names {
		row := []string{metric.Title(name), r.Figures.Figures()[i].String(), r.Intervals[name].String(), r.Baseline.Figures()[i].String()}
		if r.Unseen != nil {
			row = append(row, r.Unseen.Figures()[i].String())
		}
		t.Add(row...)
	}
	return t
}

func labelTable(task model.Task, r workflow.Report) screen.Table {
	t := screen.Table{{"label", "rows", "precision", "recall", "F1", "95% interval", "AUC"}}
	for _, name := range task.Labels {
		if l, measured := r.Labels[name]; measured {
			t.Add(name, dataset.Thousands(l.Support), l.Precision.String(), l.Recall.String(), l.F1.String(), l.Intervals["f1"].String(), l.AUC.String())
		}
	}
	return t
}

func confusionTable(task model.Task, r workflow.Report) screen.Table {
	const widestHeader = 60
	keys, header := task.Labels, append([]string{"truth \\ answer"}, task.Labels...)
	numbered := len(strings.Join(keys, "  ")) > widestHeader
	if task.Kind == model.SeveralLabels {
		keys, header, numbered = []string{"tp", "fn", "fp", "tn"}, []string{"label", "caught", "missed", "false alarms", "rightly passed"}, false
	}
	t := screen.Table{header}
	for i, name := range task.Labels {
		row := []string{name}
		if numbered {
			header[1+i] = fmt.Sprintf("(%d)", i+1)
			row[0] = header[1+i] + " " + name
		}
		for _, key := range keys {
			row = append(row, dataset.Thousands(r.Confusion[name][key]))
		}
		t.Add(row...)
	}
	return t
}

func thresholdTable(r workflow.Report) screen.Table {
	t := screen.Table{{"flag", "threshold", "precision", "recall", "false alarms", "flagged", ""}}
	previous := ""
	for _, row := range r.Thresholds {
		label, mark := "", ""
		if row.Label != previous {
			label, previous = row.Label, row.Label
		}
		if row.InUse {
			mark = "in use"
		}
		t.Add(label, threshold(row.Threshold), row.Precision.Percent(), row.Recall.Percent(), row.FalseAlarms.Percent(), row.Flagged.Percent(), mark)
	}
	return t
}

func groupTable(r workflow.Report) screen.Table {
	t := screen.Table{{"by", "rows", "accuracy", "precision", "recall", "macro F1", "95% interval", "AUC"}}
	for _, value := range slices.Sorted(maps.Keys(r.By)) {
		g := r.By[value]
		t.Add(cmp.Or(value, "(blank)"), dataset.Thousands(g.Rows), g.Accuracy.String(), g.Precision.String(), g.Recall.String(),
			g.MacroF1.String(), g.Intervals["macro_f1"].String(), g.AUC.String())
	}
	return t
}

func auditCells(l audit.Line) []string {
	return []string{l.Name, dataset.Thousands(l.Rows), dataset.Thousands(l.Flagged), l.Share.Percent(), between(l.Interval, metric.Figure.Percent)}
}

func survivalTable(r *audit.Report) screen.Table {
	t := screen.Table{{"disguise or change", "rightly flagged", "still flagged", "share", "95% interval"}}
	for _, line := range r.Survival {
		t.Add(auditCells(line)...)
	}
	return t
}

func mentionTable(m audit.Mentions) screen.Table {
	const worst = 3
	t := screen.Table{{"harmless, naming a group", "sentences", "flagged", "share", "95% interval", "neutral subject"}}
	for _, c := range slices.Concat([]audit.Comparison{m.All}, m.Kinds, m.Languages) {
		if c.Rows > 0 {
			t.Add(append(auditCells(c.Line), c.Control.Share.Percent())...)
		}
	}
	for _, group := range m.Groups[:min(worst, len(m.Groups))] {
		if group.Share > m.All.Control.Share {
			group.Name = "worst: " + group.Name
			t.Add(append(auditCells(group), m.All.Control.Share.Percent())...)
		}
	}
	return t
}

func between(i metric.Interval, write func(metric.Figure) string) string {
	if !i[0].Defined() {
		return ""
	}
	return write(i[0]) + " to " + write(i[1])
}

func threshold(t float64) string { return strconv.FormatFloat(t, 'f', exactPlaces, 64) }
