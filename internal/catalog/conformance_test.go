package catalog

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tameez/tameez/internal/classifier/neural"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/model/recipe"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/recipes"
)

// subject is one recipe on one kind of task.
type subject struct {
	recipe  string
	columns []string
	context bool
}

var tasks = map[string]subject{
	"two classes":     {columns: []string{"label"}},
	"many classes":    {columns: []string{"kind"}},
	"several labels":  {columns: []string{"insult", "threat"}},
	"shares of votes": {columns: []string{"votes"}},
	"context":         {columns: []string{"tone"}, context: true},
}

// onEveryTask has a recipe for each way of learning from labels. The others share all that depends on the task.
var onEveryTask = []string{"ngram", "tfidf-sgd", "minilm", "word2vec-logreg", "word2vec-gbdt", "bilstm", "ensemble"}

func usualTask(r Recipe) string {
	if r.Neural != nil && r.Neural.Head == neural.Dual {
		return "context"
	}
	return "two classes"
}

// TestConformance is what every recipe must pass, on every kind of task.
func TestConformance(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4)) // so that a small machine tries threads too
	for _, name := range recipe.Names(recipes.Book) {
		r, err := ResolveRecipe(name, nil)
		must(t, err)
		for task, s := range tasks {
			if task != usualTask(r) && !slices.Contains(onEveryTask, name) {
				continue
			}
			s.recipe = name
			t.Run(name+"/"+task, func(t *testing.T) {
				rows := 600
				if r.Transformer != nil && r.GBDT != nil { // trees learn slowly from an untrained encoder's vectors
					rows = 6000
				}
				m := s.train(t, rows, 1)
				t.Run("learns", func(t *testing.T) { s.learns(t, m) })
				t.Run("gives probabilities", func(t *testing.T) { s.givesProbabilities(t, m) })
				t.Run("scores alike", func(t *testing.T) { s.scoresAlike(t, m) })
				t.Run("never flags empty text", func(t *testing.T) { neverFlagsEmptyText(t, m) })
				t.Run("repeats", func(t *testing.T) { s.repeats(t, m) })
				t.Run("stops", func(t *testing.T) { s.stops(t, m) })
			})
		}
	}
}

func (s subject) learns(t *testing.T, m *Model) {
	_, fresh := s.examples(t, 300, 3)
	got := metric.NewSheet(m.Task, m.Decision, score(t, m, fresh.Comments, 0), fresh.Targets, 0).Summary()
	if !(got.MacroF1 >= 0.9 && got.AUC >= 0.95) {
		t.Errorf("macro F1 %v and AUC %v on fresh rows", got.MacroF1, got.AUC)
	}
}

func (s subject) givesProbabilities(t *testing.T, m *Model) {
	scores := score(t, m, s.comments(t), 0)
	for r := range scores.Rows() {
		sum := 0.0
		for _, p := range scores.Row(r) {
			if sum += p; !(p >= 0 && p <= 1) {
				t.Errorf("comment %d has the score %v", r, p)
			}
		}
		if m.Kind == model.ManyClasses && math.Abs(sum-1) > 1e-9 {
			t.Errorf("the scores of comment %d add up to %v", r, sum)
		}
	}
}

func (s subject) scoresAlike(t *testing.T, m *Model) {
	comments := s.comments(t)
	want := score(t, m, comments, 1)
	for i := range slices.Backward(comments) {
		if alone := score(t, m, comments[i:i+1], 1); !slices.Equal(alone.Data, want.Row(i)) {
			t.Fatalf("comment %d scores %v alone, and %v in a batch", i, alone.Data, want.Row(i))
		}
	}
	dir := filepath.Join(t.TempDir(), "model")
	must(t, m.Save(dir))
	reloaded, err := Load(dir)
	must(t, err)
	var callers sync.WaitGroup
	for threads := range 4 {
		callers.Go(func() {
			if got, err := reloaded.Score(t.Context(), comments, threads); err != nil || !slices.Equal(got.Data, want.Data) {
				t.Errorf("the reloaded model differs on %d threads, or fails: %v", threads, err)
			}
		})
	}
	callers.Wait()
	if !maps.EqualFunc(files(t, m), files(t, reloaded), bytes.Equal) {
		t.Error("the reloaded model saves other bytes")
	}
}

