package catalog

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/text/lexicon"
)

func reload(t *testing.T, m *Model) *Model {
	dir := filepath.Join(t.TempDir(), "model")
	must(t, m.Save(dir))
	again, err := Load(dir)
	must(t, err)
	return again
}

func TestHashTellsModelsApartAndSurvivesSaving(t *testing.T) {
	sure := func(m *Model, err error) *Model {
		must(t, err)
		return m
	}
	trained := func(recipe string) *Model {
		return subject{recipe: recipe, columns: []string{"label"}}.train(t, 200, 1)
	}
	ngram := trained("ngram")
	loaded := reload(t, ngram)
	otherWeights := modeltest.TwoClasses()
	weights := otherWeights["model.safetensors"]
	weights.Data = append([]byte{}, weights.Data...)
	weights.Data[len(weights.Data)-4]++

	seen := map[string]string{}
	for name, m := range map[string]*Model{
		"n-grams":       ngram,
		"trees":         trained("word2vec-gbdt"),
		"fine-tuned":    trained("minilm"),
		"threshold":     sure(loaded.WithThreshold(0.123)),
		"prevalence":    sure(loaded.AtPrevalence(0.02)),
		"added word":    sure(loaded.WithWords([]lexicon.Term{{Text: "zorp"}}, nil)),
		"allowed word":  sure(loaded.WithWords(nil, []string{"zorp"})),
		"checkpoint":    pretrained(t, modeltest.TwoClasses(), Options{}),
		"precision":     pretrained(t, modeltest.TwoClasses(), Options{Precision: cpu.Float32}),
		"other weights": pretrained(t, otherWeights, Options{}),
	} {
		hash := m.Hash()
		if other, taken := seen[hash]; taken {
			t.Errorf("%s and %s share the hash %s", name, other, hash)
		}
		seen[hash] = name
		if again := reload(t, m).Hash(); again != hash {
			t.Errorf("%s: %s, and %s once reloaded", name, hash, again)
		}
	}
}

func TestHashIgnoresWhereACheckpointLies(t *testing.T) {
	want := pretrained(t, modeltest.TwoClasses(), Options{}).Hash()
	dir := filepath.Join(t.TempDir(), "copy")
	must(t, os.CopyFS(dir, modeltest.TwoClasses()))
	m, err := Load(dir)
	must(t, err)
	if m.Hash() != want {
		t.Errorf("got %s, want %s", m.Hash(), want)
	}
}
