package catalog

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/recipe"
	"github.com/tameez/tameez/internal/train/loop"
)

func onVectors(t *testing.T, name string, sets ...string) Training {
	training := subject{recipe: name, columns: []string{"label"}}.training(t, 400, 1)
	must(t, recipe.Set(&training.Recipe, sets))
	return training
}

func TestARunOfTwoStagesGoesOnFromABreakInEither(t *testing.T) {
	training, dir := onVectors(t, "elmo-lstm", "vectors.epochs=2", "train.epochs=3", "train.optimiser=adam", "train.rate=0.02"), filepath.Join(t.TempDir(), "run")
	steps, breakAt := 0, -1
	run := func(resume bool) (m *Model, err error) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		training.Pulse = func(model.Pulse) {
			if steps++; steps == breakAt {
				cancel()
			}
		}
		training.Folder, err = loop.OpenFolder(dir, resume)
		must(t, err)
		defer training.Folder.Close()
		if m, err = Train(ctx, training); err == nil {
			training.Folder.Clear()
		}
		return m, err
	}
	want, err := run(false)
	must(t, err)
	all := steps
	steps = 0
	for i, step := range []int{5, all - 20} {
		breakAt = step
		if _, err := run(i > 0); !errors.Is(err, context.Canceled) {
			t.Fatalf("at step %d: %v", step, err)
		}
	}
	got, err := run(true)
	if must(t, err); steps != all || !maps.EqualFunc(files(t, got), files(t, want), bytes.Equal) {
		t.Errorf("it took %d steps in place of %d, or ended with other files", steps, all)
	}
}

func TestGivenVectorsLearnNoScriptThatTheyLack(t *testing.T) {
	for name, learnt := range map[string]bool{"word2vec-logreg": false, "bilstm": true} {
		next := onVectors(t, name)
		next.From = trained(t, next)
		for row := 300; row < 400; row++ {
			next.Train.Comments[row].Text = "நீ போடா"
		}
		if m := trained(t, next); slices.Contains(m.Scripts, "Taml") != learnt {
			t.Errorf("%s has the scripts %q", name, m.Scripts)
		}
	}
}

func TestOnlyTunedVectorsChange(t *testing.T) {
	alone := files(t, trained(t, onVectors(t, "fasttext-gbdt")))[vectorsFile]
	for tuned, same := range map[string]bool{"false": true, "true": false} {
		if got := files(t, trained(t, onVectors(t, "fasttext-lstm", "vectors.tuned="+tuned)))[vectorsFile]; bytes.Equal(got, alone) != same {
			t.Errorf("with tuned %s, the vectors are those of the trees: %v", tuned, !same)
		}
	}
}

// Six rows teach next to nothing, so what the second model knows is the first one's.
func TestEachClassifierOnVectorsGoesOnFromAModel(t *testing.T) {
	for _, name := range []string{"word2vec-logreg", "word2vec-gbdt", "bilstm"} {
		s := subject{recipe: name, columns: []string{"label"}}
		next := s.training(t, 400, 1)
		next.From = trained(t, next)
		var err error
		next.Recipe, err = next.From.NextRecipe(nil)
		must(t, err)
		next.Train, next.Unlabelled = next.Train.Select([]int{15, 17, 18, 19, 20, 21}), nil
		t.Run(name, func(t *testing.T) { s.learns(t, trained(t, next)) })
	}
}
