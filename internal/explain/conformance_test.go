package explain

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
)

// TestEveryFamily holds a saved model of each kind to what all explanations promise.
func TestEveryFamily(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4)) // so that a small machine tries threads too
	vectors := []string{"vectors.width=24", "vectors.sample=0", "vectors.epochs=5"}
	network := append([]string{"neural.hidden=16", "train.rate=1e-2", "train.epochs=6"}, vectors...)
	tuned := []string{"transformer.checkpoint=" + folderOf(t, modeltest.TwoClasses()), "transformer.window=16", "train.rate=4e-3", "train.epochs=3", "train.batch=16"}
	two, many, several := []string{"label"}, []string{"kind"}, []string{"insult", "threat"}
	for _, s := range []struct {
		recipe            string
		columns, settings []string
		gradients         bool
	}{
		{"ngram", two, nil, false}, {"ngram", many, nil, false}, {"ngram", several, nil, false},
		{"word2vec-logreg", two, vectors, false},
		{"bilstm", many, append([]string{"text.language_tag=true"}, network...), true},
		{"bilstm-dual", several, append([]string{"vectors.pairs=true"}, network...), true},
		{"small-transformer", two, network, true},
		{"minilm", two, tuned, true}, {"muril-qlora", two, tuned, true},
	} {
		t.Run(s.recipe+"/"+s.columns[0], func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "model")
			must(0, trained(t, s.recipe, s.columns, s.settings...).Save(dir))(t)
			m := must(catalog.Load(dir))(t)
			for _, method := range []Method{SHAP, LIME, IG} {
				if err := Check(m, Options{Method: method}); method == IG && !s.gradients {
					if err == nil || !strings.Contains(err.Error(), "shap or lime") {
						t.Errorf("ig gave %v", err)
					}
					continue
				}
				t.Run(string(method), func(t *testing.T) {
					findsTheCause(t, m, Options{Method: method})
					isSteady(t, m, Options{Method: method})
				})
			}
		})
	}
}

// findsTheCause deletes the heaviest word of some abusive comments, and then a random one.
func findsTheCause(t *testing.T, m *catalog.Model, o Options) {
	var comments []model.Comment
	for _, row := range modeltest.Rows(80, 3) {
		if row["label"] == "abusive" {
			comments = append(comments, model.Comment{Text: row["text"], Context: row["parent"]})
		}
	}
	var top, chance, gap float64
	random := rand.New(rand.NewPCG(1, 1))
	for i, e := range must(Explain(t.Context(), m, comments, o))(t) {
		fall := func(word int) float64 {
			kept, c := slices.Repeat([]bool{true}, len(e.Words)), comments[i]
			kept[word] = false
			c.Text = e.Without(c.Text, kept)
			return e.Score - m.Task.Score(must(m.Score(t.Context(), []model.Comment{c}, 1))(t).Data, slices.Index(m.ScoreNames(), e.Label))
		}
		top, chance = top+fall(slices.Index(e.Words, heaviest(e))), chance+fall(random.IntN(len(e.Words)))
		if gap += unexplained(e) / float64(len(comments)); o.Method == SHAP && !(e.Exact && unexplained(e) < 1e-5) {
			t.Errorf("%+v is not exact, or does not add up", e)
		}
	}
	if !(top > 3*math.Abs(chance) && top > 1) {
		t.Errorf("over %d comments the heaviest words take away %.2f, and random ones %.2f", len(comments), top, chance)
	}
	if o.Method == IG && !(gap < 0.03) {
		t.Errorf("the weights miss their sum by %.3f on average", gap)
	}
}

func isSteady(t *testing.T, m *catalog.Model, o Options) {
	var comments []model.Comment
	for _, text := range []string{"", "\xff", "😂😂🔥", "\xff\xfe idiot \xc3", "\u0301", "तू कुत्ता है", "#GoHome &amp; @asha www.x.in", strings.Repeat("a", 9000),
		strings.Repeat("yaar, kya idiot ", 8), "moron" + strings.Repeat(" ", 9000) + "hai"} {
		comments = append(comments, model.Comment{Text: text}, model.Comment{Text: "hello", Context: text})
	}
	if !traces(m, o) {
		o.Samples = 10
	}
	o.Threads = 4
	together := must(Explain(t.Context(), m, comments, o))(t)
	o.Threads = 1
	for i, c := range comments {
		e := explainOne(t, m, c, o)
		if !reflect.DeepEqual(e, together[i]) {
			t.Errorf("comment %d depends on its neighbours or on threads, or has no number", i)
		}
		if math.IsNaN(unexplained(e)) || o.Method == SHAP && unexplained(e) > 1e-5 {
			t.Errorf("the weights of comment %d miss their sum by %v", i, unexplained(e))
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Explain(ctx, m, comments, o); !errors.Is(err, context.Canceled) {
		t.Errorf("after its context ended it gave %v", err)
	}
}
