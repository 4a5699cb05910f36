package metric

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/tameez/tameez/internal/model"
)

// reference is one line of what bench/reference/metrics.py writes.
type reference struct {
	Name                  string
	Kind                  model.Kind
	Outputs               int
	Scores, Targets       []Figure
	Threshold, Prevalence float64
	Summary               Summary
	Labels                []Label
	Confusion             [][]int
}

func (r reference) matrix(figures []Figure) model.Matrix {
	m := model.Matrix{Columns: r.Outputs}
	for _, f := range figures {
		m.Data = append(m.Data, float64(f))
	}
	return m
}

func alike(a, b Figure) bool { return math.Abs(float64(a-b)) < 1e-12 || !a.Defined() && !b.Defined() }

func TestAgreesWithScikitLearn(t *testing.T) {
	data, err := os.ReadFile("testdata/sklearn.jsonl")
	if err != nil || len(data) == 0 {
		t.Fatal("no reference figures: ", err)
	}
	for line := range bytes.Lines(data) {
		var r reference
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatal(err)
		}
		t.Run(r.Name, r.check)
	}
}

func (r reference) check(t *testing.T) {
	task := model.Task{Kind: r.Kind, Labels: []string{"a", "b", "c", "d", "e"}[:len(r.Labels)], Harmless: "a"}
	decision := model.Decision{Thresholds: slices.Repeat([]float64{r.Threshold}, r.Outputs)}
	sheet := NewSheet(task, decision, r.matrix(r.Scores), r.matrix(r.Targets), r.Prevalence)
	for i, got := range sheet.Summary().Figures() {
		if want := r.Summary.Figures()[i]; !alike(got, want) {
			t.Errorf("%s is %v, want %v", Names[i], float64(got), float64(want))
		}
	}
	_, labels, err := sheet.Bootstrap(t.Context(), 0)
	if err != nil {
		t.Fatal(err)
	}
	figures := func(l Label) []Figure { return []Figure{l.Precision, l.Recall, l.Specificity, l.F1, l.AUC} }
	keys := task.Labels
	if r.Kind == model.SeveralLabels {
		keys = []string{"tn", "fp", "fn", "tp"}
	}
	for i, name := range task.Labels {
		if got, want := figures(labels[name]), figures(r.Labels[i]); !slices.EqualFunc(got, want, alike) {
			t.Errorf("label %s has %v, want %v", name, got, want)
		}
		for k, key := range keys {
			if got := sheet.Confusion()[name][key]; got != r.Confusion[i][k] {
				t.Errorf("the confusion of %s with %s is %d, want %d", name, key, got, r.Confusion[i][k])
			}
		}
	}
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	// With even scores that are true to their word, these figures are known exactly.
	truths := map[string]Figure{"accuracy": 0.75, "recall": 0.75, "auc": 5.0 / 6}
	const runs, rows = 200, 150
	random, covered := rand.New(rand.NewPCG(1, 2)), map[string]float64{}
	for range runs {
		scores, targets := model.NewMatrix(rows, 1), model.NewMatrix(rows, 1)
		for r := range rows {
			scores.Data[r] = random.Float64()
			targets.Data[r] = float64(bit(random.Float64() < scores.Data[r]))
		}
		task := model.Task{Kind: model.TwoClasses, Labels: []string{"yes", "no"}}
		intervals, _, err := NewSheet(task, model.Decision{Thresholds: []float64{0.5}}, scores, targets, 0).Bootstrap(t.Context(), 0)
		if err != nil {
			t.Fatal(err)
		}
		for name, truth := range truths {
			covered[name] += float64(bit(intervals[name][0] <= truth && truth <= intervals[name][1])) / runs
		}
	}
	for name, share := range covered {
		if share < 0.9 || share > 0.99 {
			t.Errorf("the interval of %s covers the truth in %.3f of runs", name, share)
		}
	}
}

// At each end of Wilson's interval, the share that was seen is 1.96 standard errors away.
func TestWilson(t *testing.T) {
	for _, end := range Wilson(12, 80) {
		p := float64(end)
		if z := math.Abs(12.0/80-p) / math.Sqrt(p*(1-p)/80); math.Abs(z-1.96) > 1e-3 {
			t.Errorf("%v is %v standard errors away", p, z)
		}
	}
}
