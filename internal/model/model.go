// Package model holds the types that every kind of model shares.
package model

import (
	"context"
	"math"
)

// Comment is one text to score or to learn from.
type Comment struct {
	Text     string
	Context  string
	Language string
	Meta     map[string]string
}

// Scorer takes comments in, and gives uncalibrated logits.
type Scorer interface {
	// Logits fills one row of out for each comment, on at most threads cores.
	// It is safe for concurrent use, and a row never depends on its neighbours.
	Logits(ctx context.Context, comments []Comment, out Matrix, threads int) error
	Cost() Cost
}

// Predictor is the learnt part of a model.
// Calibration, thresholds and labels are the same for every model and stay outside.
type Predictor interface {
	Scorer
	// Files gives what the model folder must keep, by file name.
	Files() Files
}

// Embedder turns texts into vectors, which only some kinds of model can do.
type Embedder interface {
	// Embed fills out with Width numbers for the text of each comment, on the terms of Logits.
	Embed(ctx context.Context, comments []Comment, out []float32, threads int) error
	Width() int
	Cost() Cost
}

// Files holds the contents of a model folder by slash-separated name.
type Files map[string][]byte

// Examples pairs comments with a target probability for each output of a task.
// Classes, shares of votes and a teacher's scores all take this form.
type Examples struct {
	Comments []Comment
	Targets  Matrix
	// Weights says how much each row counts in training; nil counts all as 1.
	Weights []float64
}

// Unknown is the target of an output that a row says nothing about.
var Unknown = math.NaN()

// Known reports whether a target is not Unknown.
func Known(target float64) bool { return !math.IsNaN(target) }

// Len is the number of rows.
func (e Examples) Len() int { return len(e.Comments) }

// Weight is how much a row counts in training.
func (e Examples) Weight(row int) float64 {
	if e.Weights == nil {
		return 1
	}
	return e.Weights[row]
}

// Select copies the given rows.
func (e Examples) Select(rows []int) Examples {
	return Examples{Pick(e.Comments, rows), e.Targets.Select(rows), Pick(e.Weights, rows)}
}

// Pick copies the given items of a slice. A nil slice stays nil.
func Pick[T any](items []T, at []int) []T {
	if items == nil {
		return nil
	}
	picked := make([]T, len(at))
	for i, from := range at {
		picked[i] = items[from]
	}
	return picked
}
