//go:build checkpoints

package arch

import (
	"runtime/debug"
	"testing"

	"github.com/tameez/tameez/internal/engine/cpu"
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
			debug.FreeOSMemory() // one model at a time is enough to hold
		}
		if ids[i] == bert {
			t.Run("onnx", func(t *testing.T) { compareONNX(t, graphs, 1e-3) })
		}
	}
}
