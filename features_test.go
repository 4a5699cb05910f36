package tameez_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tameez/tameez"
)

// forumExamples have classes that only the forum and the score can tell.
func forumExamples(rows int, seed uint64) (examples []tameez.Example) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range rows {
		forum, score, label := []string{"cricket", "films", "politics"}[random.IntN(3)], random.IntN(10)-5, "clean"
		if forum == "politics" {
			label = "hate"
		} else if score < 0 {
			label = "spam"
		}
		text := fmt.Sprintf("w%d w%d w%d", random.IntN(30), random.IntN(30), random.IntN(30))
		examples = append(examples, tameez.Example{Label: label,
			Comment: tameez.Comment{Text: text, Meta: map[string]string{"forum": forum, "score": fmt.Sprint(score)}}})
	}
	return examples
}

func TestFeatureColumns(t *testing.T) {
	for _, recipe := range []string{"ngram", "tfidf-sgd"} {
		o := tameez.TrainOptions{Recipe: recipe, FeatureColumns: []string{"forum", "score"}, Threads: 1}
		trained, _, err := tameez.Train(t.Context(), forumExamples(1500, 1), o)
		must(t, err)
		o.Threads = 2
		again, _, err := tameez.Train(t.Context(), forumExamples(1500, 1), o)
		must(t, err)
		dir := filepath.Join(t.TempDir(), "model")
		must(t, again.Save(dir))
		loaded, err := tameez.Load(dir)
		must(t, err)
		loaded, err = loaded.With(tameez.Options{Allow: []string{"unrelated"}})
		must(t, err)

		comments := []tameez.Comment{forumExamples(1, 2)[0].Comment, {Text: "w1"}, {Text: "w1", Meta: map[string]string{"forum": "new"}}}
		want, err := trained.Score(t.Context(), comments)
		must(t, err)
		if got, err := loaded.Score(t.Context(), comments); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: the saved model gives %v (%v), want %v", recipe, got, err, want)
		}

		// At this cost the rows teach nothing, so all comes from the weights that it starts with.
		next, _, err := tameez.Train(t.Context(), forumExamples(40, 3), tameez.TrainOptions{From: loaded, Set: []string{"linear.solver=cg", "linear.c=0.0001", "linear.inherit=1"},
			Val: forumExamples(300, 5)})
		must(t, err)
		for name, m := range map[string]*tameez.Model{"saved": loaded, "next": next} {
			if report, err := m.Evaluate(t.Context(), forumExamples(300, 4), tameez.EvaluateOptions{}); err != nil || report.Accuracy < 0.9 {
				t.Errorf("%s, %s: accuracy %v (%v)", recipe, name, report.Accuracy, err)
			}
		}

		many := make([]tameez.Comment, 700)
		many[600].Meta = map[string]string{"score": "high"}
		if _, err := loaded.Score(t.Context(), many); err == nil || !strings.HasPrefix(err.Error(), `comment 601: the feature column "score"`) {
			t.Errorf("%s: got %v", recipe, err)
		}
		must(t, os.Remove(filepath.Join(dir, "meta.safetensors")))
		if _, err := tameez.Load(dir); err == nil || !strings.Contains(err.Error(), "meta.safetensors is missing") {
			t.Errorf("%s: got %v", recipe, err)
		}
	}
}
