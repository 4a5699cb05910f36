package tensor

import "slices"

// Rewrite copies a graph from its inputs upward. Each tensor, already on its new inputs, is
// replaced by what change returns for it.
func Rewrite(out *Tensor, change func(*Tensor) *Tensor) *Tensor {
	copies := map[*Tensor]*Tensor{}
	for _, t := range Order(out) {
		copied := *t
		copied.In = make([]*Tensor, len(t.In))
		for i, in := range t.In {
			copied.In[i] = copies[in]
		}
		copies[t] = change(&copied)
	}
	return copies[out]
}

// ForScoring gives a graph with no dropout and no needless rows.
func ForScoring(out *Tensor) *Tensor {
	return Narrow(Rewrite(out, func(t *Tensor) *Tensor {
		switch op := t.Op.(type) {
		case Dropout:
			return t.In[0]
		case Attention:
			op.Dropout = 0
			t.Op = op
		}
		return t
	}))
}

// Narrow moves each Pick as early as it can go. A classifier that reads one token then spends
// on the other tokens of its last layer only their keys and values.
func Narrow(out *Tensor) *Tensor {
	return Rewrite(out, func(t *Tensor) *Tensor {
		if _, picks := t.Op.(Pick); !picks {
			return t
		}
		n := narrower{t.Rows, neededWhole(t), map[*Tensor]*Tensor{}}
		return n.narrow(t.In[0])
	})
}

// neededWhole finds the tensors under out of which some operation reads every token.
func neededWhole(out *Tensor) map[*Tensor]bool {
	whole := map[*Tensor]bool{}
	for _, t := range slices.Backward(Order(out)) {
		switch t.Op.(type) {
		case Embed, Neighbours, LSTM:
			whole[t] = true
		}
		for i, in := range t.In {
			_, attends := t.Op.(Attention)
			whole[in] = whole[in] || whole[t] || attends && i > 0
		}
	}
	return whole
}

type narrower struct {
	rows   Rows
	whole  map[*Tensor]bool
	copies map[*Tensor]*Tensor
}

func (n narrower) narrow(t *Tensor) *Tensor {
	if n.copies[t] != nil {
		return n.copies[t]
	}
	narrowed := t.Pick(n.rows.At)
	if !n.whole[t] {
		narrowed = &Tensor{Op: t.Op, In: slices.Clone(t.In), Rows: n.rows, Width: t.Width}
		for i, in := range t.In {
			if _, attends := t.Op.(Attention); !attends || i == 0 {
				narrowed.In[i] = n.narrow(in)
			}
		}
	}
	n.copies[t] = narrowed
	return narrowed
}
