package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/doctor"
	"github.com/tameez/tameez/internal/encoder/meta"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

// train fits the feature columns first, so that a bad cell in any part stops the run before it is long.
func (r TrainRequest) train(ctx context.Context, parts [3]dataset.Set, t catalog.Training) (*catalog.Model, error) {
	if err := t.FitMeta(); err != nil {
		return nil, placed(err, parts[0].Rows)
	}
	for _, part := range parts {
		if err := t.Meta.Check(part.Comments); err != nil {
			return nil, placed(err, part.Rows)
		}
	}
	warnings, err := doctor.FeatureColumns(t.Task, t.Train, t.Meta)
	if err != nil {
		return nil, err
	}
	r.warn(warnings...)
	return catalog.Train(ctx, t)
}

// placed adds the file and row to an error about a feature column of one of rows.
func placed(err error, rows []*dataset.Row) error {
	if bad, ok := errors.AsType[*meta.CellError](err); ok {
		return fmt.Errorf("%s: %w", rows[bad.Comment].Place(), err)
	}
	return err
}

// blankFeatures warns of each feature column that no row fills, which a misspelt name would explain.
func (s Scored) blankFeatures() (warnings []string) {
	for _, name := range s.Model.Recipe.FeatureColumns() {
		if !slices.ContainsFunc(s.Set.Comments, func(c model.Comment) bool { return !dataset.Missing(strings.TrimSpace(c.Meta[name])) }) {
			warnings = append(warnings, fmt.Sprintf("no row has a value in the feature column %q", name))
		}
	}
	return warnings
}
