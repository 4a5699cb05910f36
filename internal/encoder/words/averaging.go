package words

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/encoder/wordvec"
	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// pairRows gives a word's row, and that of the pair that it ends.
func pairRows(r *reader, dst []int32, previous, word string) []int32 {
	return r.table.AppendRows(r.table.AppendRows(dst, word), previous+" "+word)
}

func unpaired(key string) string {
	if strings.Contains(key, " ") {
		return ""
	}
	return key
}

// average is a deep averaging network. A word's own state is what the layers make of it alone.
func average(x *tensor.Tensor, pooled bool) *tensor.Tensor {
	const layers = 2
	if pooled {
		x = x.Pool(tensor.RootMean)
	}
	for layer := range layers {
		x = nn.FeedForward{Up: "up", Down: "down", Width: x.Width, Activation: tensor.GELU}.Apply(layersScope.At(layer), x).Add(x)
	}
	return x.Norm(tensor.Norm{Epsilon: 1e-6})
}

// learnAveraging teaches one part of each comment to pick out the other, among those of other comments.
// A few thousand comments are too few to learn words from in that way, so they start as Word2Vec's.
func learnAveraging(ctx context.Context, l *Learning, corpus *wordvec.Corpus) (*Embedding, error) {
	const sharpness, dropout, passesForWords = 10, 0.1, 5
	first := l.Settings.Settings
	first.Method, first.Rate, first.Epochs = wordvec.SkipGram, 0, passesForWords*l.Epochs
	start, err := wordvec.Train(ctx, l.Job, first, corpus)
	if err != nil {
		return nil, err
	}
	e := &Embedding{Method: USE, table: l.randomTable(l.commonest(pairCounts(corpus, l.LeastCount)), l.Width, 0.1)}
	startFrom(e.table, start, func(key string) string { return key[strings.LastIndexByte(key, ' ')+1:] })
	x := e.lookUp().Dropout(dropout)
	return l.follow(ctx, course{
		Embedding: e, fewest: 4, batch: 128, rate: 2e-3, teach: cutInTwo,
		loss: average(x.Part(0), true).Scale(sharpness / float32(l.Width)).Match(average(x.Part(1), true)),
		add:  func(r *reader, b *tensor.Batch, words []string) { r.frame(b, words, nil) },
	}, corpus)
}

// pairCounts counts the words, and the pairs that recur more than a word must.
func pairCounts(corpus *wordvec.Corpus, least int) map[string]int {
	const rarerThanWords = 3
	least *= rarerThanWords
	pairs, start := map[[2]int32]int{}, 0
	for _, end := range corpus.Ends {
		for i := start + 1; i < end; i++ {
			if a, b := corpus.IDs[i-1], corpus.IDs[i]; min(corpus.Counts[a], corpus.Counts[b]) >= least {
				pairs[[2]int32{a, b}]++
			}
		}
		start = end
	}
	counts := wordCounts(corpus)
	for pair, count := range pairs {
		if count >= least {
			counts[corpus.Words[pair[0]]+" "+corpus.Words[pair[1]]] = count
		}
	}
	return counts
}

// cutInTwo cuts each text somewhere in its middle half.
func cutInTwo(b *tensor.Batch, _ []int, random *rand.Rand) {
	b.Targets = slices.Repeat([]float32{1 / float32(len(b.Ends))}, len(b.Ends))
	for text := range b.Ends {
		start, end := b.Span(text)
		quarter := (end - start) / 4
		cut, first := start+quarter+random.IntN(end-start-2*quarter+1), random.Int32N(2)
		for token := start; token < end; token++ {
			if b.Types = append(b.Types, first); token >= cut {
				b.Types[token] = 1 - first
			}
		}
	}
}
