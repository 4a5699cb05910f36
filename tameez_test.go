package tameez_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tameez/tameez"
	"github.com/tameez/tameez/internal/model/modeltest"
)

func examples(n int, seed uint64) (all []tameez.Example) {
	for _, row := range modeltest.Rows(n, seed) {
		all = append(all, tameez.Example{Comment: tameez.Comment{Text: row["text"], Meta: row}, Label: row["label"]})
	}
	return all
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func scoreOne(t *testing.T, m *tameez.Model, text string) tameez.Result {
	results, err := m.Score(t.Context(), []tameez.Comment{{Text: text}})
	must(t, err)
	return results[0]
}

func TestOneModelServesManyCallers(t *testing.T) {
	comments := []tameez.Comment{{Text: "bad bytes \xff\xc3 you idiot"}}
	for _, e := range examples(1500, 1) {
		comments = append(comments, e.Comment)
	}
	m := builtin()
	want, err := m.Score(t.Context(), comments)
	if must(t, err); !reflect.DeepEqual(want[1400], scoreOne(t, m, comments[1400].Text)) {
		t.Error("the results are out of order")
	}
	var callers sync.WaitGroup
	for threads := range 4 {
		callers.Go(func() {
			strict, err := m.With(tameez.Options{Threads: threads, Threshold: 1, Allow: []string{"idiot"}})
			if err != nil || len(strict.Matches("idiot")) != 0 || len(m.Matches("idiot")) != 1 {
				t.Errorf("With must change the copy alone: %v", err)
			}
			if got, err := m.Score(t.Context(), comments); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("the results differ: %v", err)
			}
		})
	}
	callers.Wait()
}

func TestTrainOptions(t *testing.T) {
	rows := examples(300, 1)
	rows[0].Label = ""
	m, report, err := tameez.Train(t.Context(), rows, tameez.TrainOptions{
		Recipe: "tfidf-sgd", Test: examples(70, 2), GroupBy: "author", Positive: "clean", Terms: []tameez.Term{{Text: "zorblat"}},
	})
	if must(t, err); report.Rows != 70 || report.Positive != "clean" || report.AUC < 0.9 || !strings.Contains(report.Warnings[0], "1 row set aside") {
		t.Errorf("got %+v", report)
	}
	if got := scoreOne(t, m, "").Label; got != "clean" || len(m.Matches("zorblat")) != 1 {
		t.Errorf("an empty comment is %q, and the term matches %v", got, m.Matches("zorblat"))
	}
	report, err = m.Evaluate(t.Context(), examples(100, 3), tameez.EvaluateOptions{By: "language"})
	if must(t, err); report.By["hi"].Rows+report.By["en"].Rows != 100 {
		t.Errorf("got %+v", report.By)
	}
}

func TestTrainOnSharesFromTheBuiltInModel(t *testing.T) {
	rows := examples(300, 1)
	for i, e := range rows {
		rows[i].Label, rows[i].Shares = "", map[string]map[string]float64{
			"clean": {"rude": 0, "violent": 0}, "insult": {"rude": 0.9, "violent": 0}, "threat": {"violent": 1},
		}[e.Meta["kind"]]
	}
	m, _, err := tameez.Train(t.Context(), rows, tameez.TrainOptions{From: builtin()})
	must(t, err)
	if got := scoreOne(t, m, "yaar gadha video song"); got.Label != "rude" || !slices.Equal(got.Labels, []string{"rude"}) {
		t.Errorf("got %+v", got)
	}
}

func TestOneShareNamesTheClasses(t *testing.T) {
	rows := examples(300, 1)
	for i, e := range rows {
		rows[i].Label, rows[i].Shares = "", map[string]float64{"toxic": map[string]float64{"abusive": 1}[e.Label]}
	}
	m, report, err := tameez.Train(t.Context(), rows, tameez.TrainOptions{})
	if must(t, err); !slices.Equal(m.Labels(), []string{"toxic", "not_toxic"}) || !strings.Contains(strings.Join(report.Notes, ";"), `class is "toxic"`) {
		t.Errorf("got %v, %q", m.Labels(), report.Notes)
	}
	report, err = m.Evaluate(t.Context(), rows, tameez.EvaluateOptions{})
	if must(t, err); report.AUC < 0.9 || !strings.Contains(strings.Join(report.Notes, ";"), `"1" as "toxic"`) {
		t.Errorf("got %v, %q", report.AUC, report.Notes)
	}
}

func TestMistakesAreErrors(t *testing.T) {
	mixed := append(examples(50, 1), tameez.Example{Shares: map[string]float64{"rude": 1}})
	for want, c := range map[string]struct {
		rows []tameez.Example
		tameez.TrainOptions
	}{
		"has no rows":          {},
		"use one or the other": {rows: mixed},
		"not both":             {TrainOptions: tameez.TrainOptions{Recipe: "ngram", From: builtin()}},
		`the field "writer"`:   {examples(50, 1), tameez.TrainOptions{GroupBy: "writer"}},
		"did you mean":         {examples(50, 1), tameez.TrainOptions{Set: []string{"c=1"}}},
	} {
		if _, _, err := tameez.Train(t.Context(), c.rows, c.TrainOptions); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := builtin().With(tameez.Options{Threshold: 50}); err == nil {
		t.Error("a threshold of 50 was accepted")
	}
}

func TestEveryCallStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, scoring := builtin().Score(ctx, []tameez.Comment{{Text: "hello"}})
	_, _, training := tameez.Train(ctx, examples(50, 1), tameez.TrainOptions{})
	_, evaluating := builtin().Evaluate(ctx, examples(50, 1), tameez.EvaluateOptions{})
	for _, err := range []error{scoring, training, evaluating} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}
