package train

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/metric"
)

var twoClasses = model.Task{Kind: model.TwoClasses, Labels: []string{"yes", "no"}}

// draw gives raw logits, the true probabilities that warp makes of them, and labels drawn from those.
func draw(kind model.Kind, rows, outputs int, warp func(output int, logit float64) float64) (logits, truth model.Matrix, held model.Examples) {
	random := rand.New(rand.NewPCG(1, uint64(rows)))
	logits, truth = model.NewMatrix(rows, outputs), model.NewMatrix(rows, outputs)
	held = model.Examples{Comments: make([]model.Comment, rows), Targets: model.NewMatrix(rows, outputs)}
	for r := range rows {
		for i := range outputs {
			logits.Row(r)[i] = random.NormFloat64()
			truth.Row(r)[i] = warp(i, logits.At(r, i))
		}
		kind.Activate(truth.Row(r))
		left := random.Float64()
		for i, p := range truth.Row(r) {
			if left -= p; left < 0 {
				held.Targets.Row(r)[i] = 1
				break
			}
		}
	}
	return logits, truth, held
}

func TestCalibrationRecoversTheTrueProbabilities(t *testing.T) {
	for _, c := range []struct {
		name    string
		kind    model.Kind
		outputs int
		warp    func(int, float64) float64
	}{
		{"a straight line", model.TwoClasses, 1, func(_ int, z float64) float64 { return 0.7*z - 2 }},
		{"a bent line", model.TwoClasses, 1, func(_ int, z float64) float64 { return max(4*z, z) - 1 }},
		{"many classes", model.ManyClasses, 4, func(i int, z float64) float64 { return float64(1+i)*z - float64(i) }},
	} {
		scores, truth, held := draw(c.kind, 20_000, c.outputs, c.warp)
		Calibrate(c.kind, scores, held).Apply(c.kind, scores)
		gap := 0.0
		for i, score := range scores.Data {
			gap += math.Abs(score-truth.Data[i]) / float64(len(truth.Data))
		}
		if gap > 0.01 {
			t.Errorf("%s: scores are off by %.3f on average", c.name, gap)
		}
	}
}

func TestCalibrationKeepsTheRankingOnAnyRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.IntRange(1, 40).Draw(t, "rows")
		logits := model.Matrix{Columns: 1, Data: rapid.SliceOfN(rapid.Float64Range(-30, 30), rows, rows).Draw(t, "logits")}
		targets := rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0.5, 1, model.Unknown}), rows, rows).Draw(t, "targets")
		c := Calibrate(model.TwoClasses, logits, model.Examples{Comments: make([]model.Comment, rows), Targets: model.Matrix{Columns: 1, Data: targets}})
		probe := model.Matrix{Columns: 1, Data: []float64{-3, -1, -0.3, 0, 0.2, 1, 3}}
		c.Apply(model.TwoClasses, probe)
		if err := c.Validate(twoClasses); err != nil || !slices.IsSorted(probe.Data) || !(probe.Data[0] < probe.Data[6]) {
			t.Fatalf("%+v gives %v (%v)", c, probe.Data, err)
		}
	})
}

func TestThresholdsRaiseMacroF1WhenAClassIsRare(t *testing.T) {
	for _, task := range []model.Task{twoClasses, {Kind: model.ManyClasses, Labels: []string{"a", "b", "c"}}} {
		warp := func(i int, z float64) float64 { return z - []float64{3, 0, 2}[i] }
		_, scores, held := draw(task.Kind, 5000, len(task.Outputs()), warp)
		_, freshScores, fresh := draw(task.Kind, 20_000, len(task.Outputs()), warp)
		measure := func(goal Goal) metric.Summary {
			return metric.NewSheet(task, Decide(task, goal, scores, held), freshScores, fresh.Targets, 0).Summary()
		}
		if own := measure(WeightedF1).WeightedF1; own <= max(measure(MacroF1).WeightedF1, measure(Accuracy).WeightedF1) {
			t.Errorf("%s: another goal beats the weighted F1 of %v", task.Kind, own)
		}
		if forF1, plain := measure(MacroF1), measure(Accuracy); forF1.MacroF1 < plain.MacroF1+0.02 || forF1.Accuracy > plain.Accuracy {
			t.Errorf("%s: tuned for macro F1 it gives %+v, and for accuracy %+v", task.Kind, forF1, plain)
		}
	}
}

func TestClassWeights(t *testing.T) {
	targets := append(slices.Repeat([]float64{0}, 800), slices.Repeat([]float64{1}, 200)...)
	rows := model.Examples{Comments: make([]model.Comment, len(targets)), Targets: model.Matrix{Columns: 1, Data: targets}}
	for setting, want := range map[string]float64{"none": 1, "sqrt": 2, "balanced": 4, "yes=3": 3, "yes=3, no=2": 1.5} {
		if got, err := (Settings{ClassWeights: setting}).Weights(twoClasses, rows, false); err != nil || math.Abs(got[0]-want) > 0.01 {
			t.Errorf("%q gives %v (%v), want %v", setting, got, err, want)
		}
	}
	for _, setting := range []string{"maybe=2", "yes=0", "yes=much"} {
		if _, err := (Settings{ClassWeights: setting}).Weights(twoClasses, rows, false); err == nil {
			t.Errorf("%q was accepted", setting)
		}
	}
}
