package report

import (
	"fmt"

	"github.com/tameez/tameez/internal/lab/inspect"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/workflow"
)

// OfEvaluation is the page of one model. Part names the rows that it was measured on, and may be empty.
func OfEvaluation(title, name, part string, e workflow.Evaluation) Page {
	m, r := e.Model, &e.Report
	p := Page{Title: title, Warnings: r.Warnings, Task: m.Task, Rows: e.Set, Part: part, Evaluation: r,
		Entries: []Entry{{Name: name, Decision: m.Decision, Scores: e.Scores, Intervals: r.Intervals, History: m.History, Model: m}}}
	if part == "val" {
		p.Warnings = append([]string{"these figures are from the rows that settings were chosen on, so they flatter the model"}, p.Warnings...)
	}
	p.Verdict = []string{fmt.Sprintf("On %s, the model reaches macro F1 %v (95%% interval %s) and accuracy %v. Always answering %s would reach %v and %v.",
		p.rows(), r.MacroF1, r.Intervals["macro_f1"].String(), r.Accuracy, quoted(r.Baseline.Answer), r.Baseline.MacroF1, r.Baseline.Accuracy)}
	if l := r.Labels[r.Positive]; m.Kind == model.TwoClasses && l.Support > 0 && l.Predicted > 0 && l.Support < r.Rows {
		p.Verdict = append(p.Verdict, fmt.Sprintf("It finds %s of the comments that are %s, and wrongly flags %s of the others. Of its flags, %s are right.",
			l.Recall.Percent(), quoted(r.Positive), (1-l.Specificity).Percent(), l.Precision.Percent()))
	}
	if r.Prevalence != 0 {
		p.Verdict = append(p.Verdict, fmt.Sprintf("Scores and figures are restated for traffic of which %s is positive. "+
			"Counts of rows, and the curves of each of many classes, are as measured.", workflow.Percent(r.Prevalence)))
	}
	if m.Pretrained() {
		p.Method = append(p.Method, "The model is a checkpoint that was trained elsewhere.")
	} else {
		p.Method = append(p.Method, fmt.Sprintf("The model follows the recipe %s, and was trained on %s with seed %d.", quoted(m.Recipe.Name), dataset.Count(m.TrainRows, "row"), m.Seed))
	}
	p.Method = append(p.Method, m.Changes...)
	p.Method = append(p.Method, "An interval holds 95% of the figures that resampling the rows gives. It covers the luck of these rows, and not that of training.",
		"Figures follow scikit-learn's definitions. The calibration error is the mean gap between score and outcome, over 15 bins of equal width.")
	return p
}

// OfData is the page of a data set.
func OfData(title string, d inspect.Report) Page {
	verdict := fmt.Sprintf("The data has %s, with a median length of %s.", dataset.Count(d.Rows, "row"), dataset.Count(d.Lengths.Words.P50, "word"))
	if labels := dataset.Commonest(d.Labels); len(labels) > 0 {
		verdict += fmt.Sprintf(" Of its %s, the commonest is %s, on %s of the labelled rows.", dataset.Count(len(labels), "label"),
			quoted(labels[0]), share(d.Labels[labels[0]], d.Rows-d.SetAside).Percent())
	}
	if d.SetAside > 0 {
		verdict += fmt.Sprintf(" Training would set aside %s for a blank, stray or dropped label.", dataset.Count(d.SetAside, "row"))
	}
	checks := choose(len(d.Findings) == 0, "The checks found no flaw.", fmt.Sprintf("The checks found %s to look into.", dataset.Count(len(d.Findings), "thing")))
	return Page{Title: title, Verdict: []string{verdict, checks}, Task: d.Task, Rows: d.Set, Data: &d}
}
