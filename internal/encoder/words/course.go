package words

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/tameez/tameez/internal/encoder/wordvec"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/optim"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/train/loop"
)

// course is how a deep method learns from texts alone.
type course struct {
	*Embedding
	loss *tensor.Tensor
	// add puts a text's tokens in a batch, and teach completes a batch of those.
	add   func(r *reader, b *tensor.Batch, words []string)
	teach func(b *tensor.Batch, rows []int, random *rand.Rand)
	// fewest is the fewest words that a text can teach with.
	fewest, batch int
	rate          float64
}

// One text in heldOneIn is held out to choose the best weights on, up to mostHeld.
const heldOneIn, mostHeld = 20, 1000

// follow trains an embedding whose table is random, and whose layers are yet to be made.
func (l *Learning) follow(ctx context.Context, c course, corpus *wordvec.Corpus) (*Embedding, error) {
	train, held := c.texts(corpus)
	if len(held.Ends) == 0 || len(c.table.Words) == 0 {
		return nil, fmt.Errorf("%s needs at least %d comments of %d or more words, some of which recur: add comments, or use a recipe such as ngram", l.Method, heldOneIn, c.fewest)
	}
	c.teach(held, nil, rand.New(rand.NewPCG(l.Seed, 0)))
	weights := c.weights()
	for _, p := range tensor.Params(c.loss) {
		if weights[p.Name] == nil {
			weights[p.Name] = nn.Init{Seed: l.Seed}.Fresh(c.loss, p)
		}
	}
	words := xxh3.New()
	fmt.Fprint(words, corpus.Words, corpus.Counts, corpus.Ends)
	l.Tell(fmt.Sprintf("training %s on the comments, without labels", c.Embedding))
	best, _, err := loop.Run(ctx, l.Job, loop.Settings{
		Optimiser: optim.AdamW, Rate: cmp.Or(l.Rate, c.rate), Momentum: 0.9, Clip: 1, Batch: c.batch, Epochs: l.Epochs,
		Schedule: optim.Linear, WarmUp: 0.02, Checks: 1, SaveEvery: loop.Duration(2 * time.Minute),
	}, loop.Course{
		Network: loop.Network{Out: c.loss, Weights: weights, Trains: func(string) bool { return true }},
		Texts:   train, Teach: c.teach, CheckRows: len(held.Ends),
		Check: func(ctx context.Context, weights tensor.Weights, o cpu.Options) (loop.Marks, error) {
			return c.check(ctx, held, weights, o)
		},
		Identity: append(l.Identity, loop.Fact{Name: "set of comments", Value: fmt.Sprintf("%016x", words.Sum64())}),
	}, l.Folder)
	if err != nil {
		return nil, err
	}
	return c.with(best), nil
}

// texts cuts the corpus into texts of a length that is quick to learn from.
func (c course) texts(corpus *wordvec.Corpus) (train, held *tensor.Batch) {
	const length = 64
	r, train, held := &reader{Embedding: c.Embedding, known: map[uint64]int32{}}, new(tensor.Batch), new(tensor.Batch)
	var words []string
	start := 0
	for text, end := range corpus.Ends {
		into := train
		if text%heldOneIn == heldOneIn-1 && len(held.Ends) < mostHeld && len(train.Ends) > 0 {
			into = held
		}
		for ids := range slices.Chunk(corpus.IDs[start:end], length) {
			words = words[:0]
			for _, id := range ids {
				words = append(words, corpus.Words[id])
			}
			if len(words) >= c.fewest {
				c.add(r, into, words)
			}
		}
		start = end
	}
	return train, held
}

// check runs on one thread, as a text's rivals must not depend on how the batch is shared out.
func (c course) check(ctx context.Context, held *tensor.Batch, weights tensor.Weights, o cpu.Options) (loop.Marks, error) {
	program, err := cpu.Compile(c.loss, weights, o)
	if err != nil {
		return loop.Marks{}, err
	}
	losses, sum := make([]float32, max(len(held.Ends), len(held.Answers))), 0.0
	if err := program.Run(ctx, held, losses, 1); err != nil {
		return loop.Marks{}, err
	}
	for _, loss := range losses {
		sum += float64(loss)
	}
	if math.IsNaN(sum - sum) {
		return loop.Marks{}, cpu.ErrNotFinite
	}
	return loop.Marks{Trial: model.Trial{ValLoss: sum}, Score: -sum, Summary: fmt.Sprintf("loss %.3f", sum)}, nil
}
