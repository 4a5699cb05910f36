package explain

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/encoder/transformer"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/text/lexicon"
)

func TestWordsAreThoseThatAReaderSees(t *testing.T) {
	reader := newReader(lexicon.Builtin())
	for text, want := range map[string]string{
		"tu ch**iya hai, k u t t a!!":    "tu|ch**iya|hai|,|k u t t a|!!",
		"ab**cd f*** a$$ b!tch don't":    "ab**cd|f***|a$$|b!tch|don't",
		"तू कुत्ता है। അവന്\u200d நன்றி": "तू|कुत्ता|है|।|അവന്\u200d|நன்றி",
		"ok😂😂😂👨\u200d👩\u200d👧 👍🏽":        "ok|😂😂😂|👨\u200d👩\u200d👧|👍🏽",
		"#GoHome @asha https://x.in/a?b": "#GoHome|@asha|https://x.in/a?b",
		"one,two\u00a0three":             "one|,|two|three",
	} {
		if got := strings.Join(textsOf(split(reader, text)), "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzWordsLieInOrderAndCoverTheLetters(f *testing.F) {
	for _, seed := range []string{"tu ch**iya hai, k u t t a!!", "a*b*c#d &amp;lt; \xff@x", "क्\u200dष 1️⃣ f.u.c.k"} {
		f.Add(seed)
	}
	reader := newReader(lexicon.Builtin())
	f.Fuzz(func(t *testing.T, text string) {
		words, done := split(reader, text), 0
		for _, word := range words {
			if word.Start < done || word.End <= word.Start || word.Text != text[word.Start:word.End] {
				t.Fatalf("%+v is out of place", word)
			}
			if gap := text[done:word.Start]; !strings.Contains(gap, "&") && strings.ContainsFunc(gap, func(r rune) bool { return r < 128 && unicode.IsLetter(r) }) {
				t.Fatalf("%q is in no word", gap)
			}
			done = word.End
		}
		if whole := appendKept(nil, text, words, slices.Repeat([]bool{true}, len(words))); len(words) > 0 && string(whole) != text {
			t.Fatalf("with every word kept the text is %q", whole)
		}
	})
}

func TestTheBuiltInModelsValuesAddUpForEveryScore(t *testing.T) {
	m := must(catalog.Builtin())(t)
	words := strings.Fields("tu gadha hai son of a bitch Moby Dick 😂 !!! f**k कुत्ता #GoHome nice")
	rapid.Check(t, func(r *rapid.T) {
		c := model.Comment{Text: strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 0, 20).Draw(r, "words"), " ")}
		o := Options{Label: rapid.SampledFrom(m.ScoreNames()).Draw(r, "label"), Samples: rapid.SampledFrom([]int{0, 1, 100}).Draw(r, "samples")}
		e := explainOne(t, m, c, o)
		score := m.Task.Score(must(m.Score(t.Context(), []model.Comment{c}, 1))(t).Data, slices.Index(m.ScoreNames(), o.Label))
		if e.Score != score || !(unexplained(e) < 1e-5) || o.Samples == 0 && !e.Exact {
			r.Fatalf("%+v does not add up to %v", e, score)
		}
	})
}

func TestSamplingComesCloseToEnumerating(t *testing.T) {
	m, c := must(catalog.Builtin())(t), model.Comment{Text: "what a stupid film, yaar tu bilkul gadha hai aur kya bolun"}
	exact, sampled := explainOne(t, m, c, Options{Samples: 1 << 13}), explainOne(t, m, c, Options{Samples: 1<<13 - 1})
	if !exact.Exact || sampled.Exact {
		t.Errorf("exact: %v and %v", exact.Exact, sampled.Exact)
	}
	wantClose(t, "sampled", weightsOf(sampled), weightsOf(exact), 0.02)
	if other := explainOne(t, m, c, Options{Samples: 1<<13 - 1, Seed: 1}); slices.Equal(other.Words, sampled.Words) {
		t.Error("the seed changes nothing")
	}
}

func TestALongTextIsExplainedWhereItMatters(t *testing.T) {
	filler := strings.Repeat("movie song aaj kal ", 150)
	c := model.Comment{Text: filler + "moron " + filler}
	m := open(t, modeltest.TwoClasses(), catalog.Options{})
	for _, method := range []Method{SHAP, LIME, IG} {
		e := explainOne(t, m, c, Options{Method: method})
		if !e.Partial || len(e.Words) != 1201 || heaviest(e).Start != len(filler) || method == SHAP && unexplained(e) > 1e-6 {
			t.Errorf("%s: partial %v, %d words, %+v heaviest, %v unexplained", method, e.Partial, len(e.Words), heaviest(e), unexplained(e))
		}
	}
	cut := open(t, modeltest.TwoClasses(), catalog.Options{LongText: transformer.Cut})
	if e := explainOne(t, cut, c, Options{Method: IG}); e.Words[600].Weight != 0 {
		t.Errorf("a word that the model never reads weighs %v", e.Words[600].Weight)
	}
	if e := explainOne(t, must(catalog.Builtin())(t), c, Options{}); !e.Partial || heaviest(e).Start != len(filler) || unexplained(e) > 1e-6 {
		t.Errorf("by passages: partial %v, %+v heaviest, %v unexplained", e.Partial, heaviest(e), unexplained(e))
	}
}

