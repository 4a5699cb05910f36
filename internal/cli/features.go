package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/encoder/meta"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/table"
)

// wantFeatures has a file give a model's feature columns. With -t, it reads them from the pairs of --meta.
func (a *app) wantFeatures(f *rowFlags, m *catalog.Model, pairs []string) (map[string]string, error) {
	columns := m.Recipe.FeatureColumns()
	if len(f.texts) == 0 {
		if f.Want.Features = columns; len(pairs) > 0 {
			return nil, errors.New("--meta goes with -t; a file gives its feature columns by their names")
		}
		return nil, nil
	}
	cells := map[string]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		at := slices.IndexFunc(columns, func(column string) bool { return strings.EqualFold(column, name) })
		switch {
		case len(columns) == 0:
			return nil, errors.New("the model has no feature columns: leave --meta out")
		case !ok || at < 0:
			return nil, fmt.Errorf("--meta takes NAME=VALUE, where NAME is one of the model's feature columns, %s", dataset.Quoted(columns...))
		}
		if _, twice := cells[columns[at]]; twice {
			return nil, fmt.Errorf("--meta gives %q twice; each value holds for every -t", columns[at])
		}
		cells[columns[at]] = value
	}
	for _, column := range columns {
		if _, given := cells[column]; !given {
			a.warn(fmt.Sprintf("the feature column %q counts as missing; give it with --meta %q", column, column+"=VALUE"))
		}
	}
	return cells, m.CheckMeta(model.Comment{Meta: cells})
}

// placed adds the file and row to an error about a feature column of one of rows.
func (p *printer) placed(err error, rows []table.Row) error {
	if bad, ok := errors.AsType[*meta.CellError](err); ok {
		return fmt.Errorf("%s, row %d: %w", p.source, rows[bad.Comment].Number, err)
	}
	return err
}
