package disguise

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSpans(t *testing.T) {
	text := "Tu...pagal है? @ravi https://a.in/stone നന്\u200dമ ❤️ go go\xffgo"
	var got []string
	for _, span := range Spans(text) {
		got = append(got, span.Of(text))
	}
	if want := []string{"Tu", "pagal", "है", "നന്\u200dമ", "go", "go", "go"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTextChangesOnlyItsWords(t *testing.T) {
	text, rng := "Hi,\n STONE  and Stone, stone", rand.New(rand.NewPCG(1, 0))
	if got := Text(text, slices.Delete(Spans(text), 2, 3)[:3], Reversed, rng); got != "Hi,\n ENOTS  and enots, stone" {
		t.Errorf("got %q", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"abc", "पागल", " ", "\xe0\xa4", "@"}))).Draw(t, "parts"), "")
		split := Text(text, Spans(text), SplitInTwo, rng)
		letters := func(text string) string { return strings.ToUpper(strings.ToLower(strings.ReplaceAll(text, " ", ""))) }
		if len(strings.ToValidUTF8(text, "")) == len(text) && letters(split) != letters(text) {
			t.Errorf("%q became %q", text, split)
		}
	})
}

func TestTally(t *testing.T) {
	tally := Tally{}
	for i := range 10 {
		tally.Count("telling", i > 0)
		tally.Count("mixed", i > 1)
	}
	if tally.Count("rare", true); !tally.Tells("telling") || tally.Tells("mixed") || tally.Tells("rare") || tally.Tells("unseen") {
		t.Errorf("%v tells wrongly", tally)
	}
}
