package tokenize_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/text/tokenize"
	"github.com/tameez/tameez/internal/text/tokenize/reference"
)

func TestTinyTokenizersMatchTransformers(t *testing.T) {
	expected, err := gzip.NewReader(bytes.NewReader(readTestdata(t, "expected.jsonl.gz")))
	must(t, err)
	results, texts := json.NewDecoder(expected), awkwardTexts(t)
	for _, c := range tinyCheckpoints(t) {
		tally, err := reference.Compare(c.load(t), texts, results)
		must(t, err)
		if tally.First != "" || tally.Tokens == 0 {
			t.Errorf("%s: %+v", c.name, tally)
		}
	}
}

func TestFrameAppendsAndOverheadCountsWhatItAdds(t *testing.T) {
	for _, c := range tinyCheckpoints(t) {
		tokenizer := c.load(t)
		first, second := tokenizer.Append(nil, "the fox"), tokenizer.Append(nil, "dog")
		for pair, tokens := range map[bool]int{false: len(first), true: len(first) + len(second)} {
			ids, types := tokenizer.Frame([]int32{-7}, []int32{-7}, first, second, pair)
			if want := 1 + tokens + tokenizer.Overhead(pair); len(ids) != want || len(types) != want || ids[0] != -7 {
				t.Errorf("%s, pair %v: ids %v and types %v, want %d of each", c.name, pair, ids, types, want)
			}
		}
	}
}

func TestWithLeavesTheOriginalAlone(t *testing.T) {
	original := tinyCheckpoint(t, "bert").load(t)
	size, before := original.Size(), original.Append(nil, "see <URL>")
	with := original.With([]string{"<URL>"})
	tokens := with.Append(nil, "see <URL>")
	if want := (tokenize.Token{ID: int32(size), Start: 4, End: 9}); tokens[len(tokens)-1] != want || with.Size() != size+1 {
		t.Errorf("the copy has size %d and gives %v, want it to end in %v", with.Size(), tokens, want)
	}
	if _, ok := original.ID("<URL>"); ok || original.Size() != size || !slices.Equal(original.Append(nil, "see <URL>"), before) {
		t.Error("the original changed")
	}
}

func idsOf(tokens []tokenize.Token) (ids []int32) {
	for _, token := range tokens {
		ids = append(ids, token.ID)
	}
	return ids
}

// checkTokens checks what holds for any tokenizer and any text.
func checkTokens(t interface{ Fatalf(string, ...any) }, tokenizer *tokenize.Tokenizer, text string) []tokenize.Token {
	tokens := tokenizer.Append(nil, text)
	for _, token := range tokens {
		if token.ID < 0 || int(token.ID) >= tokenizer.Size() || token.Start < 0 || token.Start > token.End || int(token.End) > len(text) {
			t.Fatalf("token %v is out of range", token)
		}
	}
	return tokens
}

func TestInvalidUTF8IsSkipped(t *testing.T) {
	var tokenizers []*tokenize.Tokenizer
	for _, c := range tinyCheckpoints(t) {
		tokenizers = append(tokenizers, c.load(t))
	}
	texts := awkwardTexts(t)
	rapid.Check(t, func(t *rapid.T) {
		text, damaged := rapid.SampledFrom(texts).Draw(t, "text"), ""
		for _, r := range text {
			damaged += rapid.SampledFrom([]string{"", "", "", "\xff", "\xe0\xa4", "\xed\xa0\x80"}).Draw(t, "junk") + string(r)
		}
		for _, tokenizer := range tokenizers {
			if got, want := idsOf(checkTokens(t, tokenizer, damaged)), idsOf(tokenizer.Append(nil, text)); !slices.Equal(got, want) {
				t.Fatalf("ids %v, want %v", got, want)
			}
		}
	})
}

func TestConcurrentCallsAppendTheSameTokens(t *testing.T) {
	texts := awkwardTexts(t)
	var group sync.WaitGroup
	for _, c := range tinyCheckpoints(t) {
		tokenizer := c.load(t)
		var want []tokenize.Token
		for _, text := range texts {
			want = append(want, tokenizer.Append(nil, text)...)
		}
		for range 3 {
			group.Go(func() {
				var got []tokenize.Token
				for _, text := range texts {
					got = tokenizer.Append(got, text)
				}
				if !slices.Equal(got, want) {
					t.Errorf("%s gave other tokens", c.name)
				}
			})
		}
	}
	group.Wait()
}

// A quadratic step would take hours on these.
func TestLongTextsAreTokenizedToTheirEnd(t *testing.T) {
	for _, name := range []string{"bert-added-options", "roberta-prefix-space", "llama3", "llama2", "xlmr-as-saved", "deberta-without-map"} {
		tokenizer := tinyCheckpoint(t, name).load(t)
		for _, unit := range []string{"ha", " ", "\u0301\u0316", "²", "1", "<R> "} {
			text := strings.Repeat(unit, 300_000/len(unit)) + " the"
			if tokens := checkTokens(t, tokenizer, text); int(tokens[len(tokens)-1].End) < len(text)/2 {
				t.Errorf("%s stops at byte %d of a run of %q", name, tokens[len(tokens)-1].End, unit)
			}
		}
	}
}

func TestWordsComeOutTheSameAfterTheCacheHasFilled(t *testing.T) {
	c := tinyCheckpoint(t, "xlmr")
	words := make([]string, 100_000)
	for i := range words {
		words[i] = "the" + strconv.Itoa(i*7919)
	}
	var want []int32
	for some := range slices.Chunk(words, 10_000) {
		want = append(want, idsOf(c.load(t).Append(nil, " "+strings.Join(some, " ")))...)
	}
	text := " " + strings.Join(words, " ")
	if got := idsOf(c.load(t).Append(nil, text+text)); !slices.Equal(got, slices.Concat(want, want)) {
		t.Error("the ids differ from those of fresh tokenizers")
	}
}

func FuzzAppend(f *testing.F) {
	var tokenizers []*tokenize.Tokenizer
	for _, c := range tinyCheckpoints(f) {
		tokenizers = append(tokenizers, c.load(f))
	}
	for _, text := range awkwardTexts(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, tokenizer := range tokenizers {
			for _, token := range checkTokens(t, tokenizer, text) {
				if utf8.ValidString(text) && !utf8.ValidString(text[token.Start:token.End]) {
					t.Fatalf("token %v cuts a character", token)
				}
			}
		}
	})
}
