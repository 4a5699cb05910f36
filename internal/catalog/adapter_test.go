package catalog

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tameez/tameez/internal/hub/peft"
	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model/modeltest"
)

type shapes map[string][]int

// adapterOn is a PEFT folder for a base like modeltest's, with three labels unless more says otherwise.
func adapterOn(base, settings string, more shapes) modeltest.Checkpoint {
	const query = "bert.encoder.layer.0.attention.self.query"
	all := shapes{query + ".lora_A.weight": {1, 16}, query + ".lora_B.weight": {16, 1}, "classifier.weight": {3, 16}, "classifier.bias": {3}}
	maps.Copy(all, more)
	var tensors []safetensors.Source
	for _, name := range slices.Sorted(maps.Keys(all)) {
		tensors = append(tensors, safetensors.Source{Name: "base_model.model." + name, Shape: all[name], Read: func(dst []float32, _ int) {
			for i := range dst {
				dst[i] = float32(i%7-3) / 10
			}
		}})
	}
	var weights bytes.Buffer
	_ = safetensors.Write(&weights, tensors) // a buffer takes it all
	config := fmt.Appendf(nil, `{"peft_type": "LORA", "task_type": "SEQ_CLS", "r": 1, "base_model_name_or_path": %q%s}`, base, settings)
	return modeltest.Checkpoint{peft.ConfigFile: {Data: config}, "adapter_model.safetensors": {Data: weights.Bytes()}}
}

func TestAnAdapterOnTheHubFindsItsBaseAndItsCopyNeedsNeither(t *testing.T) {
	named := adapterOn("bert-base-cased", `, "revision": "`+modeltest.Commit+`"`, nil)
	named[configFile] = modeltest.SeveralLabels()[configFile]
	t.Setenv("HF_ENDPOINT", modeltest.Hub(t, map[string]modeltest.Checkpoint{
		"google-bert/bert-base-cased": modeltest.TwoClasses(), "tiny/named": named, "tiny/numbered": adapterOn("google-bert/bert-base-cased", "", nil),
	}))
	for id, want := range map[string]string{"tiny/named": "several_labels [threat clean insult]", "tiny/numbered": "many_classes [LABEL_0 LABEL_1 LABEL_2]"} {
		t.Setenv("HF_HUB_CACHE", t.TempDir())
		m, err := Open(t.Context(), id, Options{})
		must(t, err)
		dir := saved(t, m)
		t.Setenv("HF_HUB_CACHE", t.TempDir())
		copied, err := Load(dir)
		must(t, err)
		comments := modeltest.Reference(t).Comments
		if got := fmt.Sprint(m.Kind, " ", m.Labels); got != want || !slices.Equal(score(t, m, comments, 0).Data, score(t, copied, comments, 0).Data) {
			t.Errorf("%s: got %s, want %s and a copy with its scores", id, got, want)
		}
	}
}

func TestAnAdapterNeverScoresWithWeightsThatNobodyTrained(t *testing.T) {
	const rows = "bert.embeddings.word_embeddings.token_adapter.trainable_tokens_delta"
	bare := tinyCheckpoint(t, "") // it has no pooler
	whole := filepath.Join(t.TempDir(), "base")
	must(t, os.CopyFS(whole, modeltest.TwoClasses()))
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	for want, folder := range map[string]modeltest.Checkpoint{
		"has the weight bert.pooler.dense.weight": adapterOn(bare, "", shapes{"classifier.weight": {3, 48}}),
		"has an embedding for token 39":           adapterOn(whole, `, "trainable_token_indices": [40]`, shapes{rows: {1, 16}}),
		"trainable tokens do not fit":             adapterOn(whole, `, "trainable_token_indices": [4]`, shapes{rows: {1, 8}}),
		"correct base_model_name_or_path":         adapterOn(whole+"-gone", "", nil),
		"not in the hub's cache: load the model":  adapterOn("tiny/two", "", nil),
	} {
		dir := filepath.Join(t.TempDir(), "adapter")
		must(t, os.CopyFS(dir, folder))
		if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := LoadFS(fstest.MapFS(adapterOn(whole, "", nil))); err == nil {
		t.Error("an adapter that is not on disk read a folder that is")
	}
}
