package study

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/text/lexicon"
)

// record is what one model answered in one round, and what that cost.
type record struct {
	// Done is false of a run that was broken off, which has only its times.
	Done     bool
	Decision model.Decision
	// Scores is by part, and empty for the training rows.
	Scores   [3]model.Matrix
	History  []model.Trial
	Warnings []string

	Training time.Duration
	// Allowed is the run's share of Budget, the study's. Both are zero without one.
	Allowed, Budget time.Duration
	RowsPerSecond   float64
	Bytes           int64
	// Stamp is the checksum of the model's manifest, and so of all its files.
	Stamp string
	// Key is what the record is filed under. Offered says that a study's results have named its model, which is then never pruned.
	Key     string
	Offered bool
	Threads int

	// fair, if not nil, takes the place of the figures on val.
	fair *metric.Summary
}

// outOfTime reports whether the study's budget hurried the training.
func (r record) outOfTime() bool {
	return r.Allowed > 0 && len(r.History) > 0 && r.History[len(r.History)-1].OutOfTime
}

const checksumLength = 16

func checksum(data []byte) string { return fmt.Sprintf("%016x", xxh3.Hash(data)) }

// causes is all that a record follows from.
type causes struct {
	Task       model.Task
	Rows       string
	Seed       uint64
	Map        dataset.Map
	Context    string
	Shuffled   bool
	Lexicon    string
	Terms      []lexicon.Term
	Allow      []string
	More       string
	Recipe     catalog.Recipe
	Inputs     string
	Language   string
	GoesOnFrom string
}

// keyOf names a record by its causes, so that a changed input never meets an old result.
func (s *session) keyOf(ctx context.Context, e *entry, in round, goesOnFrom string) (_ string, err error) {
	if e.inputs == nil {
		inputs, err := e.recipe.Inputs(ctx, s.options())
		if err != nil {
			return "", err
		}
		e.inputs = &inputs
	}
	t := s.Train
	c := causes{s.task, in.digest, in.seed, t.Choices.Map, t.Data.ContextColumn, t.Shuffled(), checksum(lexicon.Builtin().Bytes()), t.Terms, t.Allow,
		"", e.recipe, *e.inputs, e.language, goesOnFrom}
	if takesUnlabelled(e.recipe) {
		c.More = dataset.Digest(model.Examples{Comments: t.Unlabelled})
	}
	data, err := json.Marshal(c)
	return checksum(data), err
}

func takesUnlabelled(r catalog.Recipe) bool { return r.LearnsFromText() || r.Ensemble != nil }

// sizeOf is zero for what is not a folder on this machine.
func sizeOf(dir string) (bytes int64) {
	folder := os.DirFS(dir)
	_ = fs.WalkDir(folder, ".", func(name string, _ fs.DirEntry, _ error) error {
		if info, err := fs.Stat(folder, name); err == nil && info.Mode().IsRegular() {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}

// learnt is an embedding, with the time that it took.
type learnt struct {
	Data []byte
	Took time.Duration
}

// embeddings lets recipes share one. Its time is added to spared, as a recipe by itself would have spent it.
func (s *session) embeddings(spared *time.Duration) catalog.Memo {
	return func(key string, work func() ([]byte, error)) ([]byte, error) {
		key = "vectors-" + checksum([]byte(key))
		if e, found := recall[learnt](s.folder, key); found {
			*spared += e.Took
			s.Train.Note("  its vectors are those that were learnt before")
			return e.Data, nil
		}
		began := time.Now()
		data, err := work()
		if err != nil {
			return nil, err
		}
		return data, remember(s.folder, key, learnt{data, time.Since(began)})
	}
}
