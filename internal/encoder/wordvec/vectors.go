// Package wordvec trains, reads and searches static word vectors: Word2Vec, GloVe and fastText.
// It is given words, and knows nothing of how a text is cut into them.
package wordvec

import (
	"context"

	"github.com/tameez/tameez/internal/encoder/wordvec/vecfile"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
)

// Vectors is a vector for each of some words and, from fastText, for the parts of any other.
// It is safe for concurrent use.
type Vectors struct {
	// Words has the commonest first.
	Words []string
	Width int
	// Row i of Table is the finished vector of Words[i]. After those come the rows of subwords.
	Table []float32

	index    map[string]int32
	subwords subwords
}

// New makes vectors without subwords. The words are distinct, and table has a row for each.
func New(words []string, width int, table []float32) *Vectors {
	v := &Vectors{Words: words, Width: width, Table: table, index: make(map[string]int32, len(words))}
	for row, word := range words {
		v.index[word] = int32(row)
	}
	return v
}

// Read reads a file of word2vec, GloVe or fastText, which may be gzipped. If keep is not nil, it is asked of
// each word in turn, with its rank from zero, whether to take it.
func Read(ctx context.Context, job model.Job, path string, keep func(rank int, word string) bool) (*Vectors, error) {
	f, err := vecfile.Read(ctx, job, path, keep)
	if err != nil {
		return nil, err
	}
	v := &Vectors{Words: f.Words, Width: f.Width, Table: f.Table, index: f.Index}
	v.subwords = subwords{shortest: f.Shortest, longest: f.Longest, buckets: uint32(f.Buckets), first: int32(len(f.Words))}
	return v, v.finish(ctx, job.Threads)
}

// WithTable gives the same words and subwords with another table of the same size.
func (v *Vectors) WithTable(table []float32) *Vectors {
	tuned := *v
	tuned.Table = table
	return &tuned
}

// HasSubwords reports whether an unseen word can get a vector.
func (v *Vectors) HasSubwords() bool { return v.subwords.buckets > 0 }

// AppendRows appends the rows whose mean is a word's vector: one for a known word,
// and those of its subwords, if any, for another.
func (v *Vectors) AppendRows(dst []int32, word string) []int32 {
	if row, known := v.index[word]; known {
		return append(dst, row)
	}
	return v.subwords.appendRows(dst, word)
}

func (v *Vectors) row(i int) []float32 { return v.Table[i*v.Width:][:v.Width] }

// appendParts appends the rows that fastText makes a known word of: its own, and its subwords'.
func (v *Vectors) appendParts(dst []int32, row int32) []int32 {
	return v.subwords.appendRows(append(dst, row), v.Words[row])
}

// finish replaces each word's own row with the mean of its parts.
func (v *Vectors) finish(ctx context.Context, threads int) error {
	if !v.HasSubwords() {
		return nil
	}
	k := kernels()
	parallel.For(threads, len(v.Words), 1024, func(from, to int) {
		var parts []int32
		var starts []*float32
		for i := from; i < to && ctx.Err() == nil; i++ {
			parts = v.appendParts(parts[:0], int32(i))
			starts = starts[:0]
			for _, part := range parts {
				starts = append(starts, &v.row(int(part))[0])
			}
			row, lined := v.row(i), inLines(v.Width)
			if lined > 0 {
				k.MeanOfRows(row[:lined], starts)
			}
			for column := lined; column < v.Width; column++ {
				for _, part := range parts[1:] {
					row[column] += v.Table[int(part)*v.Width+column]
				}
				row[column] /= float32(len(parts))
			}
		}
	})
	return ctx.Err()
}
