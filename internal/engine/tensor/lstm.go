package tensor

// LSTM runs along each text from a state of zeros. Its input is each token's share of the four
// gates, from a Linear, in PyTorch's order: input, forget, cell and output. The share of the
// state before comes from Weight and Bias.
type LSTM struct {
	Weight, Bias *Param
	// Reverse runs from the last token to the first.
	Reverse bool
}

// LSTM gives each token's hidden state, which is a quarter as wide as t.
func (t *Tensor) LSTM(op LSTM) *Tensor {
	must(t.Rows.areTokens() && t.Width%4 == 0 && hasShape(op.Weight, t.Width, t.Width/4) && hasShape(op.Bias, t.Width), op)
	return apply(op, t.Width/4, t)
}

func (op LSTM) params() []*Param { return []*Param{op.Weight, op.Bias} }
