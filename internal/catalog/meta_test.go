package catalog

import (
	"math"
	"slices"
	"testing"

	"github.com/tameez/tameez/internal/encoder/meta"
	"github.com/tameez/tameez/internal/model"
)

func TestFeatureColumnsFollowEachVector(t *testing.T) {
	comments := []model.Comment{{Meta: map[string]string{"score": "7"}}, {}}
	e, err := meta.Fit(model.Job{}, meta.Settings{Columns: []string{"score"}}, comments)
	must(t, err)
	wide, err := withMeta(model.Vectors{Width: 2, Data: []float32{1, 2, 3, 4}}, e, comments, true)
	must(t, err)
	if !slices.Equal(wide.Data[:5], []float32{1, 2, 7, 3, 4}) || !math.IsNaN(float64(wide.Row(1)[2])) {
		t.Errorf("got %v", wide)
	}
}
