package study

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tameez/tameez/internal/model/recipe"
	"github.com/tameez/tameez/recipes"
	"github.com/tameez/tameez/studies"
)

func plan(t *testing.T, name string, recipes ...string) (*Plan, error) {
	s, err := Read(name)
	if err != nil {
		t.Fatal(err)
	}
	if recipes != nil {
		s = s.WithRecipes(recipes)
	}
	s.Search.Trials = min(s.Search.Trials, 5)
	return s.Plan(nil, 0)
}

func TestEveryStudyPlansItsOwnRecipes(t *testing.T) {
	for _, name := range recipe.Names(studies.Book) {
		if p, err := plan(t, name); err != nil || len(p.runs) == 0 || p.Name != name {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestVariantsSuitEveryRecipeThatTheyAreFor(t *testing.T) {
	for _, name := range slices.DeleteFunc(recipe.Names(recipes.Book), func(name string) bool { return name == joinOthers }) {
		for _, study := range []string{"preprocessing", "search", "untrained"} {
			if _, err := plan(t, study, name); err != nil && !strings.Contains(err.Error(), "nothing for this kind of recipe") {
				t.Errorf("%s: %v", study, err)
			}
		}
	}
}

func TestThreeLanguagesHaveSixOrdersThatShareTheirFirstStages(t *testing.T) {
	p, err := plan(t, "stages", "ngram")
	if err != nil {
		t.Fatal(err)
	}
	runs, err := p.throughStages(p.runs, []string{"en", "hi", "ta", "a rare one"})
	if err != nil {
		t.Fatal(err)
	}
	var orders []string
	for _, r := range runs {
		if r.after != nil && r.language == "" {
			third := r.after
			orders = append(orders, third.after.after.language+third.after.language+third.language)
		}
	}
	if want := []string{"enhita", "entahi", "hienta", "hitaen", "taenhi", "tahien"}; !slices.Equal(orders, want) || len(runs) != 1+3+6+6+6 {
		t.Errorf("%d runs, in the orders %q", len(runs), orders)
	}
}

func TestNetworksShareWhatIsLeftOfABudget(t *testing.T) {
	p, err := plan(t, "models", "ngram", "bilstm", "minilm")
	if err != nil {
		t.Fatal(err)
	}
	pending := []*entry{{run: p.runs[0]}, {run: p.runs[1]}, {run: p.runs[2]}}
	c := clock{began: time.Now().Add(-4 * time.Minute), budget: 10 * time.Minute}
	for i, want := range []time.Duration{0, time.Minute, 4 * time.Minute} {
		if got := c.allow(pending[i:], 1, 1).Round(time.Minute); got != want {
			t.Errorf("%s gets %v, want %v", pending[i].name, got, want)
		}
	}
}

func TestNamesAreSafeForFiles(t *testing.T) {
	taken := names{}
	for _, c := range [][2]string{{"../../etc", "etc"}, {"ETC", "etc-2"}, {"हिन्दी", "हिन्दी"}, {"a\x00<b>:c", "a-b-c"}, {"..", "model"}} {
		if got := taken.take(joinName(c[0])); got != c[1] {
			t.Errorf("%q gives %q, want %q", c[0], got, c[1])
		}
	}
}

func FuzzAStudyIsPlannedOrRefused(f *testing.F) {
	for _, name := range []string{"stages", "untrained", "ensembles"} {
		source, _ := recipe.Source(studies.Book, "study", name)
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		s, err := parse(source)
		if err != nil {
			return
		}
		if p, err := s.WithRecipes([]string{"ngram"}).Plan(nil, 0); err == nil {
			if runs, _ := p.throughStages(p.runs, []string{"en", "hi", "ta"}); len(runs) > mostRuns {
				t.Errorf("%d runs were planned", len(runs))
			}
		}
	})
}
