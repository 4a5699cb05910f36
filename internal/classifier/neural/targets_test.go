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

func TestBalancingManyClasses(t *testing.T) {
	f := Fitting{Job: model.Job{Task: model.Task{Kind: model.ManyClasses, Labels: []string{"a", "b", "c"}}}, Train: model.Examples{
		Comments: make([]model.Comment, 3), Targets: model.Matrix{Columns: 3, Data: []float64{1, 0, 0, 0, 1, 0, 0, 0, 1}}, Weights: []float64{1600, 400, 100},
	}}
	f.Outputs = f.Task.Labels
	for name, want := range map[string][]float64{"none": {16, 4, 1}, "sqrt": {4, 2, 1}, "balanced": {1, 1, 1}, "c=2": {8, 2, 1}} {
		var err error
		f.Settings.ClassWeights = name
		if f.ClassWeights, err = f.Settings.Weights(f.Task, f.Train, true); err != nil {
			t.Fatal(err)
		}
		targets := f.targets()
		for class, want := range want {
			if got := float64(targets[4*class] / targets[8]); math.Abs(got/want-1) > 0.01 {
				t.Errorf("%s: class %d carries %v times the loss of the last, want %v", name, class, got, want)
			}
		}
	}
}