func neverFlagsEmptyText(t *testing.T, m *Model) {
	comments := []model.Comment{{}, {Text: " \t\u200b"}, {Text: "\xff\xfe"}}
	scores := score(t, m, comments, 1)
	for i := range comments {
		for _, alarm := range m.Alarms() {
			if p := alarm.Of(scores.Row(i)); p != 0 || m.Warn(&comments[i]) != Empty {
				t.Errorf("%q scores %v, with the warning %q", comments[i].Text, p, m.Warn(&comments[i]))
			}
		}
	}
}

func (s subject) repeats(t *testing.T, m *Model) {
	rows := m.TrainRows
	if m.Recipe.Ngram != nil {
		const enoughToShareOut = 5000
		m, rows = s.train(t, enoughToShareOut, 1), enoughToShareOut
	}
	one, many := files(t, m), files(t, s.train(t, rows, 4))
	for name := range one {
		if !bytes.Equal(one[name], many[name]) {
			t.Errorf("%s differs between one thread and four", name)
		}
	}
}

func (s subject) stops(t *testing.T, m *Model) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	training := s.training(t, 600, 0)
	training.Progress, training.Pulse = func(string, int, int) { cancel() }, func(model.Pulse) { cancel() }
	if _, err := Train(ctx, training); !errors.Is(err, context.Canceled) {
		t.Errorf("Train gave %v", err)
	}
	if _, err := m.Score(ctx, s.comments(t), 0); !errors.Is(err, context.Canceled) {
		t.Errorf("Score gave %v", err)
	}
}

func awkwardComments() (comments []model.Comment) {
	for _, text := range []string{"", " ", "😂😂🔥", "\xff\xfe idiot \xc3", "\x00", "तू कुत्ता है", "നീ പോടാ", "привет",
		strings.Repeat("a", 50_000), strings.Repeat("idiot yaar ", 10_000)} {
		comments = append(comments, model.Comment{Text: text}, model.Comment{Text: "hello", Context: text})
	}
	return comments
}

func (s subject) comments(t testing.TB) []model.Comment {
	_, fresh := s.examples(t, 600, 3)
	return append(awkwardComments(), fresh.Comments...)
}

func (s subject) examples(t testing.TB, n int, seed uint64) (model.Task, model.Examples) {
	rows := modeltest.Rows(n, seed)
	table := modeltest.Table(rows, s.columns...)
	for i := 0; s.context && i < n; i++ {
		table.Rows[i].Context = rows[i]["parent"]
	}
	task, _, err := dataset.Infer(table, dataset.Choices{})
	must(t, err)
	set, _, err := dataset.Bind(table, task, nil, nil)
	must(t, err)
	return task, set.Examples
}

// training has a few awkward texts among its rows.
func (s subject) training(t testing.TB, rows, threads int) Training {
	r, err := ResolveRecipe(s.recipe, nil)
	must(t, err)
	shrink(t, &r)
	task, train := s.examples(t, rows, 1)
	copy(train.Comments, awkwardComments()[:16])
	_, val := s.examples(t, 200, 2)
	var members []Member
	for i := 0; r.Ensemble != nil && i < 2; i++ {
		s.recipe = []string{"ngram", "word2vec-logreg"}[i]
		member, err := NewMember(s.recipe, s.train(t, rows, threads), task)
		must(t, err)
		member.TrainedHere = true
		members = append(members, member)
	}
	return Training{Job: model.Job{Task: task, Seed: 7, Threads: threads}, Recipe: r, Train: train, Val: val, Members: members,
		Unlabelled: modeltest.Talk(600), Lexicon: lexicon.Builtin()}
}

func (s subject) train(t testing.TB, rows, threads int) *Model {
	m, err := Train(t.Context(), s.training(t, rows, threads))
	must(t, err)
	return m
}

func score(t testing.TB, m *Model, comments []model.Comment, threads int) model.Matrix {
	scores, err := m.Score(t.Context(), comments, threads)
	must(t, err)
	return scores
}

func files(t testing.TB, m *Model) model.Files {
	all, err := m.Files()
	must(t, err)
	return all
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
