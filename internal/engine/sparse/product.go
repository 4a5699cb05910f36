package sparse

import (
	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/parallel"
)

// Product is the matrix Rows × Parts, which is never multiplied out. Comments are made
// of words and words of n-grams; as words recur, the two factors hold far fewer entries
// than their product. A Product is not safe for concurrent use.
type Product struct {
	rows, parts   Pattern
	rowsT, partsT Pattern
	columns       int
	threads       int
	partSums      []kernel.Lanes
}

// NewProduct takes rows, whose columns are the rows of parts, and parts, whose columns
// are below columns.
func NewProduct(rows, parts Pattern, columns, threads int) *Product {
	return &Product{rows: rows, parts: parts, columns: columns, threads: threads,
		partSums: make([]kernel.Lanes, parts.Rows())}
}

// Rows is the number of rows.
func (p *Product) Rows() int { return p.rows.Rows() }

// Columns is the number of columns.
func (p *Product) Columns() int { return p.columns }

// AppendRow lists a row's columns, repeats included.
func (p *Product) AppendRow(dst []uint32, r int) []uint32 {
	for _, part := range p.rows.Row(r) {
		dst = append(dst, p.parts.Row(int(part))...)
	}
	return dst
}

// Times sets byRow to the product with byColumn, times scale unless that is nil.
func (p *Product) Times(byRow, byColumn, scale []kernel.Lanes) {
	p.parts.times(p.partSums, byColumn[:p.columns], nil, p.threads)
	p.rows.times(byRow[:p.Rows()], p.partSums, scale, p.threads)
}

// TransposeTimes is Times for the transposed matrix.
func (p *Product) TransposeTimes(byColumn, byRow, scale []kernel.Lanes) {
	if p.rowsT.starts == nil {
		parallel.Do(p.threads,
			func() { p.partsT = p.parts.transpose(p.columns) },
			func() { p.rowsT = p.rows.transpose(p.parts.Rows()) })
	}
	p.rowsT.times(p.partSums, byRow[:p.Rows()], nil, p.threads)
	p.partsT.times(byColumn[:p.columns], p.partSums, scale, p.threads)
}
