package words

import (
	"context"
	"math/rand/v2"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/tameez/tameez/internal/encoder/wordvec"
	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// eachRun visits a word between two spaces: whole, and then each run of a few characters.
func eachRun(word string, visit func(run string)) {
	const shortestRun, longestRun, mostBytes = 2, 4, 96
	spaced := " " + word + " "
	visit(spaced)
	for start := range spaced[:min(len(spaced), mostBytes)] {
		for n, end := 1, start; n <= longestRun && end < len(spaced); n++ {
			_, size := utf8.DecodeRuneInString(spaced[end:])
			if end += size; n >= shortestRun && end-start < len(spaced) {
				visit(spaced[start:end])
			}
		}
	}
}

func letterRows(r *reader, dst []int32, _, word string) []int32 {
	eachRun(word, func(run string) { dst = r.table.AppendRows(dst, run) })
	return dst
}

func wholeWord(key string) string {
	if word := strings.Trim(key, " "); len(word) == len(key)-2 {
		return word
	}
	return ""
}

// twoWays gives each layer's states: from the left, and from the right. The first layer is the words' own.
func twoWays(x *tensor.Tensor, dropout float32) [][2]*tensor.Tensor {
	x = x.Norm(tensor.Norm{Epsilon: 1e-6})
	layers := [][2]*tensor.Tensor{{x, x}}
	for i := range 2 {
		left, right := layers[i][0], layers[i][1]
		layers = append(layers, [2]*tensor.Tensor{
			layersScope.At(i).LSTM("lstm", left.Dropout(dropout), x.Width), layersScope.At(i).ReverseLSTM("lstm", right.Dropout(dropout), x.Width),
		})
	}
	layers[2] = [2]*tensor.Tensor{layers[2][0].Add(layers[1][0]), layers[2][1].Add(layers[1][1])}
	return layers
}

// mixLayers sums the layers, each normalised. A network on top learns a weight for each value of each.
func mixLayers(x *tensor.Tensor, pooled bool) (mix *tensor.Tensor) {
	layers := twoWays(x, 0)
	for i, layer := range layers {
		norm, both := tensor.Norm{Epsilon: 1e-6}, layer[0].Concat(layer[1])
		if !pooled {
			norm.Gain = nn.Root.In("mix").Weight(string(rune('0'+i)), both.Width)
		}
		if both = both.Norm(norm); i > 0 {
			both = both.Add(mix)
		}
		mix = both
	}
	if mix = mix.Scale(1 / float32(len(layers))); pooled {
		return mix.Pool(tensor.Mean)
	}
	return mix
}

// learnLanguageModel teaches each direction to guess the next word. The common words are a class
// each, and the others share a few classes, which keeps the softmax small.
func learnLanguageModel(ctx context.Context, l *Learning, corpus *wordvec.Corpus) (*Embedding, error) {
	const ownClasses, sharedClasses, dropout = 1536, 512, 0.1
	counts := map[string]int{}
	for i, word := range corpus.Words {
		eachRun(word, func(run string) { counts[run] += corpus.Counts[i] })
	}
	e, ranks := &Embedding{Method: ELMo, table: l.randomTable(l.commonest(counts), l.Width/2, 0.1)}, map[string]int{}
	for rank, word := range (Settings{MostWords: ownClasses}).commonest(wordCounts(corpus)) {
		ranks[word] = rank
	}
	classes, classOf := len(ranks)+min(sharedClasses, len(corpus.Words)-len(ranks)), map[int32]int{}
	top := twoWays(e.lookUp(), dropout)[2]
	guess := func(states *tensor.Tensor, from int) *tensor.Tensor {
		return nn.Root.Linear("guess", states.AskBeside(from).Dropout(dropout), classes).Loss(tensor.AnswerLoss)
	}
	return l.follow(ctx, course{
		Embedding: e, loss: guess(top[0], -1).Add(guess(top[1], 1)), fewest: 1, batch: 32, rate: 5e-3,
		add: func(r *reader, b *tensor.Batch, words []string) {
			b.IDs = append(b.IDs, r.bag(nil))
			for _, word := range words {
				id := r.id("", word)
				class, common := ranks[word]
				if !common {
					class = len(ranks) + int(xxh3.HashString(word)%uint64(classes-len(ranks)))
				}
				b.IDs, classOf[id] = append(b.IDs, id), class
			}
			b.IDs = append(b.IDs, r.bag(nil))
			b.Ends, b.Bags = append(b.Ends, len(b.IDs)), &r.bags
		},
		teach: func(b *tensor.Batch, _ []int, _ *rand.Rand) {
			weight := 0.5 / float32(len(b.IDs)-2*len(b.Ends))
			for text := range b.Ends {
				for token, end := b.Span(text); token+2 < end; token++ {
					b.Answers = append(b.Answers, tensor.Answer{Token: token + 1, Class: classOf[b.IDs[token+1]], Weight: weight})
				}
			}
		},
	}, corpus)
}
