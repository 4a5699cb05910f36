package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/tameez/tameez/internal/classifier/neural"
	"github.com/tameez/tameez/internal/encoder/transformer"
	"github.com/tameez/tameez/internal/hub/mapped"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/safefile"
	"github.com/tameez/tameez/internal/text/normalize"
	"github.com/tameez/tameez/internal/train/loop"
)

// fitTransformerNeural trains a checkpoint, writes it out, and gives it as a saved model is loaded.
// It settles the recipe's transformer section.
func fitTransformerNeural(ctx context.Context, t Training, text *normalize.Normalizer) (model.Predictor, []model.Trial, error) {
	s := t.Recipe.Transformer
	s.AddedTokens = t.Recipe.addedTokens()
	if err := settleHarms(&s.Harms, t.Task); err != nil {
		return nil, nil, err
	}
	first, err := t.findStart(ctx)
	if err != nil {
		return nil, nil, err
	}
	trained, history, err := t.tune(ctx, first, preparer{text, s.Pairs})
	if err != nil {
		return nil, nil, err
	}
	debug.FreeOSMemory() // the trainer's
	predictor, err := t.loadGuarded(ctx, func() (model.Predictor, error) {
		return loadTransformerNeural(Manifest{Task: t.Task, Recipe: t.Recipe}, trained, text)
	})
	return predictor, history, err
}

// start is the checkpoint that training begins with.
type start struct {
	transformer.Source
	origin origin
	// copied says that the weights are not on the hub, so an adapter must keep a copy of them.
	copied bool
}

// findStart opens the recipe's checkpoint, or the model to go on from.
func (t Training) findStart(ctx context.Context) (start, error) {
	s, o := t.Recipe.Transformer, Options{Threads: t.Threads, Progress: t.Download, Note: t.Note}
	if t.From != nil {
		return t.startFrom(ctx, o)
	}
	name := s.Checkpoint
	if s.Commit != "" && onHub(name) {
		name += "@" + s.Commit
	}
	from, err := find(ctx, name, o)
	if err == nil && !from.isCheckpoint() {
		err = fmt.Errorf("%s has no %s, so it is no checkpoint: go on from a model that tameez saved with --from", from.shown, configFile)
	} else if err == nil && isAdapter(from) {
		err = fmt.Errorf("%s is a PEFT adapter, which cannot be trained further: merge it with PEFT's merge_and_unload, and train the result", from.shown)
	}
	if err != nil {
		return start{}, fmt.Errorf("transformer.checkpoint: %w", err)
	}
	s.Checkpoint, s.Commit = from.id, from.commit
	return start{transformer.Source{Folder: from.FS, Head: t.Recipe.head()}, from, from.commit == ""}, nil
}

// startFrom works on a copy of a model's files, as its folder may be gone, or about to be replaced.
func (t Training) startFrom(ctx context.Context, o Options) (start, error) {
	defer runtime.KeepAlive(t.From)
	dir, files := t.Folder.Path("start"), t.From.predictor.Files()
	if err := safefile.WriteFolder(dir, files); err != nil {
		return start{}, err
	}
	names := map[string]string{}
	for name := range files {
		names[name] = name
	}
	saved := newSource(os.DirFS(dir), names)
	saved.hub = o.hub(ctx)
	source, err := saved.transformer(t.From.Recipe)
	source.Head = t.Recipe.head()
	return start{source, origin{shown: "the model to go on from"}, source.Base == nil || saved.base != nil}, err
}

