package report

import (
	"cmp"
	"context"
	"fmt"
	"html/template"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/explain"
	"github.com/tameez/tameez/internal/model"
)

// explained is the first entry that has a model or, failing that, the first.
func (b *builder) explained() Entry {
	return b.Entries[max(slices.IndexFunc(b.Entries, func(e Entry) bool { return e.Model != nil }), 0)]
}

// afford chooses an amount of work. A costly model's cost is timed, so its size must not steer a page that is to repeat.
func afford(e Entry, quick, costly int) int {
	return choose(e.Model == nil || e.Model.Cost() == model.Negligible, quick, costly)
}

// mistake is a wrong answer on a row.
type mistake struct {
	row           int
	truth, answer string
	// label is the one whose score is explained, and gap how far the scores were from the truth.
	label int
	gap   float64
}

func (b *builder) appendMistakes(dst []mistake, e Entry, row int) []mistake {
	task, scores, targets := b.Task, e.Scores.Row(row), b.Rows.Targets.Row(row)
	if task.Kind != model.SeveralLabels {
		if truth, answer := task.Class(targets), e.Decision.Label(task, scores); truth != answer {
			// The harmless side is never the one explained, so that a colour keeps its meaning.
			label := choose(task.Kind == model.TwoClasses, 0, choose(task.Labels[answer] == task.Harmless, truth, answer))
			dst = append(dst, mistake{row, task.Labels[truth], task.Labels[answer], label, task.Score(scores, answer) - task.Score(scores, truth)})
		}
		return dst
	}
	for label, name := range task.Labels {
		switch holds := task.Holds(targets, label); {
		case !model.Known(targets[label]) || holds == e.Decision.Passes(scores, label):
		case holds:
			dst = append(dst, mistake{row, name, "not " + name, label, 1 - scores[label]})
		default:
			dst = append(dst, mistake{row, "not " + name, name, label, scores[label]})
		}
	}
	return dst
}

// worst takes the worst mistake of each true label in turn, so that one kind does not crowd out the others. No text comes twice.
func (b *builder) worst(e Entry, most int) (worst []mistake) {
	byGap := func(x, y mistake) int {
		return cmp.Or(cmp.Compare(y.gap, x.gap), cmp.Compare(x.row, y.row), cmp.Compare(x.label, y.label))
	}
	sameText := func(m mistake) func(mistake) bool {
		return func(other mistake) bool { return b.Rows.Comments[m.row].Text == b.Rows.Comments[other.row].Text }
	}
	kinds, found := map[string][]mistake{}, []mistake{}
	for row := range b.Rows.Len() {
		found = b.appendMistakes(found[:0], e, row)
		for _, m := range found {
			kind := kinds[m.truth]
			if at, _ := slices.BinarySearchFunc(kind, m, byGap); at < most && !slices.ContainsFunc(kind[:at], sameText(m)) {
				kinds[m.truth] = first(slices.Insert(slices.DeleteFunc(kind, sameText(m)), at, m), most)
			}
		}
	}
	lists := slices.SortedFunc(maps.Values(kinds), func(x, y []mistake) int { return byGap(x[0], y[0]) })
	for rank := range most {
		for _, list := range lists {
			if rank < len(list) && len(worst) < most && !slices.ContainsFunc(worst, sameText(list[rank])) {
				worst = append(worst, list[rank])
			}
		}
	}
	slices.SortFunc(worst, func(x, y mistake) int { return cmp.Or(strings.Compare(x.truth, y.truth), byGap(x, y)) })
	return worst
}

func (b *builder) mistakes(ctx context.Context) error {
	const longest = 600
	if len(b.Entries) == 0 {
		return nil
	}
	b.section("mistakes", "Worst mistakes")
	e := b.explained()
	worst := b.worst(e, afford(e, 20, 10))
	if len(worst) == 0 {
		b.add(block{Caption: fmt.Sprintf("%s makes no mistake on these rows.", e.Name)})
		return nil
	}
	t := Table{Name: "mistakes", Title: "The mistakes as a table", Caption: "Long comments are cut short.", Header: []string{"row", "label", "answer", "score of", "score", "comment"}}
	var comments []byte
	for i, m := range worst {
		b.progress("explaining mistakes", i, len(worst))
		label, score := b.Task.Labels[m.label], fmt.Sprintf("%.3f", e.Scores.At(m.row, m.label))
		comment, why := b.Rows.Comments[m.row], explain.Explanation{}
		text := clip(comment.Text, longest)
		if e.Model != nil {
			all, err := explain.Explain(ctx, e.Model, []model.Comment{comment}, explain.Options{Label: label, Threads: b.Threads})
			if err != nil {
				return fmt.Errorf("explaining the mistakes of %s: %w", e.Name, err)
			}
			why = all[0]
			why.Words = slices.DeleteFunc(why.Words, func(w explain.Word) bool { return !strings.HasPrefix(text, comment.Text[:w.End]) })
		}
		scored := func(name string) string { return quoted(name) + choose(name == label, " (score "+score+")", "") }
		heading := fmt.Sprintf("Labelled %s, answered %s · %s", scored(m.truth), scored(m.answer), b.place(m.row))
		if comment.Context != "" {
			heading += " · in answer to “" + clip(comment.Context, 160) + "”"
		}
		comments = AppendExplanation(comments, heading, text, why)
		t.Rows = append(t.Rows, []string{b.place(m.row), m.truth, m.answer, label, score, text})
	}
	b.add(block{Title: b.of("Where the model was surest, and wrong", e), Comments: template.HTML(comments),
		Caption: "The worst few of each true label. Read them, as it may be the label that is wrong." + choose(e.Model == nil, "",
			" By their SHAP values, orange underlined words raised the score in brackets, and blue dotted ones lowered it.")})
	b.foldedTable(t)
	return nil
}

func (b *builder) place(row int) string {
	if b.Rows.Rows == nil {
		return fmt.Sprint("row ", row+1)
	}
	r := b.Rows.Rows[row]
	return fmt.Sprintf("%s, row %d", filepath.Base(r.File), r.Number)
}
