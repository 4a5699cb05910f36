package transformer

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/text/tokenize"
)

func TestWindowsCoverATextAndOverlap(t *testing.T) {
	tokenizer := classifier(t, modeltest.TwoClasses(), Settings{}).tokenizer
	rapid.Check(t, func(t *rapid.T) {
		size, words := rapid.IntRange(1, 20).Draw(t, "size"), rapid.IntRange(0, 100).Draw(t, "words")
		r, covered, count := reader{tokenizer: tokenizer}, 0, 0
		r.start(strings.Repeat("aaj ", words))
		for window := range r.windows(size) {
			if count++; len(window) != min(size, words) {
				t.Fatalf("window %d has %d tokens", count, len(window))
			} else if words == 0 {
				continue
			}
			first := int(window[0].Start) / len("aaj ")
			if count == 1 && first != 0 || count > 1 && (covered-first < size/4 || first+size <= covered) {
				t.Fatalf("window %d starts at %d, after %d were covered", count, first, covered)
			}
			covered = first + len(window)
		}
		if covered != words || count == 0 {
			t.Fatalf("%d windows cover %d tokens", count, covered)
		}
	})
}

func TestAHugeTextIsTokenizedInPieces(t *testing.T) {
	tokenizer := classifier(t, modeltest.TwoClasses(), Settings{}).tokenizer
	text := strings.Repeat("bewakoofs, dekho 😂 ", 50_000)
	r, read := reader{tokenizer: tokenizer}, []tokenize.Token{}
	for r.start(text); len(r.first(1)) > 0; r.tokens = r.tokens[:0] {
		if read = append(read, r.tokens...); len(r.tokens) > pieceBytes {
			t.Fatalf("%d tokens are held at once", len(r.tokens))
		}
	}
	if !slices.EqualFunc(read, tokenizer.Append(nil, text), func(a, b tokenize.Token) bool { return a.ID == b.ID }) {
		t.Error("the pieces give other tokens than the whole")
	}
	if start := head(strings.Repeat("न", 100), 50); !utf8.ValidString(start) || len(start) != 48 {
		t.Errorf("a text without spaces was cut to %q", start)
	}
}

// inputs gives the words that the model would read for a comment, a line for each window.
func inputs(t *testing.T, c *Classifier, comment model.Comment) string {
	words := map[int32]string{}
	for word := range strings.FieldsSeq("[CLS] [SEP] [UNK] aaj kal sab") {
		id, _ := c.tokenizer.ID(word)
		words[id] = strings.Trim(word, "[]")
	}
	p := c.packer()
	defer p.release()
	must(t, p.pack(t.Context(), 0, &comment, 1, nil))
	var lines []string
	for text := range p.batch.Ends {
		var line []string
		for from, to := p.batch.Span(text); from < to; from++ {
			line = append(line, words[p.batch.IDs[from]]+strings.Repeat("'", int(p.batch.Types[from])))
		}
		lines = append(lines, strings.Join(line, " "))
	}
	return strings.Join(lines, "\n")
}

func TestContextGivesWayToTheComment(t *testing.T) {
	for _, c := range []struct {
		LongText
		text, context, want string
	}{
		{Windows, "aaj", " ", "CLS aaj SEP"},
		{Windows, "aaj", "kal", "CLS aaj SEP kal' SEP'"},
		{Windows, "aaj aaj", "sab kal kal kal kal", "CLS aaj aaj SEP sab' kal' kal' SEP'"},
		{Windows, "aaj aaj aaj aaj sab", "kal kal", "CLS aaj aaj aaj aaj SEP kal' SEP'\nCLS aaj aaj aaj sab SEP kal' SEP'"},
		{Cut, "aaj aaj aaj aaj sab", "kal kal", "CLS aaj aaj aaj aaj sab SEP SEP'"},
		{Cut, "aaj aaj aaj aaj aaj kal sab", "", "CLS aaj aaj aaj aaj aaj kal SEP"},
	} {
		m := classifier(t, modeltest.TwoClasses(), Settings{Window: 8, LongText: c.LongText})
		if got := inputs(t, m, model.Comment{Text: c.text, Context: c.context}); got != c.want {
			t.Errorf("%q with %q, %s:\n%s\nwant\n%s", c.text, c.context, c.LongText, got, c.want)
		}
	}
}

func TestInputsFitTheModelsTables(t *testing.T) {
	unframed := modeltest.TwoClasses().With("tokenizer.json", "post_processor", "null").
		With("tokenizer_config.json", "tokenizer_class", `"PreTrainedTokenizerFast"`)
	if got := inputs(t, classifier(t, unframed, Settings{}), model.Comment{}); got != "UNK" {
		t.Errorf("a text with no tokens is read as %q", got)
	}
	latePad := classifier(t, modeltest.TwoClasses().With("tokenizer_config.json", "pad_token", `"<late>"`), Settings{})
	latePad.types = 1
	if got := inputs(t, latePad, model.Comment{Text: "aaj <late>", Context: "kal"}); got != "CLS aaj UNK SEP kal SEP" {
		t.Errorf("a token and a type that the model lacks are read as %q", got)
	}
}
