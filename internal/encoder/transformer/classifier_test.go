package transformer

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
)

var twoClasses = model.Task{Kind: model.TwoClasses, Labels: []string{"abusive", "clean"}}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func classifier(t testing.TB, folder modeltest.Checkpoint, s Settings) *Classifier {
	t.Helper()
	c, err := LoadClassifier(Source{Folder: folder}, s, twoClasses, 0)
	must(t, err)
	return c
}

func TestWindowsMerge(t *testing.T) {
	windows := [][]float64{{0.7, 0.2, 0.1}, {0.1, 0.4, 0.5}, {0.4, 0.55, 0.05}}
	for name, c := range map[string]struct {
		harms []int
		want  []float64
	}{
		"no harm takes the mean":     {nil, []float64{0.4, 1.15 / 3, 0.65 / 3}},
		"one harm takes its highest": {[]int{1}, windows[2]},
		"harms count together":       {[]int{1, 2}, windows[1]},
	} {
		contest, text, window := contest{[]int{0, 1, 2}, c.harms}, make([]float64, 3), make([]float64, 3)
		for before, shares := range windows {
			var outputs []float32
			for _, share := range shares {
				outputs = append(outputs, float32(math.Log(share)+10*float64(before))) // a softmax ignores what is added to all
			}
			contest.read(window, outputs)
			contest.merge(text, window, before)
		}
		if !slices.EqualFunc(text, c.want, func(log, want float64) bool { return math.Abs(math.Exp(log)-want) < 1e-5 }) {
			t.Errorf("%s: got the logarithms %v, want those of %v", name, text, c.want)
		}
	}
}

func TestOneOutputIsASigmoidEitherWayRound(t *testing.T) {
	for labels, want := range map[[2]string]float64{{"clean", "not_clean"}: 3000, {"not_clean", "clean"}: -3000} {
		contests, err := contestsOf(model.Task{Kind: model.TwoClasses, Labels: labels[:]}, []string{"clean"}, nil)
		must(t, err)
		logs, logit := make([]float64, 2), make([]float64, 1)
		contests[0].read(logs, []float32{3000}) // far past where exp overflows
		if contests[0].write(logit, logs); logit[0] != want {
			t.Errorf("%v: got %v", labels, logit)
		}
	}
}

func TestLoadRefuses(t *testing.T) {
	for want, c := range map[string]struct {
		folder modeltest.Checkpoint
		Settings
	}{
		"do not belong together": {folder: modeltest.TwoClasses().With("config.json", "vocab_size", "30")},
		"predicts amounts":       {folder: modeltest.TwoClasses().With("config.json", "problem_type", `"regression"`)},
		"none for id 1":          {folder: modeltest.TwoClasses().With("config.json", "id2label", `{"0":"a","2":"b"}`)},
		"its head has the label": {folder: modeltest.ManyClasses()},
		"at most 16 tokens":      {modeltest.TwoClasses(), Settings{Window: 17}},
		"must be at least 8":     {modeltest.TwoClasses(), Settings{Window: -1}},
		`"int4"`:                 {modeltest.TwoClasses(), Settings{Precision: "int4"}},
		`"skip"`:                 {modeltest.TwoClasses(), Settings{LongText: "skip"}},
	} {
		delete(c.folder, "model.safetensors") // each is known without the weights
		if _, err := LoadClassifier(Source{Folder: c.folder}, c.Settings, twoClasses, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWeightsThatAreNoNumbersGiveNoScore(t *testing.T) {
	for _, precision := range cpu.Precisions {
		c := classifier(t, modeltest.TwoClasses().WithNaN(), Settings{Precision: precision})
		if err := c.Logits(t.Context(), []model.Comment{{Text: "aaj"}}, model.NewMatrix(1, 1), 0); !errors.Is(err, errNotFinite) {
			t.Errorf("%s: got %v", precision, err)
		}
	}
}

func TestReadsKnowsWhatTheVocabularyLacks(t *testing.T) {
	c := classifier(t, modeltest.TwoClasses(), Settings{})
	for text, want := range map[string]bool{"aaj kal": true, "😂 123": true, "bewakoof है": true, "नमस्ते दोस्त aaj": false} {
		if got := c.Reads(text); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
