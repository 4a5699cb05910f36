package doctor

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tameez/tameez/internal/encoder/meta"
	"github.com/tameez/tameez/internal/model"
)

// FeatureColumns warns of those that are ids, or that give a label away.
func FeatureColumns(task model.Task, train model.Examples, e *meta.Encoder) (warnings []string, err error) {
	const enoughRows = 200_000
	if e == nil {
		return nil, nil
	}
	// Shuffled, so that the order of a file that is sorted by label says nothing.
	order := rand.New(rand.NewPCG(0, 0)).Perm(train.Len())
	sample := train.Select(order[:min(len(order), enoughRows)])
	for _, column := range e.Columns() {
		values, err := e.Values(column.Name, sample.Comments)
		if err != nil {
			return nil, err
		}
		rows := make([]int, len(values))
		for r := range rows {
			rows[r] = r
		}
		slices.SortFunc(rows, func(a, b int) int { return cmp.Or(cmp.Compare(values[a], values[b]), a-b) })
		f := sortedFeature{column.Kind, model.Pick(values, rows), sample.Targets.Select(rows)}
		if label := f.givenAway(task); label != "" {
			warnings = append(warnings, fmt.Sprintf("the feature column %q all but gives the label %q away, so the figures may flatter the model; "+
				"leave it out, unless it is known before a new comment is judged", column.Name, label))
		} else if f.isID() {
			warnings = append(warnings, fmt.Sprintf("the feature column %q looks like an id: nearly every row has a value of its own, "+
				"which says nothing of a new comment; leave it out", column.Name))
		}
	}
	return warnings, nil
}

// sortedFeature is a column's values in rising order, after the missing ones, with their rows' targets.
type sortedFeature struct {
	kind    meta.Kind
	values  []float64
	targets model.Matrix
}

func (f sortedFeature) isID() bool {
	const enoughRows = 30
	filled := slices.DeleteFunc(slices.Clone(f.values), math.IsNaN)
	rows := len(filled)
	distinct := float64(len(slices.Compact(slices.Clone(filled)))) / float64(rows)
	switch {
	case rows < enoughRows || f.kind == meta.Time:
		return false
	case f.kind == meta.Number: // amounts repeat, or have fractions
		return distinct >= 0.995 && !slices.ContainsFunc(filled, func(v float64) bool { return v != math.Floor(v) })
	}
	return distinct >= 0.95
}

// givenAway names a label on which neighbours in the column's order hardly ever differ, or gives "".
// That finds a threshold as well as a renamed label, and is not fooled by values that occur once.
func (f sortedFeature) givenAway(task model.Task) string {
	const enoughByChance, mostLeft = 10, 0.1
	for label, name := range task.Labels {
		var rows, holding, changes, strangers float64
		previous := -1
		for r, value := range f.values {
			if task.Kind == model.SeveralLabels && !model.Known(f.targets.At(r, label)) {
				continue
			}
			holds := task.Holds(f.targets.Row(r), label)
			if rows++; holds {
				holding++
			}
			switch {
			case previous < 0:
			case f.kind == meta.Category && cmp.Compare(value, f.values[previous]) != 0:
				strangers++
			case holds != task.Holds(f.targets.Row(previous), label):
				changes++
			}
			previous = r
		}
		chance := 2 * holding / rows * (1 - holding/rows)
		if chance*rows >= enoughByChance && changes+chance*strangers <= mostLeft*chance*rows {
			return name
		}
	}
	return ""
}