func TestGradientsAddUpOverWindows(t *testing.T) {
	c := model.Comment{Text: strings.Repeat("movie song ", 12) + "stab kya idiot", Context: "kya scene"}
	// Without a harmless class the windows' mean is the score, so the path is smooth.
	unnamed := modeltest.ManyClasses().With("config.json", "id2label", `{"0": "a", "1": "b", "2": "c"}`)
	if e := explainOne(t, open(t, unnamed, catalog.Options{}), c, Options{Method: IG, Label: "a", Samples: 200}); unexplained(e) > 1e-3 || heaviest(e).Text != "stab" {
		t.Errorf("%+v", e)
	}
}

func TestGradientsLandOnTheOriginalWords(t *testing.T) {
	m := trained(t, "minilm", []string{"label"}, "transformer.checkpoint="+folderOf(t, modeltest.TwoClasses()), "transformer.window=16", "train.epochs=1",
		"transformer.precision=float32", "transformer.added_tokens=[/s]",
		"text.language_tag=true", "text.undisguise=true", "text.lowercase=true", "text.urls=drop", "text.hashtags=split", "text.punctuation=drop")
	plain := explainOne(t, m, model.Comment{Text: "this movie idiot that /s"}, Options{Method: IG})
	odd := explainOne(t, m, model.Comment{Text: "https://x.in/a  #ThisMovie!! I D I O T that /s"}, Options{Method: IG})
	w := weightsOf(plain)
	if heaviest(plain).Text != "idiot" || w[4] == 0 || unexplained(plain) > 0.02 {
		t.Errorf("%+v", plain)
	}
	wantClose(t, "by word", weightsOf(odd), []float64{0, w[0] + w[1], 0, w[2], w[3], w[4], w[5]}, 1e-9)
}

func TestTheDefaultLabelIsAHarm(t *testing.T) {
	m := open(t, modeltest.ManyClasses(), catalog.Options{})
	if e := explainOne(t, m, model.Comment{Text: "stab sab"}, Options{}); e.Label != "threat" || !e.Holds {
		t.Errorf("%+v", e)
	}
	if e := explainOne(t, m, model.Comment{Text: "thanks yaar"}, Options{}); e.Label == "clean" || e.Predicted != "clean" || e.Holds || e.Highlights() != nil {
		t.Errorf("%+v", e)
	}
}

func TestHighlights(t *testing.T) {
	for _, c := range []struct {
		text    string
		weights []float64
		holds   bool
		want    string
	}{
		{"you stupid fool", []float64{0.1, 0.4, 0.3}, true, "stupid fool"},
		{"fool Fool stupid", []float64{0.15, 0.15, 0.5}, true, "fool Fool stupid"},
		{"a b c d e f", []float64{0.07, 0.08, 0.07, 0.06, 0.07, 0.07}, true, "b"},
		{"an imbecile", []float64{0.02, 0.25}, false, "imbecile"},
		{"so silly", []float64{0.02, 0.08}, false, ""},
		{"nice song", []float64{-0.02, -0.03}, true, ""},
	} {
		e := Explanation{Base: 0.1, Score: 0.1, Holds: c.holds}
		for i, text := range strings.Fields(c.text) {
			e.Words, e.Score = append(e.Words, Word{Text: text, Weight: c.weights[i]}), e.Score+c.weights[i]
		}
		if got := strings.Join(textsOf(e.Highlights()), " "); got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestStrongestFindsTheWordsThatTheLabelsCameFrom(t *testing.T) {
	m := trained(t, "ngram", []string{"kind"})
	_, fresh := examples(t, 300, 3, []string{"kind"})
	for _, method := range []Method{SHAP, LIME} {
		ranked := must(Strongest(t.Context(), m, fresh.Comments, Options{Method: method, Label: "threat"}, 4))(t)
		var toward []string
		for _, r := range ranked[:4] {
			toward = append(toward, r.Word)
			if want := len(slices.DeleteFunc(slices.Clone(fresh.Comments), func(c model.Comment) bool { return !strings.Contains(c.Text, r.Word) })); r.Count != want {
				t.Errorf("%+v is in %d comments", r, want)
			}
		}
		if slices.Sort(toward); strings.Join(toward, " ") != "maarunga stab strangle todunga" || len(ranked) != 8 || ranked[4].Weight >= 0 {
			t.Errorf("%s: %+v", method, ranked)
		}
	}
	slow, crowd := open(t, modeltest.TwoClasses(), catalog.Options{}), slices.Repeat(fresh.Comments, 100)
	if read := len(Affordable(slow, crowd, Options{})); read < 100 || read > 2000 {
		t.Errorf("a slow model reads %d comments", read)
	}
}

func BenchmarkExact(b *testing.B) {
	m := must(catalog.Builtin())(b)
	comments := []model.Comment{{Text: "what a stupid film, yaar tu bilkul gadha hai aur kya bolun is bakwas par"}}
	for b.Loop() {
		must(Explain(b.Context(), m, comments, Options{Threads: 1}))(b)[0].Highlights()
	}
}
