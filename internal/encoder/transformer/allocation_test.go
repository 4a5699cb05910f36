//go:build !race

package transformer

import (
	"slices"
	"testing"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
)

// The race detector empties pools at random, so this is not for it.
func TestACommentCostsNoAllocation(t *testing.T) {
	c := classifier(t, modeltest.TwoClasses(), Settings{})
	comments := slices.Repeat(modeltest.Reference(t).Comments, 500)
	out := model.NewMatrix(len(comments), 1)
	if n := testing.AllocsPerRun(5, func() { must(t, c.Logits(t.Context(), comments, out, 1)) }); n > float64(len(comments))/100 {
		t.Errorf("%v allocations for %d comments", n, len(comments))
	}
}
