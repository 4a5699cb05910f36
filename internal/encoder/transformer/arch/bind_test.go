package arch

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub/checkpoint"
)

func bindClassifier(t *testing.T, folder fs.FS) error {
	c := must(ReadConfig(folder))(t)
	_, err := c.Bind(must(c.Classifier([]int32{0, 2}))(t), folder)
	return err
}

// respelt copies a fixture with a piece of its weights' header changed. Spaces keep the header's length.
func respelt(t *testing.T, name, from, to string) fstest.MapFS {
	folder := edited(t, name, "config.json", `{}`)
	file := folder["model.safetensors"]
	if !bytes.Contains(file.Data, []byte(from)) {
		t.Fatalf("%s has no %s", name, from)
	}
	file.Data = bytes.Replace(file.Data, []byte(from), fmt.Appendf(nil, "%-*s", len(from), to), 1)
	return folder
}

func TestWeightsHaveTheNamesThatTransformersSaves(t *testing.T) {
	for _, name := range []string{"bert", "distilbert", "roberta", "xlm-roberta", "mpnet", "deberta-v2", "deberta-v3", "bart", "mbart", "llama-biased"} {
		var got []string
		for _, p := range tensor.Params(must(must(ReadConfig(fixture(name)))(t).Classifier([]int32{0, 2}))(t)) {
			got = append(got, p.Name)
		}
		slices.Sort(got)
		if want := must(checkpoint.Open(fixture(name)))(t).Names(); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestAModelWithNoHeadIsRefusedBeforeItsWeightsAreOpened(t *testing.T) {
	for _, test := range []struct{ name, keys, says string }{
		{"bert-masked", `{}`, "masked language model"},
		{"bert-tagger", `{}`, "tagger"},
		{"bert-sentence", `{}`, "bare encoder"},
		{"llama-sentence", `{}`, "text generator"},
		{"bert", `{"architectures":["BertForQuestionAnswering"]}`, "question answerer"},
		{"bert", `{"architectures":["OwnBertForSequenceClassification"]}`, `"OwnBertForSequenceClassification"`},
		{"bert", `{"architectures":null}`, "does not list BertForSequenceClassification"},
	} {
		folder := edited(t, test.name, "config.json", test.keys)
		delete(folder, "model.safetensors")
		err := bindClassifier(t, folder)
		refused(t, err, test.says)
		refused(t, err, "`tameez embed`")
		if !errors.Is(err, ErrNoHead) {
			t.Errorf("%v is not ErrNoHead", err)
		}
	}
}

func TestWeightsThatDoNotFitAreNamed(t *testing.T) {
	const claimsHead = `{"architectures":["BertForSequenceClassification"]}`
	for says, folder := range map[string]fs.FS{
		"lack the tensor bert.encoder.layer.2.":                      edited(t, "bert", "config.json", `{"num_hidden_layers":3}`),
		`have the tensor "bert.encoder.layer.1.`:                     edited(t, "bert", "config.json", `{"num_hidden_layers":1}`),
		`have the tensor "model.decoder.layers.1.`:                   edited(t, "bart", "config.json", `{"decoder_layers":1}`),
		"word_embeddings.weight has the shape [40 24]":               edited(t, "bert", "config.json", `{"vocab_size":41}`),
		"classifier.weight has the shape [3 24], but config.json":    edited(t, "bert", "config.json", `{"id2label":null}`),
		"no classification head: its weights lack the tensor classi": edited(t, "bert-sentence", "config.json", claimsHead),
		"lack the tensor bert.pooler.dense.weight":                   edited(t, "bert-tagger", "config.json", claimsHead),
		"has type I16":                  respelt(t, "bert", `"F16"`, `"I16"`),
		"lack the tensor model.embed_t": respelt(t, "llama", `"model.embed_tokens.weight"`, `"lm_head.weight"`),
	} {
		refused(t, bindClassifier(t, folder), says)
	}
}

func TestWeightsThatEndInZerosAreRefused(t *testing.T) {
	folder := edited(t, "bert", "config.json", `{}`)
	data := folder["model.safetensors"].Data
	clear(data[len(data)*3/4:])
	refused(t, bindClassifier(t, folder), "is all zeros")
}

func TestTiedEmbeddingsAreFoundUnderEitherName(t *testing.T) {
	for _, test := range []struct{ name, saved, other string }{
		{"llama-sentence", "model.embed_tokens.weight", "lm_head.weight"},
		{"bert-masked", "bert.embeddings.word_embeddings.weight", "cls.predictions.decoder.weight"},
		{"bart", "model.shared.weight", "lm_head.weight"},
	} {
		c := must(ReadConfig(fixture(test.name)))(t)
		words := tensor.Params(c.Encoder())[0]
		got := must(c.Bind(c.Encoder(), respelt(t, test.name, `"`+test.saved+`"`, `"`+test.other+`"`)))(t).All(words)
		if want := must(c.Bind(c.Encoder(), fixture(test.name)))(t).All(words); words.Name != test.saved || !slices.Equal(got, want) {
			t.Errorf("%s: %s has other values", test.name, words.Name)
		}
	}
}
