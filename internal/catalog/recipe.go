package catalog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/classifier/ensemble"
	"github.com/tameez/tameez/internal/classifier/gbdt"
	"github.com/tameez/tameez/internal/classifier/linear"
	"github.com/tameez/tameez/internal/classifier/neural"
	"github.com/tameez/tameez/internal/encoder/meta"
	"github.com/tameez/tameez/internal/encoder/ngram"
	"github.com/tameez/tameez/internal/encoder/transformer"
	"github.com/tameez/tameez/internal/encoder/words"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/model/recipe"
	"github.com/tameez/tameez/internal/text/normalize"
	"github.com/tameez/tameez/internal/train"
	"github.com/tameez/tameez/internal/train/loop"
	"github.com/tameez/tameez/recipes"
)

// Recipe says how a model is made: text steps, an encoder, a classifier and a schedule.
// Each encoder and classifier has a section of its own, under its name.
//
// Saved models hold their recipe, so a new setting's zero value must mean what was done before.
type Recipe struct {
	Name        string `yaml:"name" json:"name"`
	Description string `yaml:"description" json:"description"`
	Encoder     string `yaml:"encoder" json:"encoder"`
	Classifier  string `yaml:"classifier" json:"classifier"`

	Text        normalize.Steps       `yaml:"text" json:"text"`
	Ngram       *ngram.Settings       `yaml:"ngram,omitempty" json:"ngram,omitempty"`
	Transformer *transformer.Settings `yaml:"transformer,omitempty" json:"transformer,omitempty"`
	Meta        *meta.Settings        `yaml:"meta,omitempty" json:"meta,omitempty"`
	Vectors     *words.Settings       `yaml:"vectors,omitempty" json:"vectors,omitempty"`
	Linear      *linear.Settings      `yaml:"linear,omitempty" json:"linear,omitempty"`
	GBDT        *gbdt.Settings        `yaml:"gbdt,omitempty" json:"gbdt,omitempty"`
	Neural      *neural.Settings      `yaml:"neural,omitempty" json:"neural,omitempty"`
	Ensemble    *ensemble.Settings    `yaml:"ensemble,omitempty" json:"ensemble,omitempty"`
	Train       train.Settings        `yaml:"train" json:"train"`
}

// ResolveRecipe reads a built-in recipe or a YAML file, and applies each key=value of sets.
func ResolveRecipe(nameOrFile string, sets []string) (Recipe, error) {
	var r Recipe
	if err := recipe.Resolve(&r, recipes.Book, cmp.Or(nameOrFile, recipe.Default), sets); err != nil {
		return r, err
	}
	if _, err := trainable(r); err != nil {
		return r, err
	}
	if err := r.Validate(); err != nil || r.Ensemble == nil {
		return r, err
	}
	return r, r.findColumns()
}

// Resumable reports whether a run of the recipe is long enough to keep its state.
func (r Recipe) Resumable() bool {
	return r.Neural != nil || r.Vectors != nil && r.Vectors.TrainsANetwork()
}

// precision is the setting of what a network scores in, or nil if the model has no such choice.
func (r Recipe) precision() *cpu.Precision {
	switch {
	case r.Transformer != nil:
		return &r.Transformer.Precision
	case r.Neural != nil:
		return &r.Vectors.Precision
	}
	return nil
}

// pairs is the record of whether a model with a transformer or vectors reads context.
func (r Recipe) pairs() *bool {
	if r.Transformer != nil {
		return &r.Transformer.Pairs
	}
	return &r.Vectors.Pairs
}

// SetPrecision has a network score in a precision, and train in it too unless it is int8. "" changes nothing.
func (r *Recipe) SetPrecision(precision cpu.Precision) error {
	if precision == "" {
		return nil
	} else if r.precision() == nil {
		return errors.New("--precision applies only to a neural network: leave it out, or choose a recipe such as minilm")
	}
	if *r.precision() = precision; precision != cpu.Int8 && r.Neural != nil {
		r.Train.Precision = precision
	}
	return nil
}

// clone shares no section with r.
func (r Recipe) clone() (copied Recipe) {
	written, _ := json.Marshal(r) // a valid recipe is plain data
	_ = json.Unmarshal(written, &copied)
	return copied
}

// isHarm reports whether the recipe takes a label for a harm, whatever its name.
func (r Recipe) isHarm(label string) bool {
	return r.Transformer != nil && slices.Contains(r.Transformer.Harms, label)
}

// Misfit is the error of a setting that only another kind of recipe has.
type Misfit struct{ error }

// Validate names a setting that cannot work.
func (r Recipe) Validate() error {
	f, err := familyOf(r)
	if err != nil {
		return err
	}
	if err := r.Text.Validate(); err != nil {
		return fmt.Errorf("text: %w", err)
	}
	if err := r.validateSections(); err != nil {
		return err
	}
	return cmp.Or(f.validate(r), r.validateMeta(), r.Train.Validate())
}

// validateSections wants the settings of the recipe's encoder and classifier, and of no other.
func (r Recipe) validateSections() error {
	asItCame := r.Encoder == "transformer" && r.Classifier == "neural" && r.Neural == nil
	for _, section := range []struct {
		name  string
		given bool
	}{
		{"ngram", r.Ngram != nil}, {"transformer", r.Transformer != nil}, {"vectors", r.Vectors != nil},
		{"linear", r.Linear != nil}, {"gbdt", r.GBDT != nil}, {"neural", r.Neural != nil || asItCame}, {"ensemble", r.Ensemble != nil},
	} {
		switch used := section.name == r.Encoder || section.name == r.Classifier; {
		case used && !section.given:
			return fmt.Errorf("the recipe needs a %s section: base it on one that has it, from \"tameez recipes\"", section.name)
		case section.given && !used:
			return Misfit{fmt.Errorf("the %s settings do not apply to the encoder %s with the classifier %s: leave them out, or choose another recipe", section.name, r.Encoder, r.Classifier)}
		}
	}
	switch {
	case r.Classifier != "neural" && (r.Train.BestBy != "" || r.Train.Settings != loop.Settings{}):
		return Misfit{fmt.Errorf("the settings of a neural network do not apply to the classifier %s: leave them out, or choose a recipe such as minilm", r.Classifier)}
	case r.Ngram == nil && r.Train.Folds > 1:
		return Misfit{errors.New("train.folds applies only to an n-gram model")}
	}
	return nil
}
