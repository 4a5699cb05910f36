package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tameez/tameez/internal/classifier/gbdt"
	"github.com/tameez/tameez/internal/classifier/linear"
	"github.com/tameez/tameez/internal/encoder/meta"
	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/memory"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/text/normalize"
)

// denseEncoder is a way to give each text a vector, with no help from labels.
type denseEncoder struct {
	name     string
	validate func(Recipe) error
	fit      func(context.Context, Training, *normalize.Normalizer) (savedEmbedder, error)
	load     func(Recipe, source, *normalize.Normalizer) (savedEmbedder, error)
}

// savedEmbedder is an embedder that a model folder can keep.
type savedEmbedder interface {
	model.Embedder
	Files() model.Files
}

// denseClassifier is a way to label vectors. from is the one to go on from, or nil.
type denseClassifier struct {
	name     string
	validate func(Recipe) error
	fit      func(ctx context.Context, t Training, from decider, train, val model.Vectors) (decider, []model.Trial, error)
	load     func(file *safetensors.File, width, outputs int) (decider, error)
}

// decider is a fitted denseClassifier.
type decider interface {
	Logits(x model.Vectors, out model.Matrix)
	Save(*safetensors.File)
}

var regression = denseClassifier{
	name:     "linear",
	validate: func(r Recipe) error { return r.Linear.ValidateDense() },
	fit: func(ctx context.Context, t Training, from decider, train, val model.Vectors) (decider, []model.Trial, error) {
		prior, inherits := from.(linear.Weights)
		if inherits {
			prior = prior.Mix(inheritance(t.From.Task, t.Task))
		}
		return linear.FitDense(ctx, t.Job, *t.Recipe.Linear, prior, linear.Dense{X: train, Examples: t.Train}, linear.Dense{X: val, Examples: t.Val})
	},
	load: func(file *safetensors.File, width, outputs int) (decider, error) {
		return linear.Load(file, width, outputs)
	},
}

var trees = denseClassifier{
	name:     "gbdt",
	validate: func(r Recipe) error { return r.GBDT.Validate() },
	fit: func(ctx context.Context, t Training, from decider, train, val model.Vectors) (decider, []model.Trial, error) {
		forest, _ := from.(*gbdt.Forest)
		if forest != nil && (t.From.Kind != t.Task.Kind || !slices.Equal(t.From.Outputs(), t.Task.Outputs())) {
			t.Tell("the labels are new, so the trees start afresh")
			forest = nil
		}
		return gbdt.Fit(ctx, t.Job, *t.Recipe.GBDT, forest, gbdt.Data{X: train, Examples: t.Train}, gbdt.Data{X: val, Examples: t.Val})
	},
	load: func(file *safetensors.File, width, outputs int) (decider, error) {
		return gbdt.Load(file, width, outputs)
	},
}

// denseFamily joins any two of those.
func denseFamily(e denseEncoder, c denseClassifier) family {
	start := func(r Recipe, columns *meta.Encoder) *dense {
		return &dense{pairs: *r.pairs(), meta: columns, forTrees: c.name == trees.name}
	}
	return family{
		encoder: e.name, classifier: c.name, embed: e.load,
		validate: func(r Recipe) error { return cmp.Or(e.validate(r), c.validate(r)) },
		fit: func(ctx context.Context, t Training, text *normalize.Normalizer) (_ model.Predictor, _ []model.Trial, err error) {
			d := start(t.Recipe, t.Meta)
			if d.encoder, err = e.fit(ctx, t, text); err != nil {
				return nil, nil, err
			}
			history, err := d.fit(ctx, t, c)
			return d, history, err
		},
		load: func(m Manifest, from source, text *normalize.Normalizer) (_ model.Predictor, err error) {
			d := start(m.Recipe, m.meta)
			if d.encoder, err = e.load(m.Recipe, from, text); err != nil {
				return nil, err
			}
			return d, d.load(from.files[weightsFile], c, len(m.Outputs()))
		},
	}
}

// dense is a classifier on the vectors of a comment, of its context if pairs is set, and of any feature columns.
type dense struct {
	encoder         savedEmbedder
	decider         decider
	meta            *meta.Encoder
	pairs, forTrees bool
}

func (d *dense) texts() int {
	if d.pairs {
		return 2
	}
	return 1
}

func (d *dense) width() int { return d.texts()*d.encoder.Width() + d.meta.Width(d.forTrees) }

func (d *dense) features(ctx context.Context, comments []model.Comment, threads int) (model.Vectors, error) {
	texts := comments
	if d.pairs {
		texts = make([]model.Comment, 0, 2*len(comments))
		for _, c := range comments {
			texts = append(texts, model.Comment{Text: c.Text}, model.Comment{Text: c.Context})
		}
	}
	x := model.NewVectors(len(comments), d.texts()*d.encoder.Width())
	if err := d.encoder.Embed(ctx, texts, x.Data, threads); err != nil {
		return x, err
	}
	return withMeta(x, d.meta, comments, d.forTrees)
}

// rowsAtOnce bounds the vectors that wait for the classifier, or for a report of progress.
const rowsAtOnce = 256

func (d *dense) fit(ctx context.Context, t Training, c denseClassifier) (history []model.Trial, err error) {
	var from decider
	if t.From != nil {
		base := t.From.predictor.(*dense) // the recipe is the base's own
		if from = base.decider; base.width() != d.width() {
			return nil, errors.New("a model that goes on from this one reads what it read: give context and feature columns to both, or to neither")
		}
	}
	rows := t.Train.Len() + t.Val.Len()
	if err := memory.Check("a vector for each row", 4*int64(rows)*int64(d.width())); err != nil {
		return nil, err
	}
	all, done := model.NewVectors(rows, d.width()), 0
	for _, set := range []model.Examples{t.Train, t.Val} {
		for comments := range slices.Chunk(set.Comments, rowsAtOnce*parallel.Threads(t.Threads)) {
			x, err := d.features(ctx, comments, t.Threads)
			if err != nil {
				return nil, err
			}
			done += copy(all.Data[done*all.Width:], x.Data) / all.Width
			t.Report("embedding", done, rows)
		}
	}
	cut := t.Train.Len() * all.Width
	d.decider, history, err = c.fit(ctx, t, from, model.Vectors{Width: all.Width, Data: all.Data[:cut]}, model.Vectors{Width: all.Width, Data: all.Data[cut:]})
	return history, err
}

func (d *dense) load(weights []byte, c denseClassifier, outputs int) error {
	file, err := safetensors.Parse(weights)
	if err == nil {
		d.decider, err = c.load(file, d.width(), outputs)
	}
	if err == nil {
		err = file.Done()
	}
	return damagedFile(weightsFile, err)
}

func (d *dense) Files() model.Files {
	var file safetensors.File
	d.decider.Save(&file)
	files := d.encoder.Files()
	files[weightsFile] = file.Bytes()
	return files
}

func (d *dense) Cost() model.Cost { return d.encoder.Cost() }

// Logits gives each thread its own comments, unless the encoder does better with all the threads.
func (d *dense) Logits(ctx context.Context, comments []model.Comment, out model.Matrix, threads int) error {
	sideBySide, each := threads, 1
	if d.Cost() != model.Negligible {
		sideBySide, each = 1, threads
	}
	return parallel.Try(sideBySide, len(comments), rowsAtOnce, func(from, to int) error {
		x, err := d.features(ctx, comments[from:to], each)
		if err == nil {
			d.decider.Logits(x, out.Range(from, to))
		}
		return err
	})
}
