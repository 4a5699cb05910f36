package catalog

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/classifier/linear"
	"github.com/tameez/tameez/internal/classifier/neural"
	"github.com/tameez/tameez/internal/encoder/meta"
	"github.com/tameez/tameez/internal/encoder/ngram"
	"github.com/tameez/tameez/internal/encoder/transformer"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/model/recipe"
	"github.com/tameez/tameez/internal/text/normalize"
	"github.com/tameez/tameez/internal/train"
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
	Linear      *linear.Settings      `yaml:"linear,omitempty" json:"linear,omitempty"`
	Neural      *neural.Settings      `yaml:"neural,omitempty" json:"neural,omitempty"`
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
	return r, r.Validate()
}

// Resumable reports whether a run of the recipe is long enough to keep its state.
func (r Recipe) Resumable() bool { return r.Neural != nil }

// SetPrecision has a transformer score in a precision, and train in it too unless it is int8.
func (r *Recipe) SetPrecision(precision cpu.Precision) {
	if precision == "" || r.Transformer == nil {
		return
	}
	if r.Transformer.Precision = precision; precision != cpu.Int8 {
		r.Train.Precision = precision
	}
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

// Validate names a setting that cannot work.
func (r Recipe) Validate() error {
	f, err := familyOf(r)
	if err != nil {
		return err
	}
	if err := r.Text.Validate(); err != nil {
		return fmt.Errorf("text: %w", err)
	}
	return cmp.Or(f.validate(r), r.validateMeta(), r.Train.Validate())
}