// tune trains, and gives the files of the result.
func (t Training) tune(ctx context.Context, first start, p preparer) (source, []model.Trial, error) {
	outputs, sigmoid := t.Recipe.Neural.Outputs(t.Task)
	files, opened, weights := first.Source, map[string]*mapped.File{}, first.Folder
	files.Folder = recorder{first.Folder, checkpointFolder, opened}
	if first.Base != nil {
		weights, files.Base = first.Base, recorder{first.Base, baseFolder, opened}
	}
	tuning, err := transformer.Tune(files, *t.Recipe.Transformer, transformer.Goal{
		Task: t.Task, Outputs: outputs, Sigmoid: sigmoid, Seed: t.Seed, Dir: t.Folder.Path("checkpoint"),
		Allows: func(s transformer.Settings) bool {
			return t.From == nil || checkGoingOn(t.From.Recipe, Recipe{Transformer: &s}) == nil
		},
	})
	if err != nil {
		return source{}, nil, first.origin.blame(err)
	}
	if t.From != nil && tuning.NewHead {
		t.Tell("the labels or the head are new, so the last layer starts afresh")
	}
	trained, bytes := source{checkpoint: os.DirFS(tuning.Dir), threads: t.Threads}, 2*tuning.Bytes() // once here, and once in the model
	if trained.hub = func(string) (fs.FS, error) { return weights, nil }; t.Recipe.Transformer.Adapter.Rank > 0 && first.copied {
		trained.base = weights
		for _, file := range opened {
			bytes += int64(len(file.Bytes()))
		}
	}
	if err := t.Folder.Reserve(bytes); err != nil {
		return source{}, nil, err
	}

	fitting := neural.Fitting{
		Job: t.Job, Learner: tuning, Settings: t.Recipe.Train, Outputs: tuning.Outputs, Sigmoid: sigmoid, Train: t.Train, Val: t.Val,
		Folder: t.Folder, Identity: []loop.Fact{first.fact(opened), t.Recipe.fact()}, Afterwards: t.afterwards(bytes),
	}
	added := t.Recipe.Transformer.AddedTokens
	fitting.Train.Comments, fitting.Val.Comments = p.prepare(t.Train.Comments, t.Threads, added...), p.prepare(t.Val.Comments, t.Threads, added...)
	var long int
	fitting.Texts, long = tuning.Encode(fitting.Train.Comments)
	settled := tuning.Settings()
	settled.Precision = t.Recipe.Transformer.Precision // left open for the guard
	*t.Recipe.Transformer = settled
	t.tellOfLong(long, settled.Window, "transformer.window")
	best, history, err := fitting.Fit(ctx)
	if err != nil {
		return source{}, nil, err
	}
	return trained, history, tuning.Write(best)
}

func (t Training) tellOfLong(long, window int, setting string) {
	const many = 0.1
	line := fmt.Sprintf("training reads only the first %d tokens of %s", window, dataset.Count(long, "longer row"))
	if float64(long) > many*float64(t.Train.Len()) {
		t.Caution(line + "; raise " + setting + " if their labels may rest on what follows")
	} else if long > 0 {
		t.Tell(line)
	}
}

// afterwards counts the guard, the calibration and the caller's own scoring.
func (t Training) afterwards(bytes int64) neural.Work {
	work := neural.Work{Rows: t.Val.Len() + t.ScoredLater, Loads: 1, Bytes: bytes}
	if *t.Recipe.precision() == "" {
		work.Rows, work.Loads = work.Rows+min(t.Val.Len(), neural.CheckRows), 3
	}
	return work
}

// fact identifies the first weights: by the commit, or else by the contents of the files that were opened.
func (s start) fact(opened map[string]*mapped.File) loop.Fact {
	fact := loop.Fact{Name: "checkpoint", Value: s.origin.commit}
	if fact.Value == "" {
		sums := map[string]string{}
		for name, file := range opened {
			sums[name] = checksum(file.Bytes())
			file.Evict(0, len(file.Bytes()))
		}
		fact.Value = checksum(fmt.Append(nil, sums))
	}
	return fact
}

// fact identifies all of a recipe that changes the weights.
func (r Recipe) fact() loop.Fact {
	r.Train.SaveEvery = 0
	written, _ := json.Marshal(r) // it has been validated
	return loop.Fact{Name: "recipe or setting", Value: string(written)}
}

// checkGoingOn says why a transformer cannot go on from another.
func checkGoingOn(from, next Recipe) error {
	old, s := from.Transformer, next.Transformer
	switch {
	case old.Checkpoint != s.Checkpoint || old.Commit != s.Commit:
		return errors.New("a model that goes on from another starts from that one's weights, so transformer.checkpoint cannot change")
	case old.Adapter.Rank > 0 && (old.Adapter.Rank != s.Adapter.Rank || old.Adapter.Alpha != s.Adapter.Alpha || old.Quantise != s.Quantise ||
		old.FrozenLayers != s.FrozenLayers || !slices.Equal(old.Adapter.Targets, s.Adapter.Targets) || !slices.Equal(old.AddedTokens, s.AddedTokens)):
		return errors.New("a model that goes on from an adapter keeps its rank, alpha, targets, frozen layers, added tokens and quantisation")
	}
	return nil
}
