package report

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/lab/inspect"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/table"
	"github.com/tameez/tameez/internal/workflow"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func build(t testing.TB, p Page) Output {
	t.Helper()
	out, err := p.Build(t.Context())
	must(t, err)
	return out
}

// evaluated is the page of a model that learnt from one table, on another.
func evaluated(t testing.TB, train dataset.Table, r workflow.EvalRequest) Page {
	recipe, err := catalog.ResolveRecipe("", nil)
	must(t, err)
	trained, err := workflow.Train(t.Context(), workflow.TrainRequest{Data: train, Recipe: recipe})
	must(t, err)
	e, err := workflow.Evaluate(t.Context(), trained.Model, r)
	must(t, err)
	return OfEvaluation("title", "mine", "test", e)
}

func looked(t testing.TB, data dataset.Table, metadata ...table.Column) *inspect.Report {
	look, err := inspect.Inspect(t.Context(), inspect.Request{Table: data, Files: []table.File{{Name: data.Name, To: len(data.Rows), Metadata: metadata}}})
	must(t, err)
	return &look
}

// mislabelled gives rows of which the first few have their neighbours' labels.
func mislabelled(rows int, columns ...string) dataset.Table {
	data := modeltest.Table(modeltest.Rows(rows, 2), columns...)
	for i := range 12 {
		data.Rows[i].Labels = data.Rows[i+1].Labels
	}
	return data
}

func wantFiles(t *testing.T, out Output, names string) {
	t.Helper()
	for name := range strings.FieldsSeq(names) {
		if out.Files[name] == nil {
			t.Errorf("%s is not among %q", name, slices.Sorted(maps.Keys(out.Files)))
		}
	}
	for name, data := range out.Files {
		if strings.HasSuffix(name, ".svg") && (xml.Unmarshal(data, &struct{}{}) != nil || bytes.Count(out.HTML, data) != 1) {
			t.Errorf("%s is not sound, or not in the page exactly once", name)
		}
	}
	for _, slip := range []string{"NaN", "%!", "ZgotmplZ", "a section is missing"} {
		if text, _, _ := bytes.Cut(out.HTML, []byte("<script>")); bytes.Contains(withoutDownloads.ReplaceAll(text, nil), []byte(slip)) {
			t.Errorf("the page holds %q", slip)
		}
	}
}

var withoutDownloads = regexp.MustCompile(`base64,[^"]*|sha256-\S*`)

func TestEveryKindOfTaskGetsEverySectionAndTheSameBytesAgain(t *testing.T) {
	const common = `tables/figures.csv tables/figures.md tables/figures.tex tables/labels.csv tables/per-language.csv tables/mistakes.csv tables/strongest-words.csv
		tables/thresholds.csv tables/settings-tried.csv plots/metrics.svg plots/calibration.svg plots/confusion.svg plots/map.svg plots/audit-groups.svg
		plots/label-shares.svg plots/length-words.svg plots/correlations.svg tables/frequent-words.csv `
	for columns, own := range map[string]string{
		"label":         "plots/roc.svg plots/precision-recall.svg plots/thresholds.svg",
		"kind":          "plots/roc-labels.svg plots/thresholds.svg",
		"insult threat": "plots/precision-recall-labels.svg plots/thresholds-2-threat.svg",
	} {
		t.Run(columns, func(t *testing.T) {
			data := mislabelled(80, strings.Fields(columns)...)
			p := evaluated(t, modeltest.Table(modeltest.Rows(300, 1), strings.Fields(columns)...), workflow.EvalRequest{Data: data, Prevalence: 0.1})
			p.Data, p.Threads = looked(t, data), 1
			out := build(t, p)
			wantFiles(t, out, common+own)
			if want := fmt.Sprintf("macro F1,%v,", p.Evaluation.MacroF1); !bytes.Contains(out.Files["tables/figures.csv"], []byte(want)) {
				t.Errorf("%q is not in\n%s", want, out.Files["tables/figures.csv"])
			}
			if p.Threads = 2; !bytes.Equal(build(t, p).HTML, out.HTML) {
				t.Error("a second run, on more threads, gives another page")
			}
		})
	}
}

// scored is a page of two classes with one entry, and no model.
func scored(targets, scores []float64) Page {
	p := Page{Task: model.Task{Kind: model.TwoClasses, Labels: []string{"yes", "no"}},
		Entries: []Entry{{Name: "theirs", Decision: model.Decision{Thresholds: []float64{0.5}}, Scores: model.Matrix{Columns: 1, Data: scores}}}}
	p.Rows.Targets = model.Matrix{Columns: 1, Data: targets}
	for i := range targets {
		p.Rows.Comments = append(p.Rows.Comments, model.Comment{Text: fmt.Sprint("text ", i)})
	}
	return p
}

func TestOfManyEntriesOnlyTheBestAreDrawn(t *testing.T) {
	p := scored([]float64{1, 0, 1, 0}, []float64{0.9, 0.6, 0.4, 0.1})
	p.Tables = []Table{{Name: "labels", Header: []string{"own"}}}
	p.Entries = slices.Repeat(p.Entries, 40)
	for i := range p.Entries {
		p.Entries[i].Name = fmt.Sprintf("model%02d", i)
	}
	p.Entries[30].History = []model.Trial{{ValLoss: 0.7}, {Epoch: 1, TrainLoss: 0.5, ValLoss: 0.6, Chosen: true}}
	out := build(t, p)
	wantFiles(t, out, "plots/loss-model30.svg plots/accuracy-model30.svg plots/confusion-model00.svg tables/labels-2.csv")
	if roc := string(out.Files["plots/roc.svg"]); strings.Count(roc, "(AUC 0.750)") != mostDrawn || !bytes.Contains(out.HTML, []byte("Only the 5 best models are shown, of 40.")) {
		t.Errorf("the page should draw five curves, and say so: %s", roc)
	}
	if own := string(out.Files["tables/labels.csv"]); own != "own\n" {
		t.Errorf("the page's own table is %q", own)
	}
}

