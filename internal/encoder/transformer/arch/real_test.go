//go:build checkpoints

package arch

import (
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub"
)

func TestRealModelsAgreeWithTransformers(t *testing.T) {
	const bert = "cross-encoder/ms-marco-MiniLM-L6-v2"
	ids := []string{
		bert,
		"distilbert/distilbert-base-uncased-finetuned-sst-2-english",
		"facebook/bart-large-mnli",
		"google-bert/bert-base-multilingual-cased",
		"FacebookAI/xlm-roberta-base",
		"HuggingFaceTB/SmolLM2-135M-Instruct",
		"sentence-transformers/all-mpnet-base-v2",
		"sentence-transformers/all-MiniLM-L6-v2",
		"sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
	}
	for i, line := range python(t, len(ids), nil, "models.py", ids...) {
		folder := must(hub.Open(t.Context(), ids[i], hub.Options{}))(t)
		graphs := graphsOf(t, ids[i], folder, decode[reference](t, line))
		for _, g := range graphs {
			t.Run(g.name, func(t *testing.T) { g.compare(t, g.run(t, cpu.Options{Precision: cpu.Float32, Threads: 2}), 1e-3) })
			if g.out.Rows.Kind != tensor.Tokens {
				t.Run(g.name+"/int8", func(t *testing.T) { nearInInt8(t, g) })
			}
			debug.FreeOSMemory() // one model at a time is enough to hold
		}
		if ids[i] == bert {
			t.Run("onnx", func(t *testing.T) { compareONNX(t, graphs, 1e-3) })
		}
	}
}

// nearInInt8 holds the default precision's error to a small share of the results' own size.
func nearInInt8(t *testing.T, g graph) {
	var errors, sizes float64
	got := g.run(t, cpu.Options{})
	for i, x := range g.texts {
		for j, want := range g.want(x) {
			errors, sizes = errors+math.Pow(float64(got[i*g.out.Width+j]-want), 2), sizes+float64(want*want)
		}
	}
	share := math.Sqrt(errors / sizes)
	if t.Logf("the error is %.3f of the size", share); !(share < 0.05) {
		t.Error("the limit is 0.05")
	}
}

func TestRealMaskedHeadsAreLoadedWhole(t *testing.T) {
	for _, id := range []string{"google-bert/bert-base-multilingual-cased", "FacebookAI/xlm-roberta-base"} {
		folder := must(hub.Open(t.Context(), id, hub.Options{}))(t)
		c := must(ReadConfig(folder))(t)
		if _, fresh := bindTraining(t, c, must(c.MaskedLanguage())(t), folder, 1); fresh != nil {
			t.Errorf("%s: %v are fresh", id, fresh)
		}
	}
}

func TestTransformersBuildsOurGraphsFromChangedConfigs(t *testing.T) {
	type model struct {
		Labels []string
		Shapes map[string][]int
	}
	var files []string
	var ours []model
	add := func(c *Config, out *tensor.Tensor) {
		m := model{c.Labels, map[string][]int{}}
		for _, p := range tensor.Params(out) {
			m.Shapes[p.Name] = p.Shape
		}
		file := filepath.Join(t.TempDir(), configFile)
		if err := os.WriteFile(file, c.JSON(), 0o600); err != nil {
			t.Fatal(err)
		}
		files, ours = append(files, file), append(ours, m)
	}
	for _, name := range fixtureNames(t) {
		c := changed(t, fixture(name), Changes{Labels: []string{"none", "hate", "abuse", "sarcasm"}, ProblemType: MultiLabel, Vocab: 43, Dropout: new(float32)})
		add(c, must(c.Classifier([]int32{0, 2}))(t))
		if c, err := c.With(Changes{Masked: true}); err == nil {
			add(c, must(c.MaskedLanguage())(t))
		}
	}
	for i, line := range python(t, len(files), nil, "models_shapes.py", files...) {
		theirs := decode[model](t, line)
		for name, shape := range ours[i].Shapes {
			if !slices.Equal(shape, theirs.Shapes[name]) || !slices.Equal(ours[i].Labels, theirs.Labels) {
				t.Errorf("%s is %v for %v, and %v for %v in transformers", name, shape, ours[i].Labels, theirs.Shapes[name], theirs.Labels)
			}
		}
	}
}
