package tokenize_test

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/text/tokenize"
)

func TestBadFilesAreNamedInOneLine(t *testing.T) {
	swap := func(old, with string) func([]byte) []byte {
		return func(data []byte) []byte { return bytes.Replace(data, []byte(old), []byte(with), 1) }
	}
	become := func(content string) func([]byte) []byte { return func([]byte) []byte { return []byte(content) } }
	halve := func(data []byte) []byte { return data[:len(data)/2] }
	normalizers := func(step string, count int) func([]byte) []byte {
		return swap(`"normalizer":null`, `"normalizer":{"type":"Sequence","normalizers":[`+strings.Repeat(step+",", count)+step+`]}`)
	}
	const saved, config = "tokenizer.json", "tokenizer_config.json"
	for _, test := range []struct {
		checkpoint, file string
		change           func([]byte) []byte
		want             string
	}{
		{"bert", saved, halve, "tokenizer.json is damaged: it stops being JSON at byte"},
		{"bert", saved, become("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull"},
		{"bert", saved, swap(`"[PAD]":0`, `"[PAD]":"0"`), "tokenizer.json is damaged: unexpected value"},
		{"bert", saved, swap(`"[PAD]":0`, `"[PAD]":2000000000`), "token id 2000000000 is not between"},
		{"bert", saved, swap(`"[PAD]":0`, `"`+strings.Repeat("a", 2000)+`":0`), "longer than 1024 bytes"},
		{"bert", saved, swap(`"[UNK]":1`, `"[U]":1`), `the unknown token "[UNK]" is not in the vocabulary`},
		{"bert", config, become(`{"do_lower_case":"yes"}`), `tokenizer_config.json is damaged: unexpected value at "/do_lower_case"`},
		{"bert", config, become(`{"tokenizer_class":"BertJapaneseTokenizer"}`), `"BertJapaneseTokenizer" is not supported`},
		{"bert", config, become(`{"cls_token":null}`), "is not in the vocabulary"},
		{"bert", "config.json", become(`{"model_type":"qwen2\n"}`), `model_type "qwen2\n" is not supported`},
		{"bert-as-saved", saved, swap(`"type":"WordPiece"`, `"type":"WordLevel"`), `"WordLevel"`},
		{"bert-as-saved", saved, swap(`["[SEP]",3]`, `["[SEP]",9999]`), "special token 9999"},
		{"mpnet-text", "vocab.txt", become(""), "vocab.txt: the vocabulary is empty"},
		{"mpnet-text", "vocab.txt", become("[UNK]\n\xff\n"), "vocab.txt is damaged: it is not UTF-8"},
		{"bart-untrimmed", "merges.txt", become("#version: 0.2\na b c\n"), "merges.txt is damaged: line 2"},
		{"bart-untrimmed", "merges.txt", become("no such\n"), `merge 1 ("no" and "such")`},
		{"xlmr", config, become(`{"tokenizer_class":"BertTokenizer"}`), "set tokenizer_class to PreTrainedTokenizerFast"},
		{"xlmr", saved, swap(`"precompiled_charsmap":"`, `"precompiled_charsmap":"////`), "character map is damaged"},
		{"xlmr-as-saved", saved, swap(`"unk_id":3`, `"unk_id":9999`), "unk_id 9999"},
		{"xlmr-as-saved", saved, swap(`"byte_fallback":false`, `"byte_fallback":true`), "byte_fallback"},
		{"xlmr-as-saved", saved, swap(`{"id":"B"`, `{"id":"A"`), "each text once"},
		{"xlmr-pieces", "sentencepiece.bpe.model", halve, "not a whole SentencePiece model"},
		{"mbart50", config, swap("ta_IN", "xx_XX"), `"xx_XX" is not in the vocabulary`},
		{"xlmr", config, become(`{"tokenizer_class":"MBart50Tokenizer"}`), "lacks the language codes"},
		{"llama3", saved, swap(`{1,3}`, `{1,4}`), "pre_tokenizer: pattern"},
		{"llama3", saved, swap(`"dropout":null`, `"dropout":0.1`), "dropout"},
		{"llama3", saved, normalizers(`{"type":"Nmt"}`, 0), `normalizer: type "Nmt" is not supported`},
		{"llama3", saved, normalizers(`{"type":"Replace","pattern":{"String":"a"},"content":"aaaa"}`, 20), "lengthen a text too much"},
		{"llama3", saved, normalizers(`{}`, 5000), "unexpected value"},
	} {
		c := tinyCheckpoint(t, test.checkpoint)
		_, err := tokenize.Load(c.with(test.file, test.change(c.files[test.file].Data)))
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one line with %q", test.checkpoint, err, test.want)
		}
	}
}

