package transformer

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/model/modeltest"
)

func wordList(tokens int) modeltest.Checkpoint {
	lines := []byte("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n")
	for i := 5; i < tokens; i++ {
		lines = fmt.Appendf(lines, "w%d\n", i)
	}
	folder := modeltest.TwoClasses()
	delete(folder, "tokenizer.json")
	folder["vocab.txt"] = &fstest.MapFile{Data: lines}
	return folder
}

func TestATokenizerThatHasLostTokensIsRefused(t *testing.T) {
	merging := func(merges string) modeltest.Checkpoint {
		return modeltest.Checkpoint{
			"config.json": {Data: []byte(`{"model_type": "roberta"}`)},
			"vocab.json":  {Data: []byte(`{"<s>":0, "<pad>":1, "</s>":2, "<unk>":3, "a":4, "b":5, "ab":6, "abb":7, "ba":8, "spare":9, "<mask>":10}`)},
			"merges.txt":  {Data: []byte("#version: 0.2\n" + merges)},
		}
	}
	for name, c := range map[string]struct {
		folder modeltest.Checkpoint
		rows   int
		want   string
	}{
		"a whole list":            {wordList(522), 522, ""},
		"a lost line":             {wordList(521), 522, "vocab.txt gives 521 tokens"},
		"padded to 16":            {wordList(514), 528, ""},
		"padded to 100":           {wordList(501), 600, ""},
		"a round size, cut short": {wordList(800), 1024, "vocab.txt gives 800 tokens"},
		"slack in a JSON file":    {modeltest.TwoClasses(), 39 + 35, ""},
		"another model's":         {modeltest.TwoClasses(), 128, "do not belong together"},
		"all the merges":          {merging("a b\nab b\nb a\n"), 13, ""},
		"a lost merge":            {merging("a b\nb a\n"), 11, "merges.txt makes 1 too few"},
	} {
		_, err := newNetwork(Source{Folder: c.folder}, arch.Input{Vocab: c.rows, MaxTokens: 16}, Settings{}, 0)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestAddedTokensDoNotHideALostLine(t *testing.T) {
	const rows = 39
	folder := wordList(rows-1).With("config.json", "vocab_size", strconv.Itoa(rows))
	goal := Goal{Task: twoClasses, Outputs: twoClasses.Labels, Dir: filepath.Join(t.TempDir(), "tuned")}
	if _, err := Tune(Source{Folder: folder}, Settings{AddedTokens: []string{"<URL>", "<ta>"}}, goal); err == nil || !strings.Contains(err.Error(), "lost lines") {
		t.Errorf("got %v", err)
	}
}
