package catalog

import (
	"context"
	"slices"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/text/normalize"
)

// enoughToCalibrateOn is the number of validation rows that place a threshold well by themselves.
const enoughToCalibrateOn = 300

// heldOut gives rows to calibrate on, with logits from a predictor that never saw them: the
// validation rows and, where those are few, each fold of the training rows in turn.
func (t Training) heldOut(ctx context.Context, f family, text *normalize.Normalizer, fitted model.Predictor) (model.Matrix, model.Examples, error) {
	held := t.Val
	logits, err := t.LogitsOf(ctx, "calibrating", fitted, held)
	folds := t.Recipe.Train.Folds
	if err != nil || !t.Shuffled || held.Len() >= enoughToCalibrateOn || folds < 2 {
		return logits, held, err
	}
	prints := dataset.Fingerprints(t.Train.Comments, t.Threads) // duplicates share a fold
	for fold := range uint64(folds) {
		var inside, outside []int
		for row, fingerprint := range prints {
			if fingerprint%uint64(folds) == fold {
				inside = append(inside, row)
			} else {
				outside = append(outside, row)
			}
		}
		if len(inside) == 0 || len(outside) == 0 {
			continue
		}
		rest, part := t, t.Train.Select(inside)
		rest.Train = t.Train.Select(outside)
		predictor, _, err := f.fit(ctx, rest, text)
		if err != nil {
			return logits, held, err
		}
		more, err := t.LogitsOf(ctx, "calibrating", predictor, part)
		if err != nil {
			return logits, held, err
		}
		logits.Data = append(logits.Data, more.Data...)
		held.Comments, held.Targets.Data = slices.Concat(held.Comments, part.Comments), slices.Concat(held.Targets.Data, part.Targets.Data)
		held.Weights = slices.Concat(held.Weights, part.Weights)
	}
	return logits, held, nil
}
