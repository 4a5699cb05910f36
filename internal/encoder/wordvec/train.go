package wordvec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/encoder/wordvec/learn"
	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/model"
)

// Train learns vectors for the corpus's common words. The result does not depend on the number of threads.
func Train(ctx context.Context, job model.Job, s Settings, c *Corpus) (*Vectors, error) {
	k, err := kernel.Default()
	if err = cmp.Or(s.Validate(), err); err != nil {
		return nil, err
	}
	if len(c.Words) == 0 {
		return nil, errors.New("the texts hold no words to learn vectors from")
	}
	words, texts := c.common(s.LeastCount)
	if len(words) == 0 {
		return nil, fmt.Errorf("no word is used %d times, so none gets a vector; bring more text, or lower vectors.least_count to %d or less",
			s.LeastCount, slices.Max(c.Counts))
	}
	if !texts.HasContexts() {
		job.Caution("no text holds two words that get a vector, so the vectors stay random; bring longer texts, or lower vectors.least_count")
	}
	v := New(words, s.Width, nil)
	task := &learn.Task{
		Job: job, Kernels: k, Texts: texts,
		Width: s.Width, Window: s.Window, Epochs: s.Epochs, Negatives: s.Negatives, Sample: s.Sample, Rate: cmp.Or(s.Rate, usualRates[s.Method]),
	}
	switch s.Method {
	case SkipGram:
		v.Table, err = task.SkipGram(ctx)
	case CBOW:
		v.Table, err = task.CBOW(ctx)
	case GloVe:
		v.Table, err = task.GloVe(ctx)
	case FastText:
		v.subwords = subwordsOf(words, s.Shortest, s.Longest)
		v.Table, err = task.FastText(ctx, len(words)+v.subwords.rows(), v.appendParts)
	}
	if err != nil {
		return nil, err
	}
	// Sound vectors stay far below this, and NaN fails the comparison too.
	const wild = 1e4
	if slices.ContainsFunc(v.Table, func(x float32) bool { return !(x*x < wild*wild) }) {
		return nil, fmt.Errorf("the word vectors grew without bound; set vectors.rate below %v", task.Rate)
	}
	return v, v.finish(ctx, job.Threads)
}
