package neural

import (
	"context"
	"strconv"
	"testing"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/train"
)

// echo is a learner whose logit is the number that a comment holds.
type echo struct{ Learner }

func (e echo) Scorer(tensor.Weights, cpu.Options) (model.Scorer, error) { return e, nil }

func (echo) Cost() model.Cost { return model.Negligible }

func (echo) Logits(_ context.Context, comments []model.Comment, out model.Matrix, _ int) (err error) {
	for i, c := range comments {
		out.Data[i], err = strconv.ParseFloat(c.Text, 64)
	}
	return err
}

func TestNoiseAroundZeroIsACollapse(t *testing.T) {
	for signal, want := range map[float64]bool{0: true, 1: false} {
		rows := model.Examples{Targets: model.NewMatrix(200, 1)}
		for row := range rows.Targets.Data {
			if row%5 == 0 {
				rows.Targets.Data[row] = 1
			}
			logit := 0.1*float64(row%2) - 0.05 + signal*rows.Targets.Data[row]
			rows.Comments = append(rows.Comments, model.Comment{Text: strconv.FormatFloat(logit, 'g', -1, 64)})
		}
		marks, err := newChecker(&Fitting{
			Job:     model.Job{Task: model.Task{Kind: model.TwoClasses, Labels: []string{"hate", "clean"}}},
			Learner: echo{}, Settings: train.Settings{ThresholdGoal: train.Accuracy}, Train: rows, Val: rows,
		}).check(t.Context(), nil, cpu.Options{})
		if err != nil || marks.Collapsed != want {
			t.Errorf("with a signal of %v: %+v, %v", signal, marks, err)
		}
	}
}
