package catalog

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/model/recipe"
	"github.com/tameez/tameez/recipes"
)

func TestPrevalenceKeepsEveryLabel(t *testing.T) {
	// Pairs of comments, cut short, give scores all over the range.
	var comments []model.Comment
	for i, pair := range slices.Collect(slices.Chunk(modeltest.Rows(600, 9), 2)) {
		comments = append(comments, model.Comment{Text: pair[0]["text"][:i%15] + " " + pair[1]["text"][:i%19]})
	}
	for name, s := range tasks {
		trained := s.train(t, 300, 0)
		t.Run(name, rapid.MakeCheck(func(rt *rapid.T) {
			m, err := trained, error(nil)
			if rapid.Bool().Draw(rt, "own threshold") {
				m, err = m.WithThreshold(rapid.Float64Range(0.01, 0.99).Draw(rt, "threshold"))
				must(t, err)
			}
			prevalence := rapid.Float64Range(0.0001, 0.99).Draw(rt, "prevalence")
			restated, err := m.AtPrevalence(prevalence)
			must(t, err)
			before, after := score(t, m, comments, 1), score(t, restated, comments, 1)
			for r := range comments {
				same := m.LabelOf(before.Row(r)) == restated.LabelOf(after.Row(r))
				if m.Kind == model.SeveralLabels {
					same = slices.Equal(m.LabelsOf(before.Row(r)), restated.LabelsOf(after.Row(r)))
				}
				alarm := m.Alarms()[0]
				if rose := alarm.Of(after.Row(r)) > alarm.Of(before.Row(r)); !same || rose && prevalence < 0.1 {
					rt.Fatalf("%q goes from %v to %v", comments[r].Text, before.Row(r), after.Row(r))
				}
			}
		}))
	}
}

func TestWarn(t *testing.T) {
	m := &Model{Manifest: Manifest{ContextColumn: "parent"}, scripts: newScriptSet([]string{"Latn", "Deva"})}
	for text, want := range map[string]Warning{
		"hello": "", "नमस्ते ji": "", "😂 123": "", "𝐡𝐞𝐥𝐥𝐨": "", "a long comment, да": "",
		"\u00a0": Empty, "வணக்கம் bro": UnknownScript, "привет": UnknownScript,
	} {
		if got := m.Warn(&model.Comment{Text: text, Context: "hi"}); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if got := m.Warn(&model.Comment{Text: "hello"}); got != NoContext {
		t.Errorf("without context: got %q", got)
	}
}

func TestInheritance(t *testing.T) {
	base := model.Task{Kind: model.TwoClasses, Labels: []string{"abusive", "clean"}, Attributes: []string{"threat"}}
	for _, c := range []struct {
		next model.Task
		want [][]float32
	}{
		{model.Task{Kind: model.TwoClasses, Labels: []string{"1", "0"}}, [][]float32{{1, 0}}},
		{model.Task{Kind: model.TwoClasses, Labels: []string{"clean", "abusive"}}, [][]float32{{-1, 0}}},
		{model.Task{Kind: model.ManyClasses, Labels: []string{"a", "b", "threat"}, Harmless: "b"}, [][]float32{{1, 0}, {-1, 0}, {0, 1}}},
	} {
		if got := inheritance(base, c.next); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%v: got %v, want %v", c.next.Labels, got, c.want)
		}
	}
}

// A recipe file gives a recipe that can be saved, or an error of one line.
func FuzzRecipe(f *testing.F) {
	for _, name := range recipe.Names(recipes.Book) {
		source, err := recipe.Source(recipes.Book, "recipe", name)
		must(f, err)
		f.Add(source, "linear.c=0.3,1")
	}
	f.Add([]byte("text: &a {nfc: true}\nlinear: *a\n"), "ngram={words: 2}")
	path := filepath.Join(f.TempDir(), "mine.yaml")
	f.Fuzz(func(t *testing.T, source []byte, set string) {
		must(t, os.WriteFile(path, source, 0o666))
		r, err := ResolveRecipe(path, []string{set})
		if err != nil {
			if strings.Contains(strings.ReplaceAll(err.Error(), set, ""), "\n") {
				t.Errorf("several lines: %v", err)
			}
			return
		}
		if again, err := (&Model{Manifest: Manifest{Recipe: r}}).NextRecipe(nil); err != nil || again.Text != r.Text {
			t.Errorf("the recipe does not survive being saved: %v", err)
		}
	})
}
