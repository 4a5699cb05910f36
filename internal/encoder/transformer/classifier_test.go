package transformer

import (
	"errors"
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
		if err := c.Logits(t.Context(), []model.Comment{{Text: "aaj"}}, model.NewMatrix(1, 1), 0); !errors.Is(err, cpu.ErrNotFinite) {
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
