package catalog

import (
	"bytes"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/hub/checkpoint"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/model/recipe"
	"github.com/tameez/tameez/internal/train"
)

// tuning trains in float32, on two classes.
func tuning(t *testing.T, name string, sets ...string) Training {
	training := subject{recipe: name, columns: []string{"label"}}.training(t, 400, 1)
	must(t, training.Recipe.SetPrecision(cpu.Float32))
	must(t, recipe.Set(&training.Recipe, sets))
	return training
}

func trained(t *testing.T, training Training) *Model {
	t.Helper()
	m, err := Train(t.Context(), training)
	must(t, err)
	return m
}

func saved(t *testing.T, m *Model) string {
	dir := filepath.Join(t.TempDir(), "model")
	must(t, m.Save(dir))
	return dir
}

// The best check scores with adapters beside the weights, and the saved model with all merged.
func TestTheSavedModelIsTheOneThatWasChosen(t *testing.T) {
	for _, sets := range [][]string{
		{"muril-top"}, {"muril-lora"}, {"muril-qlora-all"}, {"sarvam"}, {"xlmr-bilstm", "text.urls=token"},
		{"muril-top", "transformer.quantise=nf4"}, {"muril-lora", "transformer.freeze_added=true", "neural.head=own"},
		{"mbart", "transformer.adapter.rank=4", "text.language_tag=true"},
	} {
		t.Run(strings.Join(sets, " "), func(t *testing.T) {
			training := tuning(t, sets[0], append(sets[1:], "train.epochs=3")...)
			m, err := Load(saved(t, trained(t, training)))
			must(t, err)
			logits, err := training.LogitsOf(t.Context(), "", m.predictor, training.Val)
			must(t, err)
			chosen := m.History[slices.IndexFunc(m.History, func(trial model.Trial) bool { return trial.Chosen })]
			if got := train.Loss(m.Kind, logits, training.Val); math.Abs(got-chosen.ValLoss) > 1e-3*got {
				t.Errorf("its loss is %v, and was %v", got, chosen.ValLoss)
			}
		})
	}
}

func valuesOf(t *testing.T, dir, name string) []float32 {
	weights, err := checkpoint.Open(os.DirFS(dir))
	must(t, err)
	tensor, found := weights.Tensor(name)
	if !found {
		t.Fatalf("there is no %s in %q", name, weights.Names())
	}
	values := make([]float32, tensor.Shape()[0]*tensor.Shape()[1])
	tensor.Read(values, 0)
	return values
}

func TestFreezingSparesAllButTheTopAndTheAddedTokens(t *testing.T) {
	const table, query = "bert.embeddings.word_embeddings.weight", ".attention.self.query.weight"
	training := tuning(t, "muril-top", "transformer.freeze_added=false")
	base, result := training.Recipe.Transformer.Checkpoint, filepath.Join(saved(t, trained(t, training)), "checkpoint")
	for layer, frozen := range map[string]bool{"bert.encoder.layer.0": true, "bert.encoder.layer.1": false} {
		if slices.Equal(valuesOf(t, base, layer+query), valuesOf(t, result, layer+query)) != frozen {
			t.Errorf("%s is frozen: %v", layer, !frozen)
		}
	}
	unmoved := filepath.Join(saved(t, trained(t, tuning(t, "muril-top"))), "checkpoint")
	old, grown, first := valuesOf(t, base, table), valuesOf(t, result, table), valuesOf(t, unmoved, table)
	if len(grown) != len(old)+8*48 || !slices.Equal(old, grown[:len(old)]) || slices.Equal(grown, first) {
		t.Errorf("the table went from %d values to %d; the added rows moved: %v", len(old), len(grown), !slices.Equal(grown, first))
	}
}

func TestTextStepsComeBeforeTheTokenizer(t *testing.T) {
	m, err := Load(saved(t, trained(t, tuning(t, "muril-lora"))))
	must(t, err)
	scores := score(t, m, []model.Comment{
		{Text: "idiot https://a.example/x"}, {Text: "idiot http://thanks.example/lovely"}, {Text: "idiot @someone"},
	}, 1).Data
	if scores[0] != scores[1] || scores[0] == scores[2] {
		t.Errorf("two links and a mention score %v", scores)
	}
}

