package words

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tameez/tameez/internal/encoder/wordvec"
	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/text/normalize"
	"github.com/tameez/tameez/internal/train/loop"
)

// Learning is the making of an embedding, which reads no labels.
type Learning struct {
	model.Job
	Settings
	Text *normalize.Normalizer
	// Comments holds sets of comments, whose contexts count as texts too.
	Comments [][]model.Comment
	// Start, if not nil, takes the place of the file that From names.
	Start *Embedding

	// Folder keeps the state of a deep method's run, and Identity is what a resumed one must share.
	Folder   *loop.Folder
	Identity []loop.Fact
}

// Learn trains an embedding, or takes the given one. Only a vocabulary of the method Own then grows.
func (l Learning) Learn(ctx context.Context) (*Embedding, error) {
	corpus, err := l.corpus(ctx)
	if err == nil && l.Start == nil && l.From != "" {
		l.Start, err = l.read(ctx, corpus)
	}
	if err != nil {
		return nil, err
	}
	switch learn := methods[l.Method].learn; {
	case l.Start != nil && l.Method != Own:
		return l.Start, l.checkCoverage(corpus)
	case learn != nil:
		return learn(ctx, &l, corpus)
	}
	table, err := wordvec.Train(ctx, l.Job, l.Settings.Settings, corpus)
	return &Embedding{Method: l.Method, table: table}, err
}

func (l Learning) corpus(ctx context.Context) (*wordvec.Corpus, error) {
	corpus := new(wordvec.Corpus)
	for _, comments := range l.Comments {
		for words, context := range split(l.Text, comments, l.Threads) {
			if corpus.Add(words); len(context) > 0 {
				corpus.Add(context)
			}
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
		}
	}
	if len(corpus.IDs) == 0 {
		return nil, errors.New("the text steps leave no words in the comments: check the text column with \"tameez inspect\"")
	}
	return corpus, nil
}

func (l Learning) read(ctx context.Context, corpus *wordvec.Corpus) (*Embedding, error) {
	if methods[l.Method].deep != nil {
		return nil, fmt.Errorf("vectors.from: %s is a network, which no file of word vectors holds: give a folder from \"tameez pretrain\", or use a recipe such as glove-lstm", l.Method)
	}
	used := map[string]bool{}
	for _, word := range corpus.Words {
		used[word] = true
	}
	table, err := wordvec.Read(ctx, l.Job, l.From, func(rank int, word string) bool { return rank < l.MostWords || used[word] })
	if err != nil {
		return nil, err
	}
	l.Tell(fmt.Sprintf("%s: %s with vectors of %d", l.From, dataset.Count(len(table.Words), "word"), table.Width))
	return Plain(l.Method, table), nil
}

// Plain makes an embedding of a file's vectors.
func Plain(m wordvec.Method, table *wordvec.Vectors) *Embedding {
	if m == Own { // which would take the file's first word for the unknown one
		m = wordvec.SkipGram
	}
	return &Embedding{Method: m, table: table}
}

// checkCoverage tells how much of the text the given embedding has vectors for.
func (l Learning) checkCoverage(corpus *wordvec.Corpus) error {
	const useless, thin = 0.05, 0.6
	r, covered, all := reader{Embedding: l.Start}, 0, 0
	for i, word := range corpus.Words {
		if hasLetter(word) {
			if all += corpus.Counts[i]; r.knows(word) {
				covered += corpus.Counts[i]
			}
		}
	}
	share := float64(covered) / float64(max(all, 1))
	line := fmt.Sprintf("%s has vectors for %.0f%% of the words in the comments", cmp.Or(l.From, "the model to go on from"), 100*share)
	switch remedy := ": it may be for another language or script, or keep capitals; without it, vectors are learnt from the comments"; {
	case share < useless:
		return fmt.Errorf("%s%s", line, remedy)
	case share < thin:
		l.Caution(line + remedy)
	default:
		l.Tell(line)
	}
	return nil
}

func hasLetter(word string) bool { return strings.ContainsFunc(word, unicode.IsLetter) }

// Readable gives the comments of whose words the embedding knows half or more.
func (e *Embedding) Readable(text *normalize.Normalizer, comments []model.Comment, threads int) (readable []model.Comment) {
	r, i := reader{Embedding: e}, 0
	for words := range split(text, comments, threads) {
		words = slices.DeleteFunc(words, func(word string) bool { return !hasLetter(word) })
		if all := len(words); 2*len(slices.DeleteFunc(words, r.knows)) <= all {
			readable = append(readable, comments[i])
		}
		r.bags.Reset()
		i++
	}
	return readable
}

// commonest lists the keys that were counted often enough, the commonest first.
func (s Settings) commonest(counts map[string]int) []string {
	maps.DeleteFunc(counts, func(_ string, count int) bool { return count < s.LeastCount })
	keys := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	return keys[:min(len(keys), s.MostWords)]
}

func wordCounts(corpus *wordvec.Corpus) map[string]int {
	counts := make(map[string]int, len(corpus.Words))
	for i, word := range corpus.Words {
		counts[word] = corpus.Counts[i]
	}
	return counts
}

// randomTable gives each key a row of normal numbers.
func (l Learning) randomTable(keys []string, width int, deviation float32) *wordvec.Vectors {
	random, table := nn.Init{Seed: l.Seed}.Random(tableName), make([]float32, len(keys)*width)
	for i := range table {
		table[i] = deviation * float32(random.NormFloat64())
	}
	return wordvec.New(keys, width, table)
}

// startFrom gives each row of a table the vector that its word has in another, if it has one there.
func startFrom(table, from *wordvec.Vectors, wordOf func(key string) string) {
	for i, key := range table.Words {
		rows, vector := from.AppendRows(nil, wordOf(key)), table.Table[i*table.Width:][:table.Width]
		if len(rows) > 0 {
			clear(vector)
		}
		for _, row := range rows {
			for j, x := range from.Table[int(row)*from.Width:][:from.Width] {
				vector[j] += x / float32(len(rows))
			}
		}
	}
}
