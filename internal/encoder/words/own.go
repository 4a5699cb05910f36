package words

import (
	"context"
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/encoder/wordvec"
)

// unknown is the first word of an own vocabulary, and stands for all that are not in it.
const unknown = "<unknown word>"

func ownRows(r *reader, dst []int32, _, word string) []int32 {
	if dst = r.table.AppendRows(dst, word); len(dst) == 0 {
		return append(dst, 0)
	}
	return dst
}

func ownWord(key string) string {
	if key == unknown {
		return ""
	}
	return key
}

// learnOwn lists the common words, with random vectors but for those that the start has. An
// earlier vocabulary stays whole, so that a model that goes on to another language keeps the first.
func learnOwn(_ context.Context, l *Learning, corpus *wordvec.Corpus) (*Embedding, error) {
	const deviation = 0.1
	counts, keys, width := wordCounts(corpus), []string{unknown}, l.Width
	if l.Start != nil {
		if width = l.Start.table.Width; l.Start.Method == Own {
			keys = slices.Clone(l.Start.table.Words)
		} else if err := l.checkCoverage(corpus); err != nil {
			return nil, err
		}
	}
	for _, key := range keys {
		delete(counts, key)
	}
	if keys = append(keys, l.commonest(counts)...); len(keys) == 1 {
		return nil, fmt.Errorf("no word is used %d times: add comments, or lower vectors.least_count", l.LeastCount)
	}
	table := l.randomTable(keys, width, deviation)
	if l.Start != nil {
		startFrom(table, l.Start.table, func(key string) string { return key })
	}
	return &Embedding{Method: Own, table: table}, nil
}
