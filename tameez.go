// Package tameez detects hate, abuse and sarcasm in code-mixed text: Hindi, Tamil,
// Malayalam and English, in Latin or native script.
//
// [Default] gives the built-in model, [Load] one that was trained before, [Open] a Hugging Face
// checkpoint, and [Train] a new one. Every function is safe for concurrent use, stops when its
// context ends and prints nothing. Only [Open] and [OpenEmbedder] may use the network.
package tameez

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync/atomic"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/encoder/meta"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
)

// Comment is one text to score or to learn from. Invalid UTF-8 in it is skipped.
type Comment struct {
	Text string
	// Context is the comment that this one answers. Only a checkpoint, or a model trained with it, reads it.
	Context string
	// Language is optional. Training shares each language out evenly between its parts.
	Language string
	// Meta holds other fields of the comment, by name, such as a model's feature columns,
	// or those to group an evaluation by.
	Meta map[string]string
}

// Result is a model's answer for one comment.
type Result struct {
	// Label is the comment's class. Of several labels at once it is the strongest, or "none".
	Label string `json:"label"`
	// Labels lists, for a model of several labels at once, each that passes its threshold.
	Labels []string `json:"labels,omitzero"`
	// Scores holds a probability for each label, and for each finer attribute.
	Scores map[string]float64 `json:"scores"`
	// Warning is set when the result should not be taken at its word.
	Warning Warning `json:"warning,omitempty"`
}

// Warning says why a result is in doubt.
type Warning string

// The warnings.
const (
	// Empty marks a comment with no text, which is never flagged.
	Empty = Warning(catalog.Empty)
	// UnknownScript marks text that is mostly in a script that the model never learnt.
	UnknownScript = Warning(catalog.UnknownScript)
	// NoContext marks a comment without the context that the model was trained or calibrated with.
	NoContext = Warning(catalog.NoContext)
)

// Model scores comments. It never changes, and is safe for concurrent use.
type Model struct {
	inner   *catalog.Model
	threads int
}

// Default returns the built-in model, whose labels are "abusive" and "clean".
func Default() (*Model, error) { return wrap(catalog.Builtin()) }

// Load opens a model folder, or that of a checkpoint or a PEFT adapter. It downloads nothing.
func Load(dir string) (*Model, error) { return wrap(catalog.Load(dir)) }

// LoadFS opens the model folder at the root of a file system. For one embedded below
// the root, use [fs.Sub].
func LoadFS(folder fs.FS) (*Model, error) { return wrap(catalog.LoadFS(folder)) }

func wrap(m *catalog.Model, err error) (*Model, error) {
	if err != nil {
		return nil, err
	}
	return &Model{inner: m}, nil
}

// Save writes the model as a folder, whole or not at all. It replaces only an empty
// folder or another model.
func (m *Model) Save(dir string) error { return m.inner.Save(dir) }

// Labels lists the model's classes or labels. Of two classes the positive one is first.
func (m *Model) Labels() []string { return append([]string(nil), m.inner.Labels...) }

// Options adjust a model. A zero field changes nothing.
type Options struct {
	// Threads caps the cores that one call uses. By default it may use them all.
	Threads int
	// Threshold flags from this score upward, in place of the model's own threshold.
	Threshold float64
	// Terms are your own abusive words and phrases, beside the model's lexicon.
	// A transformer reads no word lists, and refuses these and Allow.
	Terms []Term
	// Allow lists words that are never to count as abuse.
	Allow []string
}

// With returns an adjusted copy of the model.
func (m *Model) With(o Options) (*Model, error) {
	inner, err := m.inner.WithWords(lexiconTerms(o.Terms), o.Allow)
	if err == nil && o.Threshold != 0 {
		inner, err = inner.WithThreshold(o.Threshold)
	}
	if err != nil {
		return nil, err
	}
	if o.Threads == 0 {
		o.Threads = m.threads
	}
	return &Model{inner, o.Threads}, nil
}

// Score gives a result for each comment, in order. It fails only if ctx ends, if a feature
// column of numbers or times holds something else, or if a checkpoint's weights are so damaged
// that its output is not a number.
func (m *Model) Score(ctx context.Context, comments []Comment) ([]Result, error) {
	results, names := make([]Result, len(comments)), m.inner.ScoreNames()
	err := inBatches(ctx, m.inner.Cost(), m.threads, len(comments), func(from, to, threads int) error {
		inner := make([]model.Comment, to-from)
		for i := range inner {
			inner[i] = model.Comment(comments[from+i])
		}
		scores, err := m.inner.Score(ctx, inner, threads)
		if bad, ok := errors.AsType[*meta.CellError](err); ok {
			return fmt.Errorf("comment %d: %w", from+bad.Comment+1, err)
		}
		for i := range scores.Rows() {
			results[from+i] = m.result(&inner[i], scores.Row(i), names)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// inBatches covers n items as a model of the given cost likes it: with batches side by side
// on a thread each, or in turn on all the threads. It stops at the first error.
func inBatches(ctx context.Context, cost model.Cost, threads, n int, work func(from, to, threads int) error) error {
	const batch = 512
	atOnce, each := threads, 1
	if cost != model.Negligible {
		atOnce, each = 1, parallel.Threads(threads)
	}
	var failure atomic.Pointer[error]
	parallel.For(atOnce, n, batch, func(from, to int) {
		if failure.Load() != nil {
			return
		}
		if err := work(from, to, each); err != nil {
			failure.CompareAndSwap(nil, new(err))
		}
	})
	if err := failure.Load(); err != nil {
		return *err
	}
	return ctx.Err()
}

func (m *Model) result(c *model.Comment, scores []float64, names []string) Result {
	r := Result{Label: m.inner.LabelOf(scores), Scores: make(map[string]float64, len(names)), Warning: Warning(m.inner.Warn(c))}
	for i, name := range names {
		r.Scores[name] = m.inner.Task.Score(scores, i)
	}
	if m.inner.Kind == model.SeveralLabels {
		r.Labels = m.inner.LabelsOf(scores)
	}
	return r
}
