package neural

import (
	"math"
	"slices"
	"testing"

	"github.com/tameez/tameez/internal/model"
)

func TestTargets(t *testing.T) {
	two := model.Task{Kind: model.TwoClasses, Labels: []string{"hate", "clean"}}
	for name, c := range map[string]struct {
		task                   model.Task
		loss                   string
		targets, rows, classes []float64
		want                   []float32
	}{
		"the positive class is second": {two, softmax, []float64{1, 0.25}, nil, []float64{1}, []float32{0, 1, 0.75, 0.25}},
		"one logit":                    {two, binary, []float64{1, 0.25}, nil, []float64{1}, []float32{1, 0, 0.25, 0.75}},
		"class weights keep the mean":  {two, softmax, []float64{1, 0}, nil, []float64{3}, []float32{0, 1.5, 0.5, 0}},
		"row weights keep the mean":    {two, binary, []float64{1, 0}, []float64{2, 6}, []float64{1}, []float32{0.5, 0, 0, 1.5}},
		"many classes": {model.Task{Kind: model.ManyClasses, Labels: []string{"a", "b", "c"}}, binary,
			[]float64{1, 0, 0, 0, 0, 1}, nil, []float64{1, 1, 3}, []float32{0.5, 0, 0, 0, 0, 1.5}},
		"the unknown costs nothing": {model.Task{Kind: model.SeveralLabels, Labels: []string{"a", "b"}}, softmax,
			[]float64{1, model.Unknown, 0, 1}, nil, []float64{1, 1}, []float32{0.5, 0, 0, 0, 0, 0.5, 0.5, 0}},
	} {
		f := Fitting{Job: model.Job{Task: c.task, ClassWeights: c.classes}, Train: model.Examples{
			Comments: make([]model.Comment, 2), Targets: model.Matrix{Columns: len(c.classes), Data: c.targets}, Weights: c.rows,
		}}
		f.Outputs, f.Sigmoid = Settings{Loss: c.loss}.Outputs(c.task)
		if got := f.targets(); !slices.EqualFunc(got, c.want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
