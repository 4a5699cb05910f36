package linear

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
)

func logisticSettings(c ...float64) Settings {
	return Settings{Solver: ConjugateGradients, Loss: Logistic, C: c, Emphasis: []float64{0}, MaxSteps: 500, Tolerance: 1e-9}
}

func jobOf(outputs, threads int) model.Job {
	return model.Job{Task: model.Task{Kind: model.SeveralLabels}, ClassWeights: slices.Repeat([]float64{1}, outputs), Threads: threads}
}

// noisyVectors has targets that follow the first columns.
func noisyVectors(seed uint64, rows, width, outputs int) Dense {
	random := rand.New(rand.NewPCG(seed, 0))
	d := Dense{model.NewVectors(rows, width), model.Examples{Comments: make([]model.Comment, rows), Targets: model.NewMatrix(rows, outputs)}}
	for r := range rows {
		for column := range width {
			d.X.Row(r)[column] = 3 + float32(random.NormFloat64())
		}
		for output := range outputs {
			d.Targets.Row(r)[output] = model.Sigmoid(2 * float64(d.X.Row(r)[output]-3.5))
			if random.IntN(5) == 0 {
				d.Targets.Row(r)[output] = model.Unknown
			}
		}
	}
	return d
}

func TestLogisticRegressionMatchesScikitLearn(t *testing.T) {
	var saved struct {
		Width            int
		X                []float32
		Targets, Weights []float64
		Fits             []struct {
			C      float64
			Logits []float64
		}
	}
	data, err := os.ReadFile("testdata/sklearn.json")
	if err = errors.Join(err, json.Unmarshal(data, &saved)); err != nil {
		t.Fatal(err)
	}
	rows := len(saved.Targets)
	d := Dense{model.Vectors{Width: saved.Width, Data: saved.X},
		model.Examples{Comments: make([]model.Comment, rows), Targets: model.Matrix{Columns: 1, Data: saved.Targets}, Weights: saved.Weights}}
	for _, fit := range saved.Fits {
		w, _, err := FitDense(t.Context(), jobOf(1, 1), logisticSettings(fit.C), Weights{}, d, d)
		if err != nil {
			t.Fatal(err)
		}
		got := model.NewMatrix(rows, 1)
		w.Logits(d.X, got)
		for r, want := range fit.Logits {
			if math.Abs(got.Data[r]-want) > 0.02 { // our intercept is very slightly regularised
				t.Fatalf("c=%v: row %d has the logit %v, want %v", fit.C, r, got.Data[r], want)
			}
		}
	}
}

func TestFitDenseRecoversTheTrueWeightsOnAnyThreads(t *testing.T) {
	const width, outputs = 70, 3
	fit, val := noisyVectors(1, 4001, width, outputs), noisyVectors(2, 300, width, outputs)
	// A prior that is sure and wrong starts where the loss is flat.
	wrong := Weights{slices.Repeat([]float32{-20}, outputs*outputs), slices.Repeat([]float32{100}, outputs)}
	for _, prior := range []Weights{{}, wrong} {
		s := logisticSettings(1e-6, 1e-5, 1000)
		s.Tolerance = 1e-7
		w, _, err := FitDense(t.Context(), jobOf(outputs, 1), s, prior, fit, val)
		again, _, errAgain := FitDense(t.Context(), jobOf(outputs, 2), s, prior, fit, val)
		if err != nil || errAgain != nil || !reflect.DeepEqual(w, again) {
			t.Fatalf("two threads give other weights than one (%v, %v)", err, errAgain)
		}
		for i, weight := range w.ByFeature {
			want := 0.0
			if i/outputs == i%outputs {
				want = 2
			}
			if !(math.Abs(float64(weight)-want) < 0.02) {
				t.Fatalf("weight %d is %v, want %v", i, weight, want)
			}
		}
	}
}

