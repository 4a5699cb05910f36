package cpu

import (
	"slices"
	"sync/atomic"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// lstmOfWords is an LSTM with the look-up and the layer before it. What those two give depends
// on a token's id alone, and is over half the work, so scoring keeps it for the common ids.
type lstmOfWords struct {
	tensor.LSTM
	embed tensor.Embed
	layer tensor.Linear
}

// foldLookUps puts an lstmOfWords wherever it fits.
func foldLookUps(out *tensor.Tensor) *tensor.Tensor {
	return tensor.Rewrite(out, func(t *tensor.Tensor) *tensor.Tensor {
		lstm, found := t.Op.(tensor.LSTM)
		if !found {
			return t
		}
		layer, found := t.In[0].Op.(tensor.Linear)
		if !found {
			return t
		}
		words := t.In[0].In[0]
		if _, keeps := words.Op.(tensor.Keep); keeps {
			words = words.In[0]
		}
		if embed, found := words.Op.(tensor.Embed); found && embed.By.Kind == tensor.ID {
			t.Op, t.In = lstmOfWords{lstm, embed, layer}, nil
		}
		return t
	})
}

// memoWords bounds a memo at 32 MB. Vocabularies list the commonest words first, so it takes the first ids.
const memoWords = 8 << 20

// memo holds a layer's output for each id that it has met, for all threads.
type memo struct {
	table, weight, bias *parameter
	rows                []atomic.Pointer[[]float32]
	// blank is for an empty bag.
	blank atomic.Pointer[[]float32]
}

type memoScratch struct {
	found                   [][]float32
	missing                 []int
	vector, encoded, filled []float32
}

func (c *compiler) newMemo(op lstmOfWords, rows tensor.Rows) *memo {
	c.limits.note(op.embed)
	c.limits.parts = c.limits.parts || rows.Kind == tensor.Part
	m := &memo{table: c.parameter(op.embed.Table), weight: c.matrix(op.layer.Weight, rows)}
	m.bias, m.rows = c.vector(op.layer.Bias, m.weight.rows, 0), make([]atomic.Pointer[[]float32], min(m.table.rows, memoWords/m.weight.rows))
	return m
}

// recall gives the layer's output for each of a range of rows. It is the same, to the bit, whether it was kept or not.
func (m *memo) recall(w *worker, rows tensor.Rows, from, to int) [][]float32 {
	s := &w.memo
	idOf := func(row int) int {
		if rows.Kind == tensor.Part {
			row = w.kept[rows.At].tokens[row]
		}
		return int(w.texts.IDs[row])
	}
	placeOf := func(row int) *atomic.Pointer[[]float32] {
		switch id := idOf(row); {
		case id >= 0 && id < len(m.rows):
			return &m.rows[id]
		case id < 0 && len(w.texts.Bags.Of(int32(id))) == 0:
			return &m.blank
		}
		return nil
	}
	s.found, s.missing = slices.Grow(s.found[:0], to-from)[:to-from], s.missing[:0]
	for row := from; row < to; row++ {
		if place := placeOf(row); place != nil && place.Load() != nil {
			s.found[row-from] = *place.Load()
		} else {
			s.missing = append(s.missing, row)
		}
	}
	if len(s.missing) == 0 {
		return s.found
	}
	encoded := scratch(&s.encoded, len(s.missing), m.weight.format.Stride(m.table.width))
	filled := scratch(&s.filled, len(s.missing), kernel.Pad(m.weight.rows))
	for i, row := range s.missing {
		vector := kernel.Grown(&s.vector, m.table.stride())
		w.lookUp(vector, m.table, idOf(row), m.table.width)
		w.Encode(m.weight.format, encoded.Row(i), vector)
	}
	w.Linear(filled, encoded, len(s.missing), m.weight.forward, m.bias.vector, 0, filled.Stride)
	for i, row := range s.missing {
		s.found[row-from] = filled.Row(i)
		if place := placeOf(row); place != nil && place.Load() == nil {
			kept := kernel.Aligned(filled.Stride + kernel.Line) // the gates' kernel may read a little past a row
			copy(kept, filled.Row(i))
			place.Store(&kept)
		}
	}
	return s.found
}
