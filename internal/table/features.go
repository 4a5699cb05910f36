package table

import (
	"fmt"
	"slices"
)

// Feature is a column that a model reads besides the text.
type Feature struct {
	// Name is as it was asked for, which may differ in case from the file's.
	Name   string
	Column int
}

func findFeatures(all columns, names []string) (features []Feature, err error) {
	for _, name := range names {
		column := lookUp(all.names(), name)
		if column < 0 {
			return nil, fmt.Errorf("lacks the feature column %s; its columns are %s: add it, blank where it is unknown", quoteName(name), all)
		}
		features = append(features, Feature{name, column})
	}
	return features, nil
}

func (l Layout) featureColumns() (columns []int) {
	for _, f := range l.Features {
		columns = append(columns, f.Column)
	}
	return columns
}

// checkFeatures refuses a feature that has turned out to be the text or a label.
func (l Layout) checkFeatures() error {
	for _, f := range l.Features {
		if f.Column == l.Text {
			return fmt.Errorf("%s is the text, and cannot also be a feature column: leave it out, or name the text with --text-column", quoteName(f.Name))
		} else if slices.Contains(l.Labels, f.Column) {
			return fmt.Errorf("%s is a label, and as a feature column would give the answer away: leave it out, or name the labels with --label-column", quoteName(f.Name))
		}
	}
	return nil
}

// meta gives a row's features by name, or nil if there are none.
func (l Layout) meta(row Row) map[string]string {
	if len(l.Features) == 0 {
		return nil
	}
	cells := make(map[string]string, len(l.Features))
	for _, f := range l.Features {
		cells[f.Name] = row.Cells[f.Column]
	}
	return cells
}
