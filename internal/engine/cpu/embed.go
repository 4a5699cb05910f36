package cpu

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tameez/tameez/internal/engine/tensor"
)

// limits is what a graph's tables have rows for.
type limits struct {
	ids, types, length int
	asks               bool
}

var noLimits = limits{math.MaxInt32, math.MaxInt32, math.MaxInt32, false}

func (l *limits) note(op tensor.Embed) {
	switch rows := op.Table.Shape[0]; op.By.Kind {
	case tensor.Type:
		l.types = min(l.types, rows)
	case tensor.Position, tensor.UnpaddedPosition:
		l.length = min(l.length, rows-op.By.Base)
	default:
		l.ids = min(l.ids, rows)
	}
}

func (l limits) check(b *tensor.Batch) error {
	for text := range b.Ends {
		if from, to := b.Span(text); to <= from || to-from > l.length {
			return fmt.Errorf("a text has %d tokens, and the model takes from 1 to %d", to-from, l.length)
		}
		if from, to := b.AnswersOf(text); l.asks && from == to {
			return errors.New("a text has no token to answer for")
		}
	}
	outside := func(values []int32, limit int) bool {
		return slices.ContainsFunc(values, func(v int32) bool { return v < 0 || int(v) >= limit })
	}
	if outside(b.IDs, l.ids) || outside(b.Types, l.types) {
		return errors.New("a token's id or type is outside the model's tables: its tokenizer may belong to another model")
	}
	return nil
}

// index is the row of a table that a token gets.
func (j *job) index(by tensor.Index, token int) int {
	ids := j.texts.IDs
	start, end := j.texts.Span(j.textOf[token])
	switch by.Kind {
	case tensor.Type:
		if len(j.texts.Types) == 0 {
			return 0
		}
		return int(j.texts.Types[token])
	case tensor.Position:
		return by.Base + token - start
	case tensor.UnpaddedPosition:
		padding, row := int32(by.Base-1), by.Base-1
		for _, id := range ids[start : token+1] {
			if id != padding && ids[token] != padding {
				row++
			}
		}
		return row
	case tensor.PreviousID, tensor.WrappedID:
		if token > start {
			return int(ids[token-1])
		} else if by.Kind == tensor.WrappedID {
			return int(ids[end-1])
		}
		return by.Base
	}
	return int(ids[token])
}

// embed reads rows from where the table lies, so that only those in use take up memory.
func (s *step) embed(table tensor.Values, by tensor.Index) {
	s.eachRow(func(w *worker, dst []float32, row int) { readRow(dst, table, w.index(by, row), s.out.width) })
}

func (s *step) table(table tensor.Values) {
	s.eachRow(func(_ *worker, dst []float32, row int) { readRow(dst, table, row, s.out.width) })
}

func readRow(dst []float32, table tensor.Values, row, width int) {
	table.Read(dst[:width], row*width)
	clear(dst[width:])
}