func TestAMissingVocabularyIsErrNotExist(t *testing.T) {
	for name, file := range map[string]string{
		"bert": "tokenizer.json", "llama3": "tokenizer.json", "bart-untrimmed": "merges.txt", "deberta-pieces": "spm.model",
	} {
		if _, err := tokenize.Load(tinyCheckpoint(t, name).with(file, nil)); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), file) {
			t.Errorf("%s without %s: %v", name, file, err)
		}
	}
}

// opener is a folder that can only open files by name.
type opener func(name string) (fs.File, error)

func (o opener) Open(name string) (fs.File, error) { return o(name) }

func TestAFailureToOpenAnyFileIsPassedUp(t *testing.T) {
	offline := errors.New("offline")
	for _, c := range tinyCheckpoints(t) {
		var opened []string
		_, err := tokenize.Load(opener(func(name string) (fs.File, error) {
			opened = append(opened, name)
			return c.files.Open(name)
		}))
		if must(t, err); slices.Contains(opened, ".") {
			t.Errorf("%s: the folder was listed", c.name)
		}
		for _, failing := range opened {
			_, err := tokenize.Load(opener(func(name string) (fs.File, error) {
				if name == failing {
					return nil, offline
				}
				return c.files.Open(name)
			}))
			if !errors.Is(err, offline) {
				t.Errorf("%s, failing to open %s: %v", c.name, failing, err)
			}
		}
	}
}

func TestASentencePieceModelLoadsUnderAnyUsualName(t *testing.T) {
	c := tinyCheckpoint(t, "deberta-pieces")
	renamed := checkpoint{c.name, c.with("spiece.model", c.files["spm.model"].Data)}
	delete(renamed.files, "spm.model")
	if text := awkwardTexts(t)[0]; !slices.Equal(renamed.load(t).Append(nil, text), c.load(t).Append(nil, text)) {
		t.Error("the tokens differ")
	}
}

func TestMergesMayBeWrittenAsLines(t *testing.T) {
	c := tinyCheckpoint(t, "roberta")
	const token = `((?:[^"\\]|\\.)+)`
	pairs := c.files["tokenizer.json"].Data
	lines := regexp.MustCompile(`\["`+token+`","`+token+`"\]`).ReplaceAll(pairs, []byte(`"$1 $2"`))
	older, text := checkpoint{c.name, c.with("tokenizer.json", lines)}, strings.Join(awkwardTexts(t), " ")
	if bytes.Equal(lines, pairs) || !slices.Equal(older.load(t).Append(nil, text), c.load(t).Append(nil, text)) {
		t.Error("the tokens differ, or the file does not")
	}
}

// FuzzLoad splices bytes into one file of a tiny checkpoint, which reaches deeper than mutating a whole file.
func FuzzLoad(f *testing.F) {
	checkpoints, text := tinyCheckpoints(f), strings.Join(awkwardTexts(f), " ")
	for i := range checkpoints {
		f.Add(uint8(i), uint8(i), uint16(i*131), uint8(1), []byte("1"))
	}
	f.Fuzz(func(t *testing.T, which, file uint8, at uint16, cut uint8, insert []byte) {
		c := checkpoints[int(which)%len(checkpoints)]
		names := slices.Sorted(maps.Keys(c.files))
		name := names[int(file)%len(names)]
		data := c.files[name].Data
		start := int(at) % len(data)
		tokenizer, err := tokenize.Load(c.with(name, slices.Concat(data[:start], insert, data[min(start+int(cut), len(data)):])))
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Fatalf("the error has several lines: %v", err)
			}
			return
		}
		tokens := checkTokens(t, tokenizer, text)
		if ids, _ := tokenizer.Frame(nil, nil, tokens, tokens, true); len(ids) != 2*len(tokens)+tokenizer.Overhead(true) {
			t.Fatal("Overhead is wrong")
		}
	})
}
