package peft

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/lora"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub/safetensors"
)

const models = "../../encoder/transformer/arch/testdata/"

var (
	classifiers = []string{"bart", "bert", "deberta-v2", "deberta-v3", "distilbert", "llama", "mbart", "mpnet", "roberta", "xlm-roberta"}
	testConfig  = Config{"org/base", "abc", lora.Settings{Rank: 3, Alpha: 5, Dropout: 0.1, RankStabilised: true}}
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func decode[T any](t testing.TB, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// tiny is a classifier whose graph and texts may have more tokens than its checkpoint.
type tiny struct {
	out   *tensor.Tensor
	base  tensor.Weights
	vocab int
	texts [][]int32
}

func loadTiny(t *testing.T, name string, added int) *tiny {
	folder := os.DirFS(models + name)
	inputs := decode[struct {
		Frame []int32
		Texts []struct{ IDs []int32 }
	}](t, must(fs.ReadFile(folder, "reference.json"))(t))
	config := must(arch.ReadConfig(folder))(t)
	m := &tiny{base: must(config.Bind(must(config.Classifier(inputs.Frame))(t), folder))(t), vocab: config.Vocab + added}
	keys := decode[map[string]json.RawMessage](t, must(fs.ReadFile(folder, "config.json"))(t))
	keys["vocab_size"] = must(json.Marshal(m.vocab))(t)
	config = must(arch.ReadConfig(fstest.MapFS{"config.json": {Data: must(json.Marshal(keys))(t)}}))(t)
	m.out, m.texts = must(config.Classifier(inputs.Frame))(t), [][]int32{inputs.Texts[0].IDs, inputs.Texts[1].IDs}
	m.texts[0][2] = int32(m.vocab - 1)
	return m
}

func (m *tiny) logits(t *testing.T, out *tensor.Tensor, weights tensor.Weights) []float32 {
	batch := tensor.Batch{IDs: slices.Concat(m.texts...), Ends: []int{len(m.texts[0]), len(m.texts[0]) + len(m.texts[1])}}
	batch.Types = make([]int32, len(batch.IDs))
	logits := make([]float32, len(m.texts)*out.Width)
	if err := must(cpu.Compile(out, weights, cpu.Options{Precision: cpu.Float32}))(t).Run(t.Context(), &batch, logits, 1); err != nil {
		t.Fatal(err)
	}
	return logits
}

func (m *tiny) logitsWith(t *testing.T, folder fs.FS) []float32 {
	return m.logits(t, m.out, must(must(Read(folder))(t).Merge(m.out, m.base))(t))
}

// train adapts the layers, and makes up the head, the words, and the first layer's biases.
func (m *tiny) train(t *testing.T) (folder fstest.MapFS, logits []float32) {
	inLayers := func(name string) bool { return strings.Contains(name, ".layer.") || strings.Contains(name, ".layers.") }
	out, weights, changed := lora.Attach(m.out, testConfig.Settings, inLayers), maps.Clone(m.base), map[string]bool{}
	random := rand.New(rand.NewPCG(1, 2))
	for _, p := range tensor.Params(out) {
		top, _, _ := strings.Cut(p.Name, ".")
		changed[p.Name] = lora.IsAdapter(p.Name) || p.Shape[0] == m.vocab || strings.Contains(p.Name, "pooler") ||
			top == "classification_head" || slices.Contains(usualHeads, top) || strings.Contains(p.Name, ".0.") && strings.HasSuffix(p.Name, "bias")
		if changed[p.Name] {
			values := make(tensor.Floats, p.Size())
			for i := range values {
				values[i] = float32(random.NormFloat64() / 5)
			}
			weights[p.Name] = values
		}
	}
	folder = fstest.MapFS{}
	for name, data := range must(testConfig.Files(out, weights, func(name string) bool { return changed[name] }, Tokens{}))(t) {
		folder[name] = &fstest.MapFile{Data: data}
	}
	return folder, m.logits(t, out, weights)
}

func near(t *testing.T, what string, got, want []float32) {
	t.Helper()
	worst := 0.0
	for i := range max(len(got), len(want)) {
		worst = max(worst, math.Abs(float64(got[i]-want[i])))
	}
	if t.Logf("%s: off by %.2g at most", what, worst); !(worst < 1e-4) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line with %q", err, words)
	}
}

func TestAWrittenFolderScoresTheSameWhenRead(t *testing.T) {
	for _, name := range classifiers {
		m := loadTiny(t, name, 3)
		folder, want := m.train(t)
		near(t, name, m.logitsWith(t, folder), want)
		if got := must(Read(folder))(t).Config; got != testConfig {
			t.Errorf("got %v, want %v", got, testConfig)
		}
	}
}

func TestWhatPEFTCouldNotLoadIsNotWritten(t *testing.T) {
	m, always := loadTiny(t, "roberta", 0), func(string) bool { return true }
	_, err := testConfig.Files(m.out, m.base, always, Tokens{})
	wantError(t, err, "no adapters")
	_, err = testConfig.Files(lora.Attach(m.out, testConfig.Settings, always), m.base, always, Tokens{})
	wantError(t, err, "classifier.dense")
}

const plainConfig = `{"peft_type": "LORA", "task_type": "SEQ_CLS", "base_model_name_or_path": "org/base", "r": 1`

func TestSettingsThatWouldChangeScoresAreRefused(t *testing.T) {
	for setting, words := range map[string]string{
		`"use_dora": true`:              "use_dora",
		`"rank_pattern": {"query": 2}`:  "rank_pattern",
		`"alpha_pattern": {"query": 2}`: "alpha_pattern",
		`"fan_in_fan_out": true`:        "fan_in_fan_out",
		`"lora_bias": true`:             "lora_bias",
		`"trainable_token_indices": 0`:  "trainable_token_indices",
		`"next\nyear": 0`:               `next\nyear`,
		`"init_lora_weights": "pissa"`:  "init_lora_weights",
		`"peft_type": "IA3"`:            "IA3",
		`"task_type": "TOKEN_CLS"`:      "TOKEN_CLS",
		`"task_type": ""`:               "task_type",
		`"base_model_name_or_path": ""`: "base_model_name_or_path",
		`"r": 0`:                        "at least 1",
		`"r": "8"`:                      ": r has the wrong type",
		`"r"`:                           "not a JSON object",
	} {
		_, err := Read(fstest.MapFS{ConfigFile: {Data: []byte(plainConfig + "," + setting + "}")}})
		wantError(t, err, words)
	}
}

func TestOnlyAFolderWithoutAConfigIsNoAdapter(t *testing.T) {
	if _, err := Read(fstest.MapFS{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an empty folder gives %v", err)
	}
	_, err := Read(fstest.MapFS{ConfigFile: {Data: []byte(plainConfig + `, "use_dora": false, "rank_pattern": { }}`)}})
	if wantError(t, err, weightsFile); errors.Is(err, fs.ErrNotExist) {
		t.Error("an adapter without weights passes for no adapter")
	}
}

func TestEveryTensorNeedsItsPlace(t *testing.T) {
	const query = keyPrefix + "bert.encoder.layer.0.attention.self.query"
	m := loadTiny(t, "bert", 0)
	for key, words := range map[string]string{
		query + ".lora_A.weight":                                       "only one of",
		query + ".lora_B.weight":                                       "calls for [24 1]",
		query + ".lora_magnitude_vector":                               "no place",
		keyPrefix + "bert.encoder.layer.2.output.dense.lora_A.weight":  "no place",
		keyPrefix + "classifier.original_module.weight":                "no place",
		keyPrefix + "classifier.weight":                                "calls for [3 24]",
		keyPrefix + "bert.embeddings.word_embeddings.lora_embedding_A": "adapts embeddings",
		keyPrefix + "bert.embeddings.word_embeddings" + rowsSuffix:     "trainable_token_indices does not match",
		"classifier.weight":                                            "no place",
	} {
		var file safetensors.File
		safetensors.Put(&file, key, make([]float32, 24), 1, 24)
		adapter, err := Read(fstest.MapFS{ConfigFile: {Data: []byte(plainConfig + "}")}, weightsFile: {Data: file.Bytes()}})
		if err == nil {
			_, err = adapter.Merge(m.out, m.base)
		}
		wantError(t, err, words)
	}
}

func FuzzConfig(f *testing.F) {
	f.Add([]byte(plainConfig + `, "lora_alpha": 1.5, "lora_dropout": 0.1, "revision": null, "auto_mapping": {"base_model_class": "A"}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if c, err := parseConfig(data); err != nil {
			wantError(t, err, "; ")
		} else if again := must(parseConfig(must(c.encode(nil, nil, Tokens{}))(t)))(t); again != c {
			t.Errorf("%v came back as %v", c, again)
		}
	})
}
