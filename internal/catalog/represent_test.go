package catalog

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
)

// A trained network draws each class together.
func TestVectorsAreWhatTheClassifierReads(t *testing.T) {
	for recipe, basis := range map[string]string{
		"minilm": "pooled state", "muril-lora": "pooled state", "bilstm": "summary", "word2vec-logreg": "word vectors", "minilm-logreg": "transformer's vector",
	} {
		t.Run(recipe, func(t *testing.T) {
			s := subject{recipe: recipe, columns: []string{"label"}}
			m := s.train(t, 600, 1)
			_, fresh := s.examples(t, 100, 3)
			comments := slices.Concat(fresh.Comments, awkwardComments()[:16])
			r, err := Represent(t.Context(), m, comments, 1)
			must(t, err)
			if !strings.Contains(r.Basis, basis) || r.Vectors.Rows() != len(comments) || r.Vectors.Width <= 2 {
				t.Fatalf("%d values, %d wide, from %s", len(r.Vectors.Data), r.Vectors.Width, r.Basis)
			}
			view, err := m.Only(m.Labels[0])
			must(t, err)
			if again, err := Represent(t.Context(), view, comments, 3); err != nil || !slices.Equal(again.Vectors.Data, r.Vectors.Data) {
				t.Errorf("a view on three threads differs, or fails: %v", err)
			}
			if agree := nearestAgrees(r.Vectors, fresh.Targets); m.Recipe.Neural != nil && agree < 90 {
				t.Errorf("only %d comments of 100 have the label of the nearest", agree)
			}
		})
	}
}

func nearestAgrees(x model.Vectors, targets model.Matrix) (agree int) {
	for i := range targets.Rows() {
		nearest, least := -1, float32(0)
		for j := range targets.Rows() {
			var squared float32
			for k, value := range x.Row(i) {
				squared += (value - x.Row(j)[k]) * (value - x.Row(j)[k])
			}
			if j != i && (nearest < 0 || squared < least) {
				nearest, least = j, squared
			}
		}
		if targets.At(i, 0) == targets.At(nearest, 0) {
			agree++
		}
	}
	return agree
}

func TestAnUnknownPredictorIsRepresentedByNgrams(t *testing.T) {
	m := &Model{predictor: struct{ model.Predictor }{}}
	r, err := Represent(t.Context(), m, []model.Comment{{Text: "kya baat hai"}, {}}, 1)
	if err != nil || r.Sparse.Rows() != 2 || r.Sparse.Columns() == 0 || strings.Contains(r.Basis, "model") {
		t.Errorf("got %+v and %v", r, err)
	}
}

func TestACheckpointIsRepresentedOnceItsFolderIsGone(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "checkpoint")
	must(t, os.CopyFS(dir, modeltest.TwoClasses()))
	m, err := Load(dir)
	must(t, err)
	must(t, os.RemoveAll(dir))
	r, err := Represent(t.Context(), m, []model.Comment{{Text: "kya baat hai"}, {}}, 1)
	if err != nil || r.Sparse != nil || slices.Equal(r.Vectors.Row(0), r.Vectors.Row(1)) {
		t.Errorf("got %+v and %v", r, err)
	}
}
