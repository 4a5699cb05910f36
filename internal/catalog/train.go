package catalog

import (
	"context"
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/encoder/meta"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/text/normalize"
	"github.com/tameez/tameez/internal/train/loop"
)

// Training is everything that a model is made from.
type Training struct {
	model.Job
	Recipe     Recipe
	Train, Val model.Examples
	// Unlabelled is more text for an embedding to learn from.
	Unlabelled []model.Comment
	Lexicon    *lexicon.Lexicon
	// Shuffled says that Train and Val are random parts of one set, so either may stand in for the other.
	Shuffled bool
	// From is a model to go on from, or nil.
	From *Model
	// Members are the models that an ensemble joins.
	Members []Member
	// Meta encodes the feature columns, and is nil without any. FitMeta sets it.
	Meta *meta.Encoder

	// Folder keeps a neural network's state while it trains. If it is nil, the run cannot be resumed.
	Folder *loop.Folder
	// Embeddings, if not nil, shares what is learnt from the text alone among several recipes.
	Embeddings Memo
	// ScoredLater counts the rows that the caller will score within the time budget.
	ScoredLater int
	// Download follows that of a checkpoint, and may be nil.
	Download func(file string, done, total int64)
}

// Train fits a model to t.Train, and chooses its settings, calibration and thresholds on t.Val.
func Train(ctx context.Context, t Training) (*Model, error) {
	f, err := trainable(t.Recipe)
	if err != nil {
		return nil, err
	}
	if t.Recipe.Ensemble != nil {
		return t.trainEnsemble(ctx)
	}
	softmax := t.Task.Kind == model.ManyClasses && t.Recipe.Linear == nil
	if t.ClassWeights, err = t.Recipe.Train.Weights(t.Task, t.Train, softmax); err != nil {
		return nil, err
	}
	if t.Recipe.Ngram == nil {
		t.Recipe = t.Recipe.clone() // training settles it
		*t.Recipe.pairs() = hasContext(t.Train.Comments)
	}
	if t.Folder == nil && t.Recipe.Resumable() {
		if t.Folder, err = loop.OpenFolder("", false); err != nil {
			return nil, err
		}
		defer t.Folder.Close()
	}
	m := &Model{
		Manifest: Manifest{Format: formatVersion, Task: t.Task, Recipe: t.Recipe, Seed: t.Seed, TrainRows: t.Train.Len()},
		lexicon:  t.Lexicon,
		text:     normalize.New(t.Recipe.Text, t.Lexicon),
	}
	prints := dataset.Fingerprints(t.Train.Comments, t.Threads)
	if from := t.From; from != nil {
		if err := canGoOn(from.Recipe, t.Recipe); err != nil {
			return nil, err
		}
		m.EarlierRows = from.EarlierRows + from.TrainRows
		prints = append(prints, from.Seen...)
	}
	if err := t.FitMeta(); err != nil {
		return nil, err
	}
	m.Meta, m.meta = t.Meta.Columns(), t.Meta
	m.Seen = dataset.NewSeen(prints)
	if m.predictor, m.History, err = f.fit(ctx, t, m.text); err != nil {
		return nil, err
	}
	if t.Recipe.Neural == nil && t.Recipe.Transformer == nil { // a network has windows
		m.Passages = passagesFor(t.Task, t.Train.Comments)
	}
	m.Scripts = t.scriptsOf(m)
	m.scripts = newScriptSet(m.Scripts)

	scores, held, err := t.heldOut(ctx, f, m.text, m.predictor)
	if err != nil {
		return nil, err
	}
	m.Calibration, m.Decision = t.Recipe.Train.Settle(t.Task, scores, held)
	return m, nil
}

// scriptsOf lists the scripts that a model has learnt. Given vectors learn nothing of words that they lack.
func (t Training) scriptsOf(m *Model) []string {
	comments := t.Train.Comments
	if s := t.Recipe.Vectors; s != nil && (s.From != "" || t.From != nil) {
		comments = m.embedding().Readable(m.text, comments, t.Threads)
	}
	scripts := learntScripts(comments)
	if t.From != nil {
		scripts = union(scripts, t.From.Scripts)
	}
	return scripts
}

// settleHarms fills in a recipe's list of harms, or checks the one that it has.
func settleHarms(harms *[]string, task model.Task) error {
	for _, harm := range *harms {
		if !slices.Contains(task.Labels, harm) {
			return fmt.Errorf("the recipe's harms name %q, which is not among the labels %q", harm, task.Labels)
		}
	}
	if len(*harms) == 0 {
		*harms = dataset.Harms(task)
	}
	return nil
}
