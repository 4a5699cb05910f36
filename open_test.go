package tameez_test

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tameez/tameez"
	"github.com/tameez/tameez/internal/model/modeltest"
)

func useHub(t *testing.T) {
	t.Setenv("HF_ENDPOINT", modeltest.Hub(t, map[string]modeltest.Checkpoint{
		"tiny/two": modeltest.TwoClasses(), "tiny/many": modeltest.ManyClasses(), "tiny/spoilt": modeltest.TwoClasses().WithNaN(),
	}))
	t.Setenv("HF_HOME", t.TempDir())
	for _, name := range []string{"HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN", "HF_HUB_DISABLE_PROGRESS_BARS"} {
		t.Setenv(name, "")
	}
}

func TestACheckpointFromTheHubIsAModelLikeAnyOther(t *testing.T) {
	useHub(t)
	if _, err := tameez.Load("tiny/two"); err == nil || !strings.Contains(err.Error(), "not a folder") {
		t.Errorf("Load gave %v", err)
	}
	var arrived []string
	m, err := tameez.Open(t.Context(), "tiny/two", tameez.OpenOptions{Progress: func(file string, done, total int64) {
		if done == total {
			arrived = append(arrived, file)
		}
	}})
	if must(t, err); !slices.Contains(arrived, "model.safetensors") {
		t.Errorf("progress was told of %v", arrived)
	}
	report, err := m.Evaluate(t.Context(), examples(700, 1), tameez.EvaluateOptions{})
	if must(t, err); report.Accuracy < 0.99 || len(report.Warnings) > 0 || m.Mask("sh1t") != "****" {
		t.Errorf("accuracy %v, with the warnings %q and the mask %q", report.Accuracy, report.Warnings, m.Mask("sh1t"))
	}
	dir := t.TempDir()
	must(t, m.Save(dir))
	saved, err := tameez.Load(dir)
	if must(t, err); !reflect.DeepEqual(scoreOne(t, saved, "gadha"), scoreOne(t, m, "gadha")) {
		t.Error("the saved copy scores differently")
	}
	if _, err := m.With(tameez.Options{Allow: []string{"gadha"}}); err == nil {
		t.Error("an allow-list that changes no score was accepted")
	}
	if _, _, err := tameez.Train(t.Context(), examples(100, 1), tameez.TrainOptions{From: m}); err == nil || !strings.Contains(err.Error(), "has no recipe") {
		t.Errorf("Train gave %v", err)
	}
}

func TestScoreFailsRatherThanGiveNoNumber(t *testing.T) {
	useHub(t)
	m, err := tameez.Open(t.Context(), "tiny/spoilt", tameez.OpenOptions{Precision: "float32"})
	must(t, err)
	if results, err := m.Score(t.Context(), []tameez.Comment{{Text: "aaj"}}); results != nil || err == nil || !strings.Contains(err.Error(), "not a number") {
		t.Errorf("got %v, %v", results, err)
	}
}

func TestEmbedKeepsOrderAcrossBatches(t *testing.T) {
	useHub(t)
	e, err := tameez.OpenEmbedder(t.Context(), "tiny/many", tameez.OpenOptions{Precision: "float32", LongText: "cut"})
	must(t, err)
	want, texts := modeltest.Reference(t), make([]string, 1100)
	for i := range texts {
		texts[i] = want.Comments[i%7].Text
	}
	vectors, err := e.Embed(t.Context(), texts)
	must(t, err)
	for i := range texts {
		if !slices.EqualFunc(vectors[i], want.Vectors[i%7], func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }) {
			t.Fatalf("text %d has the vector %v", i, vectors[i])
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, embedding := e.Embed(ctx, texts)
	if _, opening := tameez.Open(ctx, "tiny/two", tameez.OpenOptions{}); !errors.Is(embedding, context.Canceled) || !errors.Is(opening, context.Canceled) {
		t.Errorf("after the context ended: %v and %v", embedding, opening)
	}
}

func TestVectorsFromUnlabelledTextGiveAWordsNeighbours(t *testing.T) {
	var examples []tameez.Example
	for _, row := range modeltest.Rows(100, 1) {
		examples = append(examples, tameez.Example{Comment: tameez.Comment{Text: row["text"]}, Label: row["label"]})
	}
	o := tameez.TrainOptions{Recipe: "word2vec-logreg", Set: []string{"vectors.width=16", "vectors.sample=0"}}
	for _, comment := range modeltest.Talk(900) {
		o.Unlabelled = append(o.Unlabelled, comment.Text)
	}
	m, _, err := tameez.Train(t.Context(), examples, o)
	must(t, err)
	dir := filepath.Join(t.TempDir(), "model")
	must(t, m.Save(dir))
	e, err := tameez.OpenEmbedder(t.Context(), dir, tameez.OpenOptions{})
	must(t, err)
	found, err := e.Nearest(t.Context(), "Idiot", 1)
	if must(t, err); len(found) != 1 || !slices.Contains([]string{"moron", "gadha", "bewakoof"}, found[0].Word) {
		t.Errorf("got %v", found)
	}
}