func TestADensePriorIsForTheRawColumns(t *testing.T) {
	d, prior := noisyVectors(1, 100, 4, 1), Weights{[]float32{0.5, -0.25}, []float32{-1}}
	for r := range d.Len() {
		d.X.Row(r)[0] *= 5
	}
	w, _, err := FitDense(t.Context(), jobOf(1, 1), logisticSettings(1e-6), prior, d, d)
	if err != nil {
		t.Fatal(err)
	}
	for column, want := range []float64{0.5, -0.25, 0, 0} {
		if math.Abs(float64(w.ByFeature[column])-want) > 1e-3 {
			t.Errorf("column %d weighs %v, want %v", column, w.ByFeature[column], want)
		}
	}
}

func TestFitDenseRefuses(t *testing.T) {
	d, holed := noisyVectors(1, 20, 3, 1), noisyVectors(1, 20, 3, 1)
	holed.X.Row(7)[1] = float32(math.NaN())
	emphatic := logisticSettings(1)
	emphatic.Emphasis = []float64{0.5}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	fit := func(ctx context.Context, s Settings, d Dense) error {
		_, _, err := FitDense(ctx, jobOf(1, 1), s, Weights{}, d, d)
		return err
	}
	for want, err := range map[string]error{
		"emphasis must be 0": fit(t.Context(), emphatic, d),
		"feature 2":          fit(t.Context(), logisticSettings(1), holed),
		"canceled":           fit(stopped, logisticSettings(1), d),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLogitsOfSavedWeightsAreThePlainSums(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, width, outputs := rapid.IntRange(0, 200).Draw(t, "rows"), rapid.IntRange(1, 70).Draw(t, "width"), rapid.IntRange(1, 70).Draw(t, "outputs")
		x := noisyVectors(1, rows, width, 0).X
		var f safetensors.File
		Weights{noisyVectors(2, width, outputs, 0).X.Data, noisyVectors(3, 1, outputs, 0).X.Data}.Save(&f)
		w, err := Load(&f, width, outputs)
		if err != nil || f.Done() != nil {
			t.Fatal(err, f.Done())
		}
		all, alone := model.NewMatrix(rows, outputs), model.NewMatrix(1, outputs)
		w.Logits(x, all)
		for r := range rows {
			if w.Logits(model.Vectors{Width: width, Data: x.Row(r)}, alone); !slices.Equal(alone.Data, all.Row(r)) {
				t.Fatalf("row %d depends on its neighbours", r)
			}
			for output, got := range all.Row(r) {
				want := float64(w.Intercepts[output])
				for column, value := range x.Row(r) {
					want += float64(value) * float64(w.ByFeature[column*outputs+output])
				}
				if math.Abs(got-want) > 1e-3 {
					t.Fatalf("row %d, output %d: got %v, want %v", r, output, got, want)
				}
			}
		}
	})
}

func TestLoadIsStrict(t *testing.T) {
	for want, w := range map[string]Weights{
		`"linear.weights" has shape`:      {[]float32{1, 2, 3}, []float32{0}},
		`"linear.intercepts" holds a val`: {[]float32{1, 2}, []float32{float32(math.Inf(1))}},
	} {
		var f safetensors.File
		w.Save(&f)
		if _, err := Load(&f, 2, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func BenchmarkLogits(b *testing.B) {
	x, w := noisyVectors(1, 256, 300, 0).X, Weights{make([]float32, 300), make([]float32, 1)}
	out := model.NewMatrix(x.Rows(), 1)
	b.ReportAllocs()
	for b.Loop() {
		w.Logits(x, out)
	}
}

func BenchmarkFitDense(b *testing.B) {
	fit, val, s := noisyVectors(1, 20_000, 384, 1), noisyVectors(2, 100, 384, 1), logisticSettings(0.001, 0.01, 0.1, 1)
	s.MaxSteps, s.Tolerance = 30, 0
	for b.Loop() {
		if _, _, err := FitDense(b.Context(), jobOf(1, 1), s, Weights{}, fit, val); err != nil {
			b.Fatal(err)
		}
	}
}
