package explain

import (
	"encoding/json"
	"io/fs"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/text/lexicon"
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// fixture reads what bench/reference/explain.py wrote.
func fixture[T any](t *testing.T, name string) (cases []T) {
	if err := json.Unmarshal(must(os.ReadFile("testdata/"+name))(t), &cases); err != nil || len(cases) == 0 {
		t.Fatalf("%s has no cases: %v", name, err)
	}
	return cases
}

func folderOf(t *testing.T, checkpoint fs.FS) string {
	dir := t.TempDir()
	must(0, os.CopyFS(dir, checkpoint))(t)
	return dir
}

func open(t *testing.T, checkpoint fs.FS, o catalog.Options) *catalog.Model {
	o.Precision = cpu.Float32
	return must(catalog.Open(t.Context(), folderOf(t, checkpoint), o))(t)
}

func examples(t *testing.T, n int, seed uint64, columns []string) (model.Task, model.Examples) {
	rows := modeltest.Rows(n, seed)
	table := modeltest.Table(rows, columns...)
	for i := range rows {
		table.Rows[i].Context = rows[i]["parent"]
	}
	task, _, err := dataset.Infer(table, dataset.Choices{})
	must(0, err)(t)
	set, _, err := dataset.Bind(table, task, nil, nil)
	return task, must(set, err)(t).Examples
}

func trained(t *testing.T, recipe string, columns []string, settings ...string) *catalog.Model {
	task, train := examples(t, 400, 1, columns)
	_, val := examples(t, 150, 2, columns)
	return must(catalog.Train(t.Context(), catalog.Training{
		Job: model.Job{Task: task, Seed: 7}, Recipe: must(catalog.ResolveRecipe(recipe, settings))(t),
		Train: train, Val: val, Unlabelled: modeltest.Talk(600), Lexicon: lexicon.Builtin(),
	}))(t)
}

func explainOne(t *testing.T, m *catalog.Model, c model.Comment, o Options) Explanation {
	t.Helper()
	return must(Explain(t.Context(), m, []model.Comment{c}, o))(t)[0]
}

func weightsOf(e Explanation) (weights []float64) {
	for _, word := range e.Words {
		weights = append(weights, word.Weight)
	}
	return weights
}

func textsOf(words []Word) (texts []string) {
	for _, word := range words {
		texts = append(texts, word.Text)
	}
	return texts
}

func heaviest(e Explanation) Word {
	weights := weightsOf(e)
	return e.Words[slices.Index(weights, slices.Max(weights))]
}

// unexplained is how far the weights are from adding up.
func unexplained(e Explanation) float64 {
	left := e.Score - e.Base
	for _, word := range e.Words {
		left -= word.Weight
	}
	return math.Abs(left)
}

func wantClose(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	worst := 0.0
	for i := range min(len(got), len(want)) {
		worst = max(worst, math.Abs(got[i]-want[i]))
	}
	t.Logf("%s: largest difference %.2g", what, worst)
	if len(got) != len(want) || !(worst <= tolerance) {
		t.Errorf("%s: got %.5f, want %.5f", what, got, want)
	}
}
