package catalog

import (
	"context"
	"errors"
	"slices"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/text/normalize"
	"github.com/tameez/tameez/internal/train"
)

// Training is everything that a model is made from.
type Training struct {
	model.Job
	Recipe     Recipe
	Train, Val model.Examples
	Lexicon    *lexicon.Lexicon
	// Shuffled says that Train and Val are random parts of one set, so either may stand in for the other.
	Shuffled bool
	// From is a model to go on from, or nil.
	From *Model
}

// Train fits a model to t.Train, and chooses its settings, calibration and thresholds on t.Val.
func Train(ctx context.Context, t Training) (*Model, error) {
	f, err := trainable(t.Recipe)
	if err != nil {
		return nil, err
	}
	if t.ClassWeights, err = t.Recipe.Train.Weights(t.Task, t.Train); err != nil {
		return nil, err
	}
	m := &Model{
		Manifest: Manifest{Format: formatVersion, Task: t.Task, Recipe: t.Recipe, Seed: t.Seed,
			TrainRows: t.Train.Len(), Scripts: learntScripts(t.Train.Comments)},
		lexicon: t.Lexicon,
		text:    normalize.New(t.Recipe.Text, t.Lexicon),
	}
	prints := dataset.Fingerprints(t.Train.Comments, t.Threads)
	if from := t.From; from != nil {
		if !sameFeatures(from.Recipe, t.Recipe) {
			return nil, errors.New("a model that goes on from another keeps its text steps and its encoder's settings")
		}
		prints = append(prints, from.Seen...)
		m.Scripts = slices.Compact(slices.Sorted(slices.Values(append(m.Scripts, from.Scripts...))))
	}
	m.Seen, m.scripts = dataset.NewSeen(prints), newScriptSet(m.Scripts)
	if m.predictor, m.History, err = f.fit(ctx, t, m.text); err != nil {
		return nil, err
	}

	scores, held, err := t.heldOut(ctx, f, m.text, m.predictor)
	if err != nil {
		return nil, err
	}
	m.Calibration = train.Calibrate(t.Task.Kind, scores, held)
	m.Calibration.Apply(t.Task.Kind, scores)
	m.Decision = train.Decide(t.Task, t.Recipe.Train.ThresholdGoal, scores, held)
	return m, nil
}