func TestThinInputGivesAPageOrAnError(t *testing.T) {
	wantFiles(t, build(t, Page{}), "")
	wantFiles(t, build(t, scored([]float64{0}, []float64{0})), "plots/confusion.svg")
	wantFiles(t, build(t, OfData("", *looked(t, modeltest.Table(modeltest.Rows(20, 1))))), "plots/map.svg plots/frequent-words-1.svg")
	for _, scores := range [][]float64{{0.5}, {0.5, math.NaN()}, {0.5, 1.5}} {
		if _, err := scored([]float64{0, 1}, scores).Build(t.Context()); err == nil || !strings.HasPrefix(err.Error(), "theirs has") {
			t.Errorf("scores %v: %v", scores, err)
		}
	}
	ended, end := context.WithCancel(t.Context())
	end()
	if _, err := scored([]float64{0, 1}, []float64{0, 1}).Build(ended); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted page: %v", err)
	}
}

func TestTheWorstMistakesAreOfBothKindsAndDifferentTexts(t *testing.T) {
	b := builder{Page: scored([]float64{0, 0, 0, 0, 1, 1, 1}, []float64{0.8, 0.97, 0.99, 0.95, 0.45, 0.4, 0.9})}
	b.Rows.Comments[1] = b.Rows.Comments[2]
	var rows []int
	for _, m := range b.worst(b.Entries[0], 3) {
		rows = append(rows, m.row)
	}
	if !slices.Equal(rows, []int{2, 3, 5}) {
		t.Errorf("rows %v", rows)
	}
}

func TestACurveHasTheAreaThatTheFiguresGive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		targets := append(rapid.SliceOf(rapid.SampledFrom([]float64{0, 1})).Draw(t, "targets"), 0, 1)
		b := builder{Page: scored(targets, rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0.2, 0.5, 0.7, 1}), len(targets), len(targets)).Draw(t, "scores"))}
		e := b.Entries[0]
		c, want, drawn := newCurve(b.cuts(e, model.Alarm{}), 0), float64(b.sheet(e.Decision, e.Scores, b.Rows.Targets).Summary().AUC), 0.0
		for i := range curveSteps {
			drawn += (c.recall[i] + c.recall[i+1]) / 2 / curveSteps
		}
		if math.Abs(c.auc-want) > 1e-9 || math.Abs(drawn-want) > 1.0/curveSteps {
			t.Fatalf("the area is %v, and %v as drawn, for an AUC of %v", c.auc, drawn, want)
		}
	})
	b := builder{Page: scored([]float64{0, 0, 1, 1}, []float64{0.1, 0.4, 0.35, 0.8})}
	// Half the positives are found at precision 1, and the rest at 2/3.
	if c := newCurve(b.cuts(b.Entries[0], model.Alarm{}), 0); math.Abs(c.averagePrecision-5.0/6) > 1e-9 || c.precision[0] != 1 || c.precision[curveSteps] != 2.0/3 {
		t.Errorf("average precision %v", metric.Figure(c.averagePrecision))
	}
}

func TestCalibrationIsRestatedForAPrevalence(t *testing.T) {
	b := builder{Page: scored([]float64{0, 0, 0, 1, 1, 1, 0}, []float64{0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 0.9})}
	for prevalence, want := range map[float64]float64{0: 0.5, 0.2: 0.2 / (0.2 + 0.8*3/4)} {
		b.Evaluation = &workflow.Report{Prevalence: prevalence}
		if points := b.reliability(b.Entries[0]); len(points) != 1 || math.Abs(points[0][0]-0.2)+math.Abs(points[0][1]-want) > 1e-9 {
			t.Errorf("at a prevalence of %v: %v, want one point at height %v", prevalence, points, want)
		}
	}
}

func TestLongCommentsLeaveThePageSmall(t *testing.T) {
	p := scored(slices.Repeat([]float64{0, 1}, 20), slices.Repeat([]float64{0.9}, 40))
	for i := range p.Rows.Comments {
		p.Rows.Comments[i].Text += strings.Repeat([]string{"& ", "\u0301"}[i/2%2], 20_000)
	}
	if size := len(build(t, p).HTML); size > 400_000 {
		t.Errorf("%d bytes", size)
	}
}

func TestLanguagesAreAsStatedOrElseAsIdentified(t *testing.T) {
	p := scored(make([]float64, 26), make([]float64, 26))
	for i := range p.Rows.Comments {
		p.Rows.Comments[i] = model.Comment{Text: choose(i < 10, "இது ஒரு நல்ல படம்", "यह बहुत अच्छी फ़िल्म है"), Language: "ta"}
	}
	wantRows := func(rows ...string) {
		t.Helper()
		got := string(build(t, p).Files["tables/per-language.csv"])
		if strings.Count(got, "\n") != len(rows)+1 || slices.ContainsFunc(rows, func(row string) bool { return !strings.Contains(got, "\n"+row+",") }) {
			t.Errorf("want the rows %q in\n%s", rows, got)
		}
	}
	wantRows("Hindi (Devanagari),16", "Tamil (Tamil script),10")
	for i, language := range []string{"a", "b", "c"} {
		p.Rows.Comments[i].Language = language
	}
	wantRows("ta,23", "(3 others),3")
}
