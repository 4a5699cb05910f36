package cpu

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// limits is what a graph's tables have rows for.
type limits struct {
	ids, types, length int
	// asks and parts say that the graph has those rows, and reach is how far from an answer it reads.
	asks, parts bool
	reach       int
}

var noLimits = limits{ids: math.MaxInt32, types: math.MaxInt32, length: math.MaxInt32}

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
		if err := l.checkText(b, text); err != nil {
			return err
		}
	}
	outside := func(values []int32, limit int) bool {
		return slices.ContainsFunc(values, func(v int32) bool { return v < 0 || int(v) >= limit })
	}
	stray := func(id int32) bool {
		if b.Bags.Holds(id) {
			return outside(b.Bags.Of(id), l.ids)
		}
		return id < 0 || int(id) >= l.ids
	}
	if slices.ContainsFunc(b.IDs, stray) || outside(b.Types, l.types) {
		return errors.New("a token's id or type is outside the model's tables: its tokenizer may belong to another model")
	}
	return nil
}

func (l limits) checkText(b *tensor.Batch, text int) error {
	start, end := b.Span(text)
	first, last := b.AnswersOf(text)
	switch {
	case end <= start || end-start > l.length:
		return fmt.Errorf("a text has %d tokens, and the model takes from 1 to %d", end-start, l.length)
	case l.asks && (first == last || b.Answers[first].Token < start+l.reach || b.Answers[last-1].Token >= end-l.reach):
		return errors.New("a text has no token to answer for, or none to answer from")
	case l.parts && (len(b.Types) < end || !slices.Contains(b.Types[start:end], 0) || !slices.Contains(b.Types[start:end], 1)):
		return errors.New("a text lacks one of the two parts that the model reads")
	}
	return nil
}

// index is the row of a table that a token gets or, if negative, its bag.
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
	s.eachRow(func(w *worker, dst []float32, row int) { w.lookUp(dst, table, w.index(by, row), s.out.width) })
}

// lookUp gives a row of a table, or the mean of a bag's.
func (w *worker) lookUp(dst []float32, table tensor.Values, id, width int) {
	if id >= 0 {
		readRow(dst, table, id, width)
		return
	}
	w.meanOfRows(dst, table, w.texts.Bags.Of(int32(id)), width)
}

func (w *worker) meanOfRows(dst []float32, table tensor.Values, bag []int32, width int) {
	member := kernel.Grown(&w.spare, len(dst))
	clear(dst)
	for _, row := range bag {
		readRow(member, table, int(row), width)
		w.AddScaled(dst, dst, member, 1/float32(len(bag)))
	}
}

func (s *step) table(table tensor.Values) {
	s.eachRow(func(_ *worker, dst []float32, row int) { readRow(dst, table, row, s.out.width) })
}

func readRow(dst []float32, table tensor.Values, row, width int) {
	table.Read(dst[:width], row*width)
	clear(dst[width:])
}
