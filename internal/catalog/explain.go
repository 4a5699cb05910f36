package catalog

import (
	"context"

	"github.com/tameez/tameez/internal/model"
)

// Unsilenced is Score without the rule that an empty text raises no alarm. An explanation
// starts from what the model itself makes of no words, or every word would share the jump.
func (m *Model) Unsilenced(ctx context.Context, comments []model.Comment, threads int) (model.Matrix, error) {
	scores := model.NewMatrix(len(comments), len(m.Calibration))
	if err := m.predictor.Logits(ctx, comments, scores, threads); err != nil {
		return model.Matrix{}, err
	}
	m.Calibration.Apply(m.Kind, scores)
	return scores, nil
}
