package tensor

// Op is one of the operations below. A back end switches on its type.
type Op interface {
	params() []*Param
}

// plain is an operation without weights.
type plain struct{}

func (plain) params() []*Param { return nil }

// Embed gives each token one row of a table.
type Embed struct {
	Table *Param
	By    Index
}

// Index says which row of a table a token gets.
type Index struct {
	Kind IndexKind
	// Base is the row for a text's first token, where the Kind says so.
	Base int
}

// IndexKind is a way to choose a row.
type IndexKind int

// The kinds of index.
const (
	// ID is the token's id.
	ID IndexKind = iota
	// Type is the part of a pair that the token is in.
	Type
	// Position counts from Base.
	Position
	// UnpaddedPosition counts from Base, but passes over each token whose id is Base-1, which
	// gets row Base-1. That is how RoBERTa treats its padding token, even inside a text.
	UnpaddedPosition
	// PreviousID is the id of the token before, and Base for the first.
	PreviousID
	// WrappedID is the id of the token before, and that of the text's last token for the first.
	WrappedID
)

// Lookup embeds the tokens of the batch.
func Lookup(table *Param, by Index) *Tensor {
	return &Tensor{Op: Embed{table, by}, Width: table.Shape[1]}
}

func (op Embed) params() []*Param { return []*Param{op.Table} }

// Table is a matrix of weights, whole.
type Table struct{ Values *Param }

// Whole makes a tensor of a matrix of weights.
func Whole(table *Param) *Tensor {
	return &Tensor{Op: Table{table}, Rows: Rows{Kind: Fixed, Count: table.Shape[0]}, Width: table.Shape[1]}
}

func (op Table) params() []*Param { return []*Param{op.Values} }

// Linear multiplies by a Weight that has one row for each output. Bias may be nil.
type Linear struct{ Weight, Bias *Param }

// Linear applies a linear layer. Dimensions of weight after the first are read as one.
func (t *Tensor) Linear(weight, bias *Param) *Tensor {
	op, outputs := Linear{weight, bias}, weight.Shape[0]
	must(weight.Size() == outputs*t.Width && hasShape(bias, outputs), op)
	return apply(op, outputs, t)
}

func (op Linear) params() []*Param { return []*Param{op.Weight, op.Bias} }

// Norm divides a row by the root of its mean square plus Epsilon, multiplies by Gain and adds
// Bias. Either may be nil.
type Norm struct {
	Gain, Bias *Param
	Epsilon    float32
	// Centred takes the row's mean off first, which makes it layer normalisation.
	Centred bool
}

// Norm normalises each row.
func (t *Tensor) Norm(op Norm) *Tensor {
	must(hasShape(op.Gain, t.Width) && hasShape(op.Bias, t.Width), op)
	return apply(op, t.Width, t)
}

func (op Norm) params() []*Param { return []*Param{op.Gain, op.Bias} }

// Activation is a function of each value.
type Activation int

// The activations.
const (
	GELU Activation = iota
	// TanhGELU is the approximation of GELU by tanh.
	TanhGELU
	SiLU
	ReLU
	Tanh
)

// Activate applies f to each value.
func (t *Tensor) Activate(f Activation) *Tensor { return apply(f, t.Width, t) }

func (Activation) params() []*Param { return nil }

// Add sums two tensors, value by value.
type Add struct{ plain }

// Add returns t + other.
func (t *Tensor) Add(other *Tensor) *Tensor { return t.pair(Add{}, other) }

// Mul multiplies two tensors, value by value.
type Mul struct{ plain }

// Mul returns t * other.
func (t *Tensor) Mul(other *Tensor) *Tensor { return t.pair(Mul{}, other) }

func (t *Tensor) pair(op Op, other *Tensor) *Tensor {
	must(t.Rows == other.Rows && t.Width == other.Width, op)
	return apply(op, t.Width, t, other)
}

// Scale multiplies by a number.
type Scale struct {
	plain
	By float32
}

// Scale returns t * by.
func (t *Tensor) Scale(by float32) *Tensor { return apply(Scale{By: by}, t.Width, t) }

// Dropout zeroes a share of the values in training, and does nothing in scoring.
type Dropout struct {
	plain
	Rate float32
}

// Dropout drops the given share of values in training.
func (t *Tensor) Dropout(rate float32) *Tensor {
	if rate == 0 {
		return t
	}
	return apply(Dropout{Rate: rate}, t.Width, t)
}

// Concat sets tensors side by side.
type Concat struct{ plain }

// Concat returns t with other to its right.
func (t *Tensor) Concat(other *Tensor) *Tensor {
	perText := func(t *Tensor) bool { return t.Rows.Kind == Picked || t.Rows.Kind == Texts }
	joined := apply(Concat{}, t.Width+other.Width, t, other)
	if t.Rows != other.Rows {
		must(perText(t) && perText(other), joined.Op)
		joined.Rows = Rows{Kind: Texts}
	}
	return joined
}

// Neighbours gives a token its own values and those of the tokens around it, so that a Linear
// on the result is a convolution. Value c of the k-th of Span tokens lands in column c*Span+k.
// Beyond the ends of a text there are zeros.
type Neighbours struct {
	plain
	Span int
}

// Neighbours unfolds an odd number of tokens, centred on each.
func (t *Tensor) Neighbours(span int) *Tensor {
	op := Neighbours{Span: span}
	must(t.Rows.Kind == Tokens && span%2 == 1, op)
	return apply(op, t.Width*span, t)
}

// Pick keeps one token of each text, the one that its result's Rows name.
type Pick struct{ plain }

// Pick keeps the token at a position: 0 for the first, -1 for the last.
func (t *Tensor) Pick(at int) *Tensor {
	must(t.Rows.Kind == Tokens, Pick{})
	return &Tensor{Op: Pick{}, In: []*Tensor{t}, Rows: Rows{Kind: Picked, At: at}, Width: t.Width}
}

// Keep keeps the tokens of one type.
type Keep struct{ plain }

// Part keeps one part of each pair, 0 or 1. Every text must have a token in it.
func (t *Tensor) Part(which int) *Tensor {
	must(t.Rows.Kind == Tokens && which/2 == 0, Keep{})
	return &Tensor{Op: Keep{}, In: []*Tensor{t}, Rows: Rows{Kind: Part, At: which}, Width: t.Width}
}

// Pooling makes one row from all the tokens of a text.
type Pooling int

// The poolings.
const (
	Mean Pooling = iota
	Max
	// RootMean divides the sum by the root of the number of tokens.
	RootMean
)

// Pool makes one row for each text.
func (t *Tensor) Pool(how Pooling) *Tensor {
	must(t.Rows.areTokens(), how)
	return &Tensor{Op: how, In: []*Tensor{t}, Rows: Rows{Kind: Texts}, Width: t.Width}
}

func (Pooling) params() []*Param { return nil }
