package arch

import (
	"io/fs"
	"maps"
	"testing"
	"testing/fstest"

	"github.com/tameez/tameez/internal/engine/tensor"
)

const (
	generalFile = "config_sentence_transformers.json"
	withPrompt  = `{"prompts":{"query":"query: "},"default_prompt_name":"query"}`
)

func bindEmbedder(t *testing.T, folder fs.FS) error {
	c := must(ReadConfig(folder))(t)
	sentence, err := ReadSentence(folder)
	if err != nil {
		return err
	}
	out, err := c.Embedder(sentence)
	if err == nil {
		_, err = c.Bind(out, folder)
	}
	return err
}

func TestAModelWithoutPoolingOfItsOwnTakesTheMean(t *testing.T) {
	for _, folder := range []fs.FS{fixture("bert"), edited(t, "bert-sentence", generalFile, `{"model_type":"CrossEncoder"}`)} {
		if out := must(must(ReadConfig(folder))(t).Embedder(must(ReadSentence(folder))(t)))(t); out.Op != tensor.Mean {
			t.Errorf("the last operation is %#v", out.Op)
		}
	}
}

func FuzzSentence(f *testing.F) {
	files := []string{modulesFile, "sentence_bert_config.json", "1_Pooling/config.json", "2_Dense/config.json", generalFile}
	model := edited(f, "bert-sentence", generalFile, withPrompt)
	for i, file := range files {
		f.Add(uint8(i), model[file].Data)
	}
	f.Fuzz(func(t *testing.T, file uint8, data []byte) {
		folder := maps.Clone(model)
		folder[files[int(file)%len(files)]] = &fstest.MapFile{Data: data}
		if err := bindEmbedder(t, folder); err != nil {
			refused(t, err, "")
		}
	})
}

func TestSentenceSaysHowToPrepareAText(t *testing.T) {
	folder := edited(t, "bert-sentence", "sentence_bert_config.json", `{"do_lower_case":true}`)
	folder[generalFile] = edited(t, "bert", generalFile, withPrompt)[generalFile]
	if s := must(ReadSentence(folder))(t); s.MaxTokens != 32 || !s.Lowercase || s.Prompt != "query: " {
		t.Errorf("got %+v", s)
	}
	folder["1_Pooling/config.json"].Data = []byte(`{"include_prompt":false}`)
	refused(t, bindEmbedder(t, folder), "include_prompt")
}

func TestUnsupportedOrUnsoundModulesAreRefused(t *testing.T) {
	const (
		transformer = `[{"type":"sentence_transformers.models.Transformer","path":""}`
		pooling     = `,{"type":"sentence_transformers.sentence_transformer.modules.pooling.Pooling","path":"1_Pooling"}`
	)
	for _, test := range []struct{ file, keys, says string }{
		{modulesFile, transformer + pooling + `,{"type":"sentence_transformers.models.LSTM","path":"2"}]`, "models.LSTM"},
		{modulesFile, transformer + `,{"type":"own.Pooling","path":"1_Pooling"}]`, "own.Pooling"},
		{modulesFile, transformer + pooling + `,{"type":"sentence_transformers.models.Dense","path":"../x"}]`, "not a folder inside"},
		{modulesFile, transformer + pooling + `,{"type":"sentence_transformers.models.Dense","path":"gone"}]`, "gone/config.json"},
		{modulesFile, transformer + `]`, "lists 1 modules"},
		{modulesFile, `7`, "not the JSON"},
		{generalFile, `{"default_prompt_name":"query"}`, "not among the prompts"},
		{"sentence_bert_config.json", `{"transformer_task":"fill-mask"}`, "transformer_task"},
		{"sentence_bert_config.json", `{"modality_config":{"message":{"method":"forward"}}}`, "chat template"},
		{"sentence_bert_config.json", `{"config_args":{"num_hidden_layers":1}}`, "config_args"},
		{"1_Pooling/config.json", `{"pooling_mode_weightedmean_tokens":true}`, `"weightedmean"`},
		{"1_Pooling/config.json", `{"pooling_mode":"mean"}`, "in_features is 72, but its input has 24"},
		{"2_Dense/config.json", `{"activation_function":"own.Swirl"}`, "own.Swirl"},
		{"2_Dense/config.json", `{"use_residual":true}`, "use_residual"},
		{"3_Dense/config.json", `{"out_features":null}`, "out_features"},
		{"3_Dense/config.json", `{"out_features":8}`, "3_Dense/linear.weight has the shape [7 10]"},
		{"3_Dense/config.json", `{"bias":true}`, "lack the tensor 3_Dense/linear.bias"},
		{"3_Dense/model.safetensors", `cut`, "in the folder 3_Dense"},
	} {
		t.Run(test.says, func(t *testing.T) {
			refused(t, bindEmbedder(t, edited(t, "bert-sentence", test.file, test.keys)), test.says)
		})
	}
}
