package catalog

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"github.com/tameez/tameez/internal/encoder/transformer"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/recipe"
)

// NextRecipe is the recipe for going on from m: its own, with each key=value of sets.
func (m *Model) NextRecipe(sets []string) (Recipe, error) {
	if m.Recipe.Ensemble != nil {
		return Recipe{}, errors.New("an ensemble cannot go on training: go on from each folder in its members/, and join the results with --recipe ensemble")
	}
	r := m.Recipe.clone()             // sets must not reach m's own sections
	if s := r.Transformer; s != nil { // these were settled for m's labels, rows and weights
		s.Harms, s.Precision = nil, r.Train.Precision
		s.Window, s.AskedWindow = cmp.Or(s.AskedWindow, s.Window), 0
	}
	if s := r.Vectors; s != nil {
		s.Harms, s.Precision = nil, r.Train.Precision
	}
	if err := recipe.Set(&r, sets); err != nil {
		return r, err
	}
	return r, r.Validate()
}

// NextStage is NextRecipe for a model that was made by asked, whose time and precision then hold again.
func (m *Model) NextStage(asked Recipe) (Recipe, error) {
	r, err := m.NextRecipe(nil)
	if r.Train.MaxTime = asked.Train.MaxTime; err == nil && asked.precision() != nil {
		*r.precision() = *asked.precision()
	}
	return r, err
}

// canGoOn says why weights learnt under one recipe would not mean the same under the next.
func canGoOn(from, next Recipe) error {
	switch {
	case from.Encoder != next.Encoder || from.Classifier != next.Classifier || from.Text != next.Text || !reflect.DeepEqual(from.Ngram, next.Ngram):
		return errors.New("a model that goes on from another keeps its text steps and its encoder's settings")
	case from.Ngram == nil && *from.pairs() && !*next.pairs():
		return errors.New("the model to go on from reads each comment with its context, and these rows have none: give --context-column")
	case from.Vectors != nil && from.Neural != nil && from.Neural.Shape() != next.Neural.Shape():
		return errors.New("a model that goes on from another starts from that one's weights, so of the neural settings only dropout can change")
	case from.Transformer != nil && from.Neural == nil && !sameVectors(*from.Transformer, *next.Transformer):
		return errors.New("a model that goes on from another reads the same vectors, so the transformer settings cannot change")
	case from.Transformer != nil:
		return checkGoingOn(from, next)
	case from.Vectors != nil && (from.Vectors.Settings != next.Vectors.Settings || from.Vectors.From != next.Vectors.From):
		return errors.New("a model that goes on from another starts from that one's vectors, so the settings that made them cannot change")
	}
	return nil
}

// sameVectors reports whether next is a frozen transformer's settings as NextRecipe left them.
func sameVectors(from, next transformer.Settings) bool {
	return from.Window == next.Window && from.LongText == next.LongText && cmp.Or(next.Precision, from.Precision) == from.Precision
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
