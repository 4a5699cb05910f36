package catalog

import (
	"slices"

	"github.com/tameez/tameez/internal/encoder/transformer"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/train"
)

// Pretrained reports whether the model is a checkpoint as it came, whose training rows are unknown.
func (m Manifest) Pretrained() bool { return m.Recipe.Transformer != nil && m.TrainRows == 0 }

// recipe describes a checkpoint that is used as it came.
func (from origin) recipe(o Options) Recipe {
	settings := o.over(transformer.Settings{Checkpoint: from.id, Commit: from.commit})
	return Recipe{
		Name: "pretrained", Description: "A Hugging Face checkpoint with its own head",
		Encoder: "transformer", Classifier: "neural", Text: noSteps, Transformer: &settings,
		Train: train.Settings{ClassWeights: "none", ThresholdGoal: train.MacroF1},
	}
}

// pretrained makes a model whose scores are a checkpoint's own probabilities, and whose label is the likeliest.
func (from origin) pretrained(o Options) (*Model, error) {
	files, err := from.checkpoint()
	if err != nil {
		return nil, err
	}
	names, several, err := transformer.Labels(files)
	if err != nil {
		return nil, err
	}
	named, err := dataset.FromNames(names, several, dataset.Choices{Positive: o.Positive, Harmless: o.Harmless})
	if err != nil {
		return nil, err
	}
	// A checkpoint does not say how common its labels were, so they are taken to be even.
	outputs, asItIs := len(named.Outputs()), train.Scaling{Slope: 1, BaseRate: 0.5}
	if named.Kind == model.ManyClasses {
		asItIs.BaseRate = 1 / float64(outputs)
	}
	m := &Model{lexicon: lexicon.Builtin(), History: []model.Trial{}, Manifest: Manifest{
		Format: formatVersion, Task: named.Task, Recipe: from.recipe(o), Scripts: []string{},
		Decision:    model.Decision{Thresholds: slices.Repeat([]float64{0.5}, outputs)},
		Calibration: slices.Repeat(train.Calibration{asItIs}, outputs),
	}}
	m.Recipe.Transformer.Harms = named.Harms
	if err := m.assemble(source{checkpoint: from.FS, base: files.Base, threads: o.Threads}); err != nil {
		return nil, err
	}
	if files.PEFT != nil && files.PEFT.Numbered {
		named.Notes = append(named.Notes, "the adapter does not name its labels, so they are numbered and taken for rival classes; "+
			"put the classifier's config.json beside it to say otherwise")
	}
	for _, note := range named.Notes {
		if o.Note != nil {
			o.Note(note)
		}
	}
	return m, nil
}
