package catalog

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/recipe"
)

// NextRecipe is the recipe for going on from m: its own, with each key=value of sets.
func (m *Model) NextRecipe(sets []string) (Recipe, error) {
	var r Recipe
	copied, err := json.Marshal(m.Recipe) // sets must not reach m's own sections
	if err == nil {
		err = json.Unmarshal(copied, &r)
	}
	if err == nil {
		err = recipe.Set(&r, sets)
	}
	if err != nil {
		return r, err
	}
	return r, r.Validate()
}

// sameFeatures reports whether weights learnt under one recipe mean the same under another.
func sameFeatures(a, b Recipe) bool {
	return a.Encoder == b.Encoder && a.Classifier == b.Classifier && a.Text == b.Text && reflect.DeepEqual(a.Ngram, b.Ngram)
}

// inheritance says how much of each of a base's outputs goes into each new output.
// An output takes after the base's label of the same name. Failing that it takes after
// the base's alarm, reversed if the output stands for harmless comments.
func inheritance(base, next model.Task) [][]float32 {
	var shares [][]float32
	for _, name := range next.Outputs() {
		share := make([]float32, len(base.Outputs()))
		same := slices.Index(base.Outputs(), name)
		switch alarms := base.Alarms(); {
		case same >= 0:
			share[same] = 1
		case len(alarms) == 1:
			harmless := name == next.Harmless || slices.Contains(base.Labels, name) || dataset.NamesHarmless(name) ||
				next.Kind == model.ManyClasses && dataset.SoundsHarmless(name)
			alarm := alarms[0]
			if share[alarm.Output] = 1; harmless != (alarm.Inverse || dataset.NamesHarmless(alarm.Name)) {
				share[alarm.Output] = -1
			}
		}
		shares = append(shares, share)
	}
	return shares
}
