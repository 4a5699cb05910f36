package tensor

// Attention lets each query weigh the tokens of its own text. Its inputs are the queries, the
// keys, the values, and then one table for each of Terms. Keys and values may have fewer heads
// than the queries, and each then serves as many neighbouring ones.
type Attention struct {
	plain
	Heads int
	// Scale multiplies the products of queries and keys.
	Scale float32
	// Causal hides the tokens after the query.
	Causal bool
	// Dropout is the share of the weights that training drops.
	Dropout float32
	// Terms add to each score by how far the key is from the query.
	Terms   []Term
	Buckets Buckets
}

// Term is a part of a score that comes from one row of a table, the row for the key's distance.
type Term int

// The terms.
const (
	// HeadBias reads a number from a table with a column for each head.
	HeadBias Term = iota
	// QueryProduct multiplies the query by the row, and by Scale.
	QueryProduct
	// KeyProduct multiplies the key by the row, and by Scale.
	KeyProduct
)

// Buckets gives the row of a table for each distance, with distance zero in the middle.
type Buckets []int32

// NewBuckets lists the rows for distances up to reach, either way.
func NewBuckets(reach int, row func(keyMinusQuery int) int) Buckets {
	b := make(Buckets, 2*reach+1)
	for i := range b {
		b[i] = int32(row(i - reach))
	}
	return b
}

// At is the row for a key's position minus a query's. Beyond its reach it stays as at the edge.
func (b Buckets) At(keyMinusQuery int) int {
	return int(b[min(max(keyMinusQuery+len(b)/2, 0), len(b)-1)])
}

// Attend applies attention, with a table of Fixed rows for each of a.Terms.
func Attend(a Attention, queries, keys, values *Tensor, tables ...*Tensor) *Tensor {
	must(queries.Width%a.Heads == 0 && keys.Width%(queries.Width/a.Heads) == 0 && queries.Width%keys.Width == 0, a)
	must(keys.Width == values.Width && keys.Rows.Kind == Tokens && values.Rows.Kind == Tokens && len(tables) == len(a.Terms), a)
	return apply(a, queries.Width, append([]*Tensor{queries, keys, values}, tables...)...)
}

// Rotate turns each head by its token's position. Value i of a head and the one half a head
// further on are a point in a plane, which turns by the position times Frequencies[i].
type Rotate struct {
	plain
	Frequencies []float32
}

// Rotate applies rotary position embeddings to heads of twice len(frequencies) values.
func (t *Tensor) Rotate(frequencies []float32) *Tensor {
	op := Rotate{Frequencies: frequencies}
	must(t.Width%(2*len(frequencies)) == 0, op)
	return apply(op, t.Width, t)
}
