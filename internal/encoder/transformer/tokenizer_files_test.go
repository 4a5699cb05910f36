package transformer

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/text/tokenize"
)

func TestAddedTokensSurviveEachKindOfTokenizerFile(t *testing.T) {
	older := modeltest.TwoClasses()
	delete(older, "tokenizer.json")
	older["vocab.txt"] = &fstest.MapFile{Data: []byte("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nyaar\n")}
	for name, folder := range map[string]modeltest.Checkpoint{
		"tokenizer.json": modeltest.TwoClasses(), "vocab.txt": older,
		"a list in the config": modeltest.TwoClasses().With("tokenizer_config.json", "added_tokens_decoder", `{"0": {"content": "[PAD]", "special": true}}`),
	} {
		before, err := tokenize.Load(folder)
		if err != nil {
			t.Fatal(err)
		}
		word, _ := before.ID("yaar")
		want := []int32{int32(before.Size()) + 1, word, int32(before.Size())}
		for range 2 { // the second time, they are there already
			files, err := tokenizerFiles(folder, []string{"<URL>", "<ta>"})
			folder = modeltest.Checkpoint{}
			for name, data := range files {
				folder[name] = &fstest.MapFile{Data: data}
			}
			after, loadErr := tokenize.Load(folder)
			if err != nil || loadErr != nil {
				t.Fatal(err, loadErr)
			}
			var got []int32
			for _, token := range after.Append(nil, "<ta> yaar <URL>") {
				got = append(got, token.ID)
			}
			if !slices.Equal(got, want) || after.Size() != before.Size()+2 {
				t.Errorf("%s: the ids are %v of %d, want %v", name, got, after.Size(), want)
			}
		}
	}
}
