package catalog

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

func TestPassagesAreShortDifferentAndReachTheEnd(t *testing.T) {
	piece := rapid.SampledFrom([]string{"word ", "कुत्ता ", "end. ", "है। ", "\n", "  ", "\xff", strings.Repeat("a", 700)})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(piece, 0, 600).Draw(t, "pieces"), "")
		spans := Passages{Past: longestPassage}.Cut(text)
		if long := utf8.RuneCountInString(text) > longestPassage; !long && spans != nil {
			t.Fatal("a short text was cut")
		} else if !long {
			return
		}
		kept, at := map[string]bool{}, 0
		for _, span := range spans {
			passage := text[span.Start:span.End]
			if span.Start < at || utf8.RuneCountInString(passage) > longestPassage || kept[strings.TrimSpace(passage)] {
				t.Fatalf("the passage at %d overlaps, is too long or is a repeat", span.Start)
			}
			kept[strings.TrimSpace(passage)], at = true, span.End
		}
		if last := (Passages{Past: longestPassage}).Cut(text + " needle"); !strings.HasSuffix((text + " needle")[:last[len(last)-1].End], "needle") {
			t.Fatal("the end of the text is in no passage")
		}
	})
}

func TestFriendlyPaddingHidesNoAbuse(t *testing.T) {
	padding := strings.Repeat("thanks yaar this video bahut lovely shukriya bhai. ", 400)
	comments := []model.Comment{{Text: padding + "idiot moron gadha bewakoof idiot. " + padding}, {Text: padding}}
	for name, s := range tasks {
		if s.recipe = "ngram"; s.context {
			continue
		}
		m := s.train(t, 600, 1)
		scores := score(t, m, comments, 1)
		harms := dataset.Harms(m.Task)
		if with, without := m.LabelOf(scores.Row(0)), m.LabelOf(scores.Row(1)); with != harms[0] || without == harms[0] {
			t.Errorf("%s: %q with the abuse, and %q without", name, with, without)
		}
	}
}
