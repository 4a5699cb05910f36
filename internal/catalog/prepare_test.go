package catalog

import (
	"slices"
	"testing"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/lexicon"
)

func TestTheStepsSpareAddedTokens(t *testing.T) {
	for _, c := range [][3]string{
		{"xlmr", "Hi,[NAME]!! [NAME]S 😂 😡 [name]", "hi [NAME] [NAME]S 😂 name"},
		{"xlmr", "[NAME]", "[NAME]"},
		{"xlmr", "sure /s https://site.example/song @bc bc", "sure /s bc"},
		{"muril-top", "the film was good [NAME] <ta> 12", "<en> the film was good [NAME] < ta > <NUM>"},
		{"minilm", "Hi,[NAME]!!", "Hi,[NAME]!!"},
	} {
		r, err := ResolveRecipe(c[0], []string{`transformer.added_tokens=["[NAME]", "[NAME]S", "😂", "/s", "bc"]`})
		must(t, err)
		r.Transformer.AddedTokens = r.addedTokens()
		if got := r.Prepare([]model.Comment{{Text: c[1], Context: c[1]}}, lexicon.Builtin(), 1)[0]; got.Text != c[2] || got.Context != c[2] {
			t.Errorf("%s reads %q as %q and %q, want %q", c[0], c[1], got.Text, got.Context, c[2])
		}
	}
}

// The steps would drop both tokens, which alone tell the label.
func TestAddedTokensAreLearntAndScored(t *testing.T) {
	training := tuning(t, "mbert", `transformer.added_tokens=["[+]", "[-]"]`)
	for _, rows := range []model.Examples{training.Train, training.Val} {
		for i := range rows.Comments {
			rows.Comments[i] = model.Comment{Text: []string{"yaar [-]", "yaar [+]"}[int(rows.Targets.At(i, 0))]}
		}
	}
	m, err := Load(saved(t, trained(t, training)))
	must(t, err)
	if scores := score(t, m, []model.Comment{{Text: "yaar [-]"}, {Text: "yaar [+]"}}, 1).Data; scores[0] > 0.1 || scores[1] < 0.9 {
		t.Errorf("the scores are %v", scores)
	}
}

func TestPretrainingKeepsOneTextUnderEachContext(t *testing.T) {
	r, err := PretrainingRecipe("xlmr", nil)
	must(t, err)
	p := Pretraining{Recipe: r, Comments: []model.Comment{{Text: "ok", Context: "won"}, {Text: "ok", Context: "lost"}, {Text: "OK!", Context: "won"}}}
	if got := p.distinct(); !slices.EqualFunc(got, p.Comments[:2], func(a, b model.Comment) bool { return a.Context == b.Context }) {
		t.Errorf("kept %v", got)
	}
}
