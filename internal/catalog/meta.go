package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tameez/tameez/internal/encoder/meta"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/recipe"
	"github.com/tameez/tameez/recipes"
)

// The encoder of the feature columns is fitted, saved and loaded here for every family. A family
// finds it as Training.Meta when it fits and as Manifest.meta when it loads, and it may be nil.
// One with dense features needs only withMeta, or the encoder's Width and Encode.

// withMeta gives each row of x followed by the features of its comment's columns. Without columns that is x itself.
func withMeta(x model.Vectors, e *meta.Encoder, comments []model.Comment, forTrees bool) (model.Vectors, error) {
	if e == nil {
		return x, nil
	}
	wide := model.NewVectors(len(comments), x.Width+e.Width(forTrees))
	for r := range comments {
		row := wide.Row(r)
		if err := e.Encode(row[copy(row, x.Row(r)):], &comments[r], forTrees); err != nil {
			return wide, err
		}
	}
	return wide, nil
}

// WithFeatureColumns puts before sets the one that names the feature columns, if there are any.
func WithFeatureColumns(columns, sets []string) []string {
	if len(columns) == 0 {
		return sets
	}
	quoted := make([]string, len(columns))
	for i, name := range columns {
		quoted[i] = strconv.Quote(name)
	}
	return append([]string{"meta.columns=[" + strings.Join(quoted, ", ") + "]"}, sets...)
}

// FeatureColumns names the fields of a comment's Meta that the recipe learns from.
func (r Recipe) FeatureColumns() []string {
	if r.Ensemble != nil {
		return r.Ensemble.Columns
	}
	return r.Meta.Names()
}

func (r Recipe) takesMeta() bool { return r.Classifier == "linear" || r.Classifier == "gbdt" }

func (r Recipe) validateMeta() error {
	if r.Meta == nil {
		return nil
	}
	if len(r.Meta.Columns) == 0 || r.takesMeta() {
		return r.Meta.Validate()
	}
	takers := slices.DeleteFunc(recipe.Names(recipes.Book), func(name string) bool {
		var other Recipe
		return recipe.Resolve(&other, recipes.Book, name, nil) != nil || !other.takesMeta()
	})
	return Misfit{fmt.Errorf("the recipe %q reads only text: leave the feature columns out, or choose from %s", r.Name, strings.Join(takers, ", "))}
}

// FitMeta sets t.Meta, unless it is set already. A model that goes on from one with feature
// columns keeps that one's encoder, which its weights are for.
func (t *Training) FitMeta() (err error) {
	switch {
	case t.Meta != nil:
	case t.From != nil && t.From.meta != nil:
		if t.Meta = t.From.meta; !reflect.DeepEqual(t.From.Recipe.Meta, t.Recipe.Meta) {
			return errors.New("a model that goes on from one with feature columns keeps those, and their settings")
		}
	case t.Recipe.Meta != nil:
		t.Meta, err = meta.Fit(t.Job, *t.Recipe.Meta, t.Train.Comments)
	}
	return err
}

// CheckMeta gives a *meta.CellError for the first comment whose feature columns cannot be read.
func (m *Model) CheckMeta(comments ...model.Comment) error {
	err := m.meta.Check(comments)
	for _, member := range m.Members() {
		err = cmp.Or(err, member.CheckMeta(comments...))
	}
	return err
}

func (m *Manifest) saveMeta(files model.Files) {
	if m.meta != nil {
		files[meta.File] = m.meta.Bytes()
	}
}

func (m *Manifest) loadMeta(files model.Files) (err error) {
	if !slices.EqualFunc(m.Meta, m.Recipe.Meta.Names(), func(c meta.Column, name string) bool { return c.Name == name }) {
		return fmt.Errorf("%s: its feature columns are not those of its recipe", manifestFile)
	}
	if len(m.Meta) == 0 {
		return nil
	}
	if m.meta, err = meta.Load(m.Meta, files[meta.File]); err != nil {
		return fmt.Errorf("%s: %w", meta.File, err)
	}
	return nil
}
