package catalog

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"slices"

	"github.com/tameez/tameez/internal/classifier/neural"
	"github.com/tameez/tameez/internal/encoder/words"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/normalize"
	"github.com/tameez/tameez/internal/train/loop"
)

// vectorsNeural is a head, such as a BiLSTM, on the vectors of words.
type vectorsNeural struct {
	model.Scorer
	*words.Network
}

func validateVectorsNeural(r Recipe) error {
	if r.Neural.Head == neural.Own || r.Neural.Head == neural.First {
		return errors.New("the heads own and first are for a transformer: set neural.head to lstm, bilstm, dual, transformer or mean")
	}
	return cmp.Or(r.Vectors.Validate(), r.Vectors.ValidateNetwork(), r.Neural.Validate(), r.Train.ValidateLoop())
}

func (r Recipe) design(task model.Task, e *words.Embedding, text *normalize.Normalizer) words.Design {
	outputs, _ := r.Neural.Outputs(task)
	return words.Design{Settings: *r.Vectors, Embedding: e, Text: text, Head: r.Neural.Apply, Outputs: outputs, Task: task}
}

// fitVectorsNeural settles the recipe's vectors section.
func fitVectorsNeural(ctx context.Context, t Training, text *normalize.Normalizer) (model.Predictor, []model.Trial, error) {
	s := t.Recipe.Vectors
	if t.Recipe.Neural.Head == neural.Dual && !s.Pairs {
		return nil, nil, errors.New("the dual head reads each comment with its parent, and the rows have none: give --context-column, or use the recipe bilstm")
	}
	if err := settleHarms(&s.Harms, t.Task); err != nil {
		return nil, nil, err
	}
	e, err := t.learnEmbedding(ctx, text)
	if err != nil {
		return nil, nil, err
	}
	var earlier *words.Network
	if t.From != nil {
		earlier = t.From.predictor.(*vectorsNeural).Network
	}
	n := t.Recipe.design(t.Task, e, text).Fresh(t.Seed, earlier)
	if earlier != nil && !earlier.Answers(n.Outputs) {
		t.Tell("the labels are new, so the last layer starts afresh")
	}
	_, sigmoid := t.Recipe.Neural.Outputs(t.Task)
	start := slices.Concat(e.Bytes(), n.Bytes())
	fitting := neural.Fitting{
		Job: t.Job, Learner: n, Settings: t.Recipe.Train, Outputs: n.Outputs, Sigmoid: sigmoid, Train: t.Train, Val: t.Val, Folder: t.Folder,
		Identity: []loop.Fact{t.Recipe.fact(), {Name: "embedding", Value: checksum(start)}}, Afterwards: t.afterwards(int64(len(start))),
	}
	var long int
	fitting.Texts, long = n.Encode(t.Train.Comments, t.Threads)
	s.Reads = n.Reads
	t.tellOfLong(long, s.Reads, "vectors.length")
	best, history, err := fitting.Fit(ctx)
	if err != nil {
		return nil, nil, err
	}
	trained := n.With(best)
	debug.FreeOSMemory() // the trainer's
	predictor, err := t.loadGuarded(ctx, func() (model.Predictor, error) { return compile(trained, s.Precision, t.Threads) })
	return predictor, history, err
}

func compile(n *words.Network, precision cpu.Precision, threads int) (model.Predictor, error) {
	scorer, err := n.Scorer(n.Network().Weights, cpu.Options{Precision: precision, Threads: threads})
	return &vectorsNeural{scorer, n}, err
}

func loadVectorsNeural(m Manifest, from source, text *normalize.Normalizer) (model.Predictor, error) {
	e, err := from.embedding(m.Recipe)
	if err != nil {
		return nil, err
	}
	n, err := m.Recipe.design(m.Task, e, text).Load(from.files[weightsFile])
	if err != nil {
		return nil, damagedFile(weightsFile, err)
	}
	return compile(n, n.Precision, from.threads)
}

func (v *vectorsNeural) Files() model.Files {
	return model.Files{vectorsFile: v.Embedding.Bytes(), weightsFile: v.Bytes()}
}
