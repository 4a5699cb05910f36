package catalog

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/classifier/neural"
	"github.com/tameez/tameez/internal/encoder/transformer"
	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/optim"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model/modeltest"
)

const tinyBERT = `"hidden_size": 48, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2`

// tinyConfigs gives a recipe's checkpoint a stand-in of the same architecture. The rest are BERTs.
var tinyConfigs = map[string]string{
	"FacebookAI/xlm-roberta-base": `"model_type": "xlm-roberta", "type_vocab_size": 1, "pad_token_id": 0, ` + tinyBERT,
	"microsoft/mpnet-base":        `"model_type": "mpnet", ` + tinyBERT,
	"microsoft/deberta-v3-small":  `"model_type": "deberta-v2", "pooler_hidden_size": 48, "relative_attention": true, "pos_att_type": "p2c|c2p", ` + tinyBERT,
	"sarvamai/sarvam-1":           `"model_type": "llama", ` + tinyBERT,
	"facebook/mbart-large-50": `"model_type": "mbart", "d_model": 48, "pad_token_id": 0, "eos_token_id": 3, "encoder_layers": 1, "decoder_layers": 1,
		"encoder_attention_heads": 2, "decoder_attention_heads": 2, "encoder_ffn_dim": 48, "decoder_ffn_dim": 48`,
}

// tinyCheckpoint writes an untrained encoder that has the words of modeltest.Rows in its vocabulary.
func tinyCheckpoint(t testing.TB, like string) string {
	files := modeltest.TwoClasses()
	files["config.json"].Data = []byte(`{"vocab_size": 39, "max_position_embeddings": 32, ` + cmp.Or(tinyConfigs[like], `"model_type": "bert", `+tinyBERT) + `}`)
	config, err := arch.ReadConfig(files)
	must(t, err)
	files["model.safetensors"].Data = untrained(t, config.Encoder())
	dir := filepath.Join(t.TempDir(), "tiny")
	must(t, os.CopyFS(dir, files))
	return dir
}

// untrained gives a file of random weights for a graph.
func untrained(t testing.TB, out *tensor.Tensor) []byte {
	var tensors []safetensors.Source
	for _, p := range tensor.Params(out) {
		start := nn.Init{Deviation: 0.1}
		if strings.Contains(p.Name, "word_embeddings") { // so that words outweigh their positions
			start.Deviation = 0.4
		}
		tensors = append(tensors, safetensors.Source{Name: p.Name, Shape: p.Shape, Read: start.Fresh(out, p).Read})
	}
	var weights bytes.Buffer
	must(t, safetensors.Write(&weights, tensors))
	return weights.Bytes()
}

// shrink fits a recipe to a few hundred rows, and keeps its method.
func shrink(t testing.TB, r *Recipe) {
	if r.GBDT != nil {
		r.GBDT.Trees, r.GBDT.Rate, r.GBDT.Leaves, r.GBDT.LeastRows = 150, 0.3, 6, 10
	}
	switch {
	case r.Vectors != nil:
		shrinkVectors(r)
	case r.Neural != nil:
		shrinkTransformer(t, r)
	case r.Transformer != nil:
		r.Transformer.Checkpoint, r.Transformer.LongText = tinyCheckpoint(t, ""), transformer.Cut
	}
}

// shrinkVectors thins out no word, as every word of so small a vocabulary is a common one.
func shrinkVectors(r *Recipe) {
	r.Vectors.Width, r.Vectors.Sample, r.Vectors.Epochs = 24, 0, min(r.Vectors.Epochs, 10)
	if r.Neural != nil {
		r.Neural.Hidden, r.Train.Rate, r.Train.Epochs = 24, 1e-2, 5
	}
	if r.Train.Optimiser == optim.SGD {
		r.Train.Rate = 0.1
	}
}

func shrinkTransformer(t testing.TB, r *Recipe) {
	s := r.Transformer
	s.Checkpoint, s.Window, s.Dropout = tinyCheckpoint(t, s.Checkpoint), 24, new(float32(0.02))
	if s.FrozenLayers == "9" {
		s.FrozenLayers = "1"
	}
	r.Neural.Hidden, r.Train.Rate, r.Train.Batch, r.Train.Epochs = 32, 4e-3, 16, 8
	if r.Name != "minilm" { // it alone gets the harder tasks, and the awkward comments' thousands of windows
		r.Train.Epochs, s.LongText = 4, transformer.Cut
	}
	if s.FrozenLayers == "all" { // an untrained encoder's first token tells a head too little
		r.Neural.Head, r.Neural.Dropout, r.Train.Rate, r.Train.Epochs = neural.Mean, 0, 5e-2, 8
	}
}
