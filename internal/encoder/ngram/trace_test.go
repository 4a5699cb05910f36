package ngram

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/text/normalize"
)

// bench/reference/explain.py writes the fixture.
func TestSharesAreTheExactValuesOfShap(t *testing.T) {
	var fixture struct {
		Rows  map[string][]float32
		Cases []struct {
			Text string
			SHAP []float64
		}
	}
	data, err := os.ReadFile("testdata/shap.json")
	if err != nil || json.Unmarshal(data, &fixture) != nil || len(fixture.Cases) == 0 {
		t.Fatal("the fixture cannot be read: ", err)
	}
	hash := func(text string) uint64 {
		if text == "" {
			return uint64(boundary.word)
		}
		return hashString(" " + text + " ")
	}
	var keys []uint64
	var rows []float32
	for name, row := range fixture.Rows {
		key := word.key(hash(name))
		if left, right, isPair := strings.Cut(name, " "); isPair {
			key = wordPair.pair(uint32(hash(left)), uint32(hash(right)))
		}
		keys, rows = append(keys, key), append(rows, row...)
	}
	p := newProjection(standardText(), Settings{Words: 1, WordPairs: 1}, newIndex(keys), rows, 1)
	for _, c := range fixture.Cases {
		got := p.Trace(&model.Comment{Text: c.Text}).Shares.Data
		if !slices.EqualFunc(got, append(c.SHAP, 0), func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
			t.Errorf("%q: got %v, want %v", c.Text, got, c.SHAP)
		}
	}
}

func TestPartsAddUpAndLieOnTheirTokens(t *testing.T) {
	const outputs = 2
	steps := normalize.DefaultSteps()
	steps.LanguageTag = true
	text := normalize.New(steps, lexicon.Builtin().With([]lexicon.Term{{Text: "tu kutta", Severity: 7}}, []string{"idiot yaar", "hai"}))
	random, e := rand.New(rand.NewPCG(1, 1)), New(text, everything)
	x, _ := fit(t, e, randomComments(random, 300), nil)
	p := e.Project(randomWeights(random, x.Columns()*outputs), outputs)
	words := []string{"tu", "Kutta", "hai", "yaar", "कुत्ता", "😂", "!!!", "IDIOT", "f**k", "12"}
	rapid.Check(t, func(t *rapid.T) {
		c := model.Comment{Context: rapid.SampledFrom([]string{"", "tu yaar"}).Draw(t, "context")}
		for _, word := range rapid.SliceOfN(rapid.SampledFrom(words), 0, 12).Draw(t, "words") {
			c.Text += word + rapid.SampledFrom([]string{" ", " ", "\u00a0", "\u3000 ", ", ", " \u200b "}).Draw(t, "gap")
		}
		parts, want := p.Trace(&c), apply(p, []model.Comment{c})
		for output, sum := range parts.Base {
			for i := range parts.Parts {
				sum += parts.Shares.At(i, output)
			}
			if math.Abs(sum-want.Data[output]) > 1e-4 {
				t.Fatalf("the parts add up to %v, and the product is %v", sum, want.Data[output])
			}
		}
		for _, part := range parts.Parts {
			got := c.Text[part.Start:part.End]
			phrase := strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(got, "\u200b", "")), " "))
			if !slices.Contains(words, got) && !slices.Contains([]string{",", "!!!,", c.Text}, got) && phrase != "tu kutta" && phrase != "idiot yaar" {
				t.Fatalf("%q is no token or phrase of %q", got, c.Text)
			}
		}
	})
}
