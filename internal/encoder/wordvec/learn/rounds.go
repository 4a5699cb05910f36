package learn

import (
	"context"
	"math"
	"math/bits"
	"unsafe"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/memory"
	"github.com/tameez/tameez/internal/parallel"
)

const (
	// A round gives each shard about shardWords words. It learns from them on copies of the rows
	// that it needs, and then the copies are reconciled. So threads never write to the same row.
	shardWords = 4096
	mostShards = 16
	// leastRounds an epoch keep the shards from drifting apart, so a small corpus has fewer shards.
	leastRounds = 24
	// longestSpan cuts up a text that would keep one shard busy for long.
	longestSpan = 1024
)

// span is a text, or a piece of a long one, as a range of Texts.Words.
type span struct{ from, to int }

// sampler trains by negative sampling.
type sampler struct {
	*Task
	// table has the input rows, and from the row outputs onward an output row for each word.
	table   kernel.Matrix
	outputs int
	parts   parts
	odds    []wordOdds
	shards  []*shard
}

type wordOdds struct {
	// keep is the chance, out of 2^32, that a use of the word is not thinned out.
	keep uint32
	// noise is what each use that is kept adds to the word's chance of being a negative.
	noise float32
}

// sample runs the epochs. learn teaches a shard one text, which is a range of the words that it kept.
func (t *Task) sample(ctx context.Context, p parts, learn func(s *shard, from, to int)) ([]float32, error) {
	inputs, words := p.rows, len(t.Counts)
	shards := mostShards
	for shards > 1 && shards*shardWords*leastRounds > len(t.Words) {
		shards /= 2
	}
	// A shard copies each word's parts, and its output row.
	copies := min(inputs+words, (shardWords+longestSpan)*(1+len(p.list)/words))
	need := 4*t.stride()*(2*inputs+words+shards*copies) + 8*shards*(inputs+words) + 16*len(t.Ends)
	if err := memory.Check("training word vectors", int64(need)); err != nil {
		return nil, err
	}
	r := &sampler{Task: t, table: t.newTable(inputs+words, inputs, 1/float32(t.Width)), outputs: inputs, parts: p, odds: t.odds()}
	for range shards {
		r.shards = append(r.shards, newShard(r))
	}
	spans, done, total := t.spans(), 0, t.Epochs*len(t.Words)
	for epoch := range t.Epochs {
		shuffle(spans, newDice(t.Job.Seed, epoch))
		for rest := spans; len(rest) > 0; {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			for _, s := range r.shards {
				taken, start := 0, done
				for ; taken < len(rest) && done-start < shardWords; taken++ {
					done += rest[taken].to - rest[taken].from
				}
				s.spans, rest = rest[:taken], rest[taken:]
				s.random, s.rate = newDice(t.Job.Seed, t.Epochs+start), float32(t.Rate*(1-float64(start+done)/float64(2*total)))
			}
			parallel.For(t.Job.Threads, shards, 1, func(i, _ int) { r.shards[i].run(learn) })
			blocks := len(r.shards[0].copied)
			parallel.For(t.Job.Threads, blocks, max(4, blocks/256), r.reconcile)
			t.Job.Report(stage, done, total)
		}
	}
	return t.unpadded(r.table, inputs), nil
}

func (t *Task) spans() []span {
	spans, from := make([]span, 0, len(t.Ends)), 0
	for _, end := range t.Ends {
		for from < end {
			to := min(end, from+longestSpan)
			spans, from = append(spans, span{from, to}), to
		}
	}
	return spans
}

// odds follows word2vec: its formula for thinning, and negatives in proportion to count^0.75.
func (t *Task) odds() []wordOdds {
	odds := make([]wordOdds, len(t.Counts))
	for word, uses := range t.Counts {
		count, keep := float64(uses), 1.0
		if ratio := t.Sample * float64(len(t.Words)) / count; ratio > 0 {
			keep = min(1, math.Sqrt(ratio)+ratio)
		}
		odds[word] = wordOdds{uint32(keep * math.MaxUint32), float32(1 / (math.Sqrt(math.Sqrt(count)) * max(keep, 0x1p-32)))}
	}
	return odds
}

// reconcile takes the shards' copies back into the table, for a range of blocks of 64 rows.
func (r *sampler) reconcile(from, to int) {
	copies := make([]*float32, 0, mostShards)
	for block := from; block < to; block++ {
		var copied uint64
		for _, s := range r.shards {
			copied |= s.copied[block]
		}
		for ; copied != 0; copied &= copied - 1 {
			row := 64*block + bits.TrailingZeros64(copied)
			copies = copies[:0]
			for _, s := range r.shards {
				if s.copied.has(row) {
					copies = append(copies, s.copies[row])
				}
			}
			if len(copies) == 1 {
				copy(r.table.Row(row), unsafe.Slice(copies[0], r.table.Stride))
			} else {
				r.Kernels.Reconcile(r.table.Row(row), copies)
			}
		}
	}
}
