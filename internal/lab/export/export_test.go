package export

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tameez/tameez"
	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/train"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// calibrated saves a checkpoint with a straight calibration, all of which can be folded.
func calibrated(t *testing.T, c modeltest.Checkpoint) string {
	m, err := catalog.LoadFS(c)
	must(t, err)
	for i := range m.Calibration {
		s := &m.Calibration[i]
		if s.Slope, s.Intercept, s.Shift = 0.5, 0.7-float64(i), -0.3*float64(i+1); m.Kind == model.SeveralLabels {
			s.Slope += float64(i)
		}
	}
	dir := filepath.Join(t.TempDir(), "model")
	must(t, m.Save(dir))
	return dir
}

func TestAStraightCalibrationIsAllInTheCheckpoint(t *testing.T) {
	for name, c := range map[string]modeltest.Checkpoint{
		"two": modeltest.TwoClasses(), "many": modeltest.ManyClasses(), "several": modeltest.SeveralLabels(),
	} {
		dir, out := calibrated(t, c), filepath.Join(t.TempDir(), "out")
		left, err := Write(t.Context(), dir, "hf", out, catalog.Options{})
		must(t, err)
		if strings.Contains(strings.Join(left, ""), "calibration") {
			t.Errorf("%s: %q are left", name, left)
		}
		scoreAlike(t, dir, out)
	}
}

func scoreAlike(t *testing.T, folders ...string) {
	t.Helper()
	var results [][]tameez.Result
	for _, folder := range folders {
		m, err := tameez.Open(t.Context(), folder, tameez.OpenOptions{Precision: "float32", LongText: "cut"})
		must(t, err)
		scored, err := m.Score(t.Context(), []tameez.Comment{{Text: "idiot yaar"}, {Text: "thanks <URL> kya", Context: "stab"}})
		must(t, err)
		results = append(results, scored)
	}
	for i, want := range results[0] {
		for label, score := range want.Scores {
			if got := results[1][i].Scores[label]; !(math.Abs(math.Log(got/score)) < 1e-4) {
				t.Errorf("%s scores %v, want %v", label, got, score)
			}
		}
	}
}

func TestTheCurveAndThePlainThresholdAreThoseOfTheScaling(t *testing.T) {
	s := train.Scaling{Slope: 1, Intercept: 0.4, Shift: -1, Bends: []float64{-1, 0.2, 0, 0.5, 0.1, -0.3, 0, 1, 2}}
	c := curveOf(s)
	scores := model.Matrix{Columns: 1, Data: slices.Clone(c.At)}
	train.Calibration{s}.Apply(model.TwoClasses, scores)
	for i, score := range scores.Data {
		if got := model.Sigmoid(c.At[i] + c.Add[i]); math.Abs(got-score) > 1e-9 {
			t.Errorf("the curve gives %v at %v, want %v", got, c.At[i], score)
		}
		if got, want := plainScore(s, score), model.Sigmoid(c.At[i]); math.Abs(got-want) > 1e-9 {
			t.Errorf("the threshold %v becomes %v, want %v", score, got, want)
		}
	}
}

func TestAnInterruptedExportLeavesTheEarlierOne(t *testing.T) {
	parent := t.TempDir()
	out := filepath.Join(parent, "out")
	_, err := Write(t.Context(), calibrated(t, modeltest.TwoClasses()), "hf", out, catalog.Options{})
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Write(ctx, calibrated(t, modeltest.ManyClasses()), "hf", out, catalog.Options{}); err == nil {
		t.Error("it went on")
	}
	m, err := catalog.Load(out)
	must(t, err)
	if entries, _ := os.ReadDir(parent); m.Kind != model.TwoClasses || len(entries) != 1 {
		t.Errorf("the export has %v, in a folder of %v", m.Labels, entries)
	}
}

// The base is first a commit on the hub, and then weights that began as one.
func TestAnExportedAdapterScoresAsTheMergedCheckpoint(t *testing.T) {
	t.Setenv("HF_ENDPOINT", modeltest.Hub(t, map[string]modeltest.Checkpoint{"tiny/two": modeltest.TwoClasses()}))
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	var examples []tameez.Example
	for _, row := range modeltest.Rows(200, 1) {
		examples = append(examples, tameez.Example{Comment: tameez.Comment{Text: row["text"]}, Label: row["label"]})
	}
	trained := func(o tameez.TrainOptions) *tameez.Model {
		m, _, err := tameez.Train(t.Context(), examples, o)
		must(t, err)
		return m
	}
	tiny := strings.Fields("transformer.checkpoint=tiny/two transformer.window=16 text.urls=token train.rate=0.005 train.epochs=2")
	qlora := []string{"transformer.adapter.rank=2", "transformer.quantise=nf4"}
	for _, m := range []*tameez.Model{
		trained(tameez.TrainOptions{Recipe: "minilm", Set: slices.Concat(tiny, qlora)}),
		trained(tameez.TrainOptions{From: trained(tameez.TrainOptions{Recipe: "minilm", Set: tiny}), Set: qlora}),
	} {
		dir := filepath.Join(t.TempDir(), "model")
		must(t, m.Save(dir))
		for _, to := range Targets() {
			_, err := Write(t.Context(), dir, to, dir+to, catalog.Options{})
			must(t, err)
		}
		scoreAlike(t, dir+"hf", dir+"peft")
	}
}