func TestContextIsReadOnlyIfItWasLearnt(t *testing.T) {
	training := tuning(t, "mbert")
	for i := range training.Train.Comments {
		training.Train.Comments[i].Context = ""
	}
	scores := score(t, trained(t, training), []model.Comment{{Text: "thanks"}, {Text: "thanks", Context: "idiot"}}, 1).Data
	if scores[0] != scores[1] {
		t.Errorf("the scores are %v", scores)
	}
}

func TestAnAdapterKeepsACopyOfALocalBase(t *testing.T) {
	training := tuning(t, "muril-qlora")
	m := trained(t, training)
	dir := saved(t, m)
	must(t, os.RemoveAll(training.Recipe.Transformer.Checkpoint))
	reloaded, err := Load(dir)
	must(t, err)
	if !maps.EqualFunc(files(t, m), files(t, reloaded), bytes.Equal) || !IsModelFile(filepath.Join(dir, baseFolder, "model.safetensors")) {
		t.Error("the copy is no part of the model")
	}
}

func TestLoadFindsAnAdaptersBaseInTheCacheOrNotAtAll(t *testing.T) {
	t.Setenv("HF_ENDPOINT", modeltest.Hub(t, map[string]modeltest.Checkpoint{"tiny/two": modeltest.TwoClasses()}))
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	dir := saved(t, trained(t, tuning(t, "muril-lora", "transformer.checkpoint=tiny/two", "transformer.window=16")))
	m, err := Load(dir)
	must(t, err)
	if _, copied := files(t, m)[baseFolder+"model.safetensors"]; copied || m.Recipe.Transformer.Commit != modeltest.Commit {
		t.Errorf("the base is copied: %v; its commit is %q", copied, m.Recipe.Transformer.Commit)
	}
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), "not in the hub's cache") {
		t.Errorf("Load gave %v", err)
	}
	_, err = Open(t.Context(), dir, Options{})
	must(t, err)
}

func TestGoingOnStartsFromTheTrainedWeights(t *testing.T) {
	for _, c := range []struct {
		recipe string
		sets   []string
	}{{"mbert-bilstm", nil}, {"muril-qlora", nil}, {"mbert", []string{"transformer.adapter.rank=4"}}} {
		training := tuning(t, c.recipe)
		from := trained(t, training)
		var err error
		training.From = from
		training.Recipe, err = from.NextRecipe(append(c.sets, "train.rate=1e-12", "train.epochs=1"))
		must(t, err)
		next, err := Load(saved(t, trained(t, training)))
		must(t, err)
		want, got := score(t, from, training.Val.Comments, 1), score(t, next, training.Val.Comments, 1)
		if !slices.EqualFunc(want.Data, got.Data, func(a, b float64) bool { return math.Abs(a-b) < 1e-3 }) {
			t.Errorf("%s: a run that learns nothing changed the scores", c.recipe)
		}
	}
}

func TestGoingOnStartsFromTheWindowThatWasAskedFor(t *testing.T) {
	m, err := Load(saved(t, trained(t, tuning(t, "deberta-half", "transformer.covers=0.5"))))
	must(t, err)
	next, err := m.NextRecipe(nil)
	if must(t, err); m.Recipe.Transformer.Window >= 24 || next.Transformer.Window != 24 {
		t.Errorf("a window of 24 shrank to %d, and goes on as %d", m.Recipe.Transformer.Window, next.Transformer.Window)
	}
}

func TestHarmOfRounding(t *testing.T) {
	task, val := tasks["two classes"].examples(t, 1000, 1)
	logits := func(flipped int, sureness float64) model.Matrix {
		m := model.NewMatrix(val.Len(), 1)
		for row := range m.Data {
			m.Data[row] = 4*val.Targets.Data[row] - 2
			if row%10 == 0 { // these are doubtful
				m.Data[row] *= sureness
			}
			if row%10 == 0 && row < 10*flipped {
				m.Data[row] *= -1
			}
		}
		return m
	}
	settings := train.Settings{ThresholdGoal: train.Accuracy}
	for want, rough := range map[string]model.Matrix{"": logits(0, 0.5), "changes the label of 2.0%": logits(20, 0.5), "raises the loss": logits(4, 0.5)} {
		if got := harmOfRounding(task, settings, val, logits(0, 0.5), rough); !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
