package transformer

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/text/tokenize"
	"github.com/tameez/tameez/internal/train/loop"
)

// One comment in heldOneIn is held out, until they have heldTokens, as each check reads them all.
const heldOneIn, heldTokens = 20, 24_000

// Corpus is comments as windows of tokens, in the ids of a model that is cut to just those tokens.
type Corpus struct {
	cut *arch.Cut
	masks
	// train is masked afresh at each step. held is masked once, and is in the ids of the whole model.
	train, held *tensor.Batch
}

// Read tokenizes comments, holds some out, and tells what became of them. They should all differ.
func (m *Masking) Read(ctx context.Context, job model.Job, comments []model.Comment) (*Corpus, error) {
	t, random := m.tuning, rand.New(rand.NewPCG(job.Seed, 1))
	c, special := &Corpus{train: new(tensor.Batch), held: new(tensor.Batch)}, t.specialIDs()
	p := t.packer()
	defer p.release()
	var read, held int
	for done, i := range random.Perm(len(comments)) {
		if job.Report("tokenizing", done, len(comments)); ctx.Err() != nil {
			return nil, ctx.Err()
		}
		into := c.train
		if read%heldOneIn == heldOneIn-1 && len(c.held.IDs) < heldTokens {
			into = c.held
		}
		if p.addWindows(into, &comments[i], special) {
			if read++; into == c.held {
				held++
			}
		}
	}
	if read < len(comments) {
		job.Caution(dataset.Count(len(comments)-read, "comment") + " left out, as the text steps and the tokenizer leave no token to guess")
	}
	if held == 0 {
		return nil, fmt.Errorf("pretraining needs at least %d different comments with tokens to guess, and there are %d: add comments", heldOneIn, read)
	}
	mask, _ := t.tokenizer.Special(tokenize.Mask)
	var err error
	if c.cut, err = t.method.config.Cut(slices.Concat(c.train.IDs, c.held.IDs, []int32{mask})); err != nil {
		return nil, err
	}
	c.renumber(mask, special, random)
	job.Tell(fmt.Sprintf("%s to train on (%s in %s), %s held out; they use %s of the vocabulary's %s tokens",
		dataset.Count(read-held, "comment"), dataset.Count(len(c.train.IDs), "token"), dataset.Count(len(c.train.Ends), "window"),
		dataset.Thousands(held), dataset.Thousands(len(c.words)), dataset.Thousands(int(t.ids))))
	return c, nil
}

// specialIDs lists the tokens that are never masked.
func (v vocabulary) specialIDs() []int32 {
	ids, _ := v.tokenizer.Frame(nil, nil, nil, nil, true)
	for role := tokenize.Begin; role <= tokenize.Mask; role++ {
		if id, ok := v.tokenizer.Special(role); ok {
			ids = append(ids, id)
		}
	}
	return append(ids, v.filler)
}

// addWindows adds each window of a comment that has a token to guess, and reports whether any did.
func (p *packer) addWindows(to *tensor.Batch, comment *model.Comment, special []int32) (added bool) {
	context, room, pair := p.start(comment)
	for window := range p.text.windows(room) {
		p.batch.Clear()
		p.frame(&p.batch.Batch, window, context, pair)
		if slices.ContainsFunc(p.batch.IDs, func(id int32) bool { return !slices.Contains(special, id) }) {
			to.AppendTexts(&p.batch.Batch, 0, 1)
			added = true
		}
		if p.settings.LongText == Cut {
			break
		}
	}
	return added
}

// renumber masks the held-out windows, and then moves the rest to the cut model's ids.
func (c *Corpus) renumber(mask int32, special []int32, random *rand.Rand) {
	c.masks = masks{mask, special, slices.DeleteFunc(slices.Clone(c.cut.IDs), func(id int32) bool { return slices.Contains(special, id) })}
	c.teach(c.held, nil, random)
	c.mask, _ = c.cut.ID(mask)
	c.special = slices.DeleteFunc(slices.Clone(special), func(id int32) bool { _, kept := c.cut.ID(id); return !kept })
	for _, ids := range [][]int32{c.special, c.words, c.train.IDs} {
		for i, id := range ids {
			ids[i], _ = c.cut.ID(id)
		}
	}
}

// logFrequencies is the best bias for a head that knows nothing else. Without it, a new head's
// first lesson for the body would be to say the same at every token.
func (c *Corpus) logFrequencies(vocabulary int) tensor.Floats {
	counts, total := make([]float64, vocabulary), 0.0
	for _, id := range c.train.IDs {
		if !slices.Contains(c.special, id) {
			counts[c.cut.IDs[id]]++
			total++
		}
	}
	// After Good and Turing, the unseen tokens together are as likely as those that were seen once.
	unseen, once := 1.0, 1.0
	for _, count := range counts {
		switch count {
		case 0:
			unseen++
		case 1:
			once++
		}
	}
	logs := make(tensor.Floats, vocabulary)
	for id, count := range counts {
		logs[id] = float32(math.Log(max(count, min(once/unseen, 1)) / total))
	}
	return logs
}

// fact identifies the tokens, without holding any.
func (c *Corpus) fact() loop.Fact {
	hash := xxh3.New()
	for _, ids := range [][]int32{c.cut.IDs, c.train.IDs, c.train.Types, c.held.IDs} {
		_ = binary.Write(hash, binary.LittleEndian, ids) // a hash takes all
	}
	fmt.Fprint(hash, c.held.Answers)
	return loop.Fact{Name: "set of comments", Value: fmt.Sprintf("%016x", hash.Sum64())}
}

// masks hides tokens as BERT's training did.
type masks struct {
	mask    int32
	special []int32
	// words lists the tokens that may take another's place.
	words []int32
}

// teach asks for 15% of each text's tokens, and at least one. Of ten that are asked for, eight
// become the mask, one becomes any word, and one stays.
func (m *masks) teach(b *tensor.Batch, _ []int, random *rand.Rand) {
	const share = 0.15
	var places []int
	for text := range b.Ends {
		places = places[:0]
		for at, end := b.Span(text); at < end; at++ {
			if !slices.Contains(m.special, b.IDs[at]) {
				places = append(places, at)
			}
		}
		random.Shuffle(len(places), func(i, j int) { places[i], places[j] = places[j], places[i] })
		places = places[:max(int(math.Round(share*float64(len(places)))), 1)]
		slices.Sort(places)
		for _, at := range places {
			b.Answers = append(b.Answers, tensor.Answer{Token: at, Class: int(b.IDs[at])})
			if tenth := random.IntN(10); tenth < 8 {
				b.IDs[at] = m.mask
			} else if tenth == 8 {
				b.IDs[at] = m.words[random.IntN(len(m.words))]
			}
		}
	}
	for i := range b.Answers {
		b.Answers[i].Weight = 1 / float32(len(b.Answers))
	}
}
