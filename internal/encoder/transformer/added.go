package transformer

import (
	"slices"

	"github.com/tameez/tameez/internal/engine/tensor"
)

// These end the names of the weights that go with a table of tokens. Training learns a shift for
// each added token, which a mark picks out, so that the rest of the table can stay frozen.
// An adapter's file holds the rows that result.
const markSuffix, shiftSuffix, rowsSuffix = ".added_mark", ".added_shift", ".added_rows"

// addedIDs is the ids of the added tokens.
type addedIDs []int32

func (v vocabulary) idsOf(tokens []string) (ids addedIDs) {
	for _, token := range tokens {
		if id, found := v.tokenizer.ID(token); found && id < v.ids && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// tokenTable gives the table that t looks token ids up in, or nil.
func tokenTable(t *tensor.Tensor) *tensor.Param {
	if op, embeds := t.Op.(tensor.Embed); embeds && slices.Contains([]tensor.IndexKind{tensor.ID, tensor.PreviousID, tensor.WrappedID}, op.By.Kind) {
		return op.Table
	}
	return nil
}

// tables lists a graph's tables that have rows for the added tokens.
func (ids addedIDs) tables(out *tensor.Tensor) []*tensor.Param {
	if len(ids) == 0 {
		return nil
	}
	return tokenTables(out)
}

func tokenTables(out *tensor.Tensor) (tables []*tensor.Param) {
	for _, t := range tensor.Order(out) {
		if table := tokenTable(t); table != nil && !slices.ContainsFunc(tables, func(p *tensor.Param) bool { return p.Name == table.Name }) {
			tables = append(tables, table)
		}
	}
	return tables
}

func (ids addedIDs) rowsOf(table *tensor.Param) *tensor.Param {
	return &tensor.Param{Name: table.Name + rowsSuffix, Shape: []int{len(ids), table.Shape[1]}}
}

// shift gives a graph in which the added tokens can move, and adds the weights that it needs.
func (ids addedIDs) shift(out *tensor.Tensor, weights tensor.Weights) *tensor.Tensor {
	return tensor.Rewrite(out, func(t *tensor.Tensor) *tensor.Tensor {
		table := tokenTable(t)
		if table == nil || len(ids) == 0 {
			return t
		}
		mark := &tensor.Param{Name: table.Name + markSuffix, Shape: []int{table.Shape[0], len(ids)}}
		shift := &tensor.Param{Name: table.Name + shiftSuffix, Shape: []int{t.Width, len(ids)}}
		weights[mark.Name], weights[shift.Name] = marks(ids), make(tensor.Floats, shift.Size())
		return t.Add(tensor.Lookup(mark, t.Op.(tensor.Embed).By).Linear(shift, nil))
	})
}

// rows gives the added tokens' rows of a table, with any shift that they have learnt.
func (ids addedIDs) rows(table *tensor.Param, weights tensor.Weights) tensor.Floats {
	width := table.Shape[1]
	rows, shifts := make(tensor.Floats, len(ids)*width), make([]float32, len(ids)*width)
	if shift := weights[table.Name+shiftSuffix]; shift != nil {
		shift.Read(shifts, 0)
	}
	for i, id := range ids {
		row := rows[i*width:][:width]
		weights[table.Name].Read(row, int(id)*width)
		for column := range row {
			row[column] += shifts[column*len(ids)+i]
		}
	}
	return rows
}

// marks is a table with a column for each added token, and a one where that meets the token's row.
type marks addedIDs

func (m marks) Read(dst []float32, from int) {
	clear(dst)
	for column, id := range m {
		if at := int(id)*len(m) + column - from; at >= 0 && at < len(dst) {
			dst[at] = 1
		}
	}
}

func (marks) Evict() {}

// patched is a table with other rows for the added tokens.
type patched struct {
	tensor.Values
	ids  addedIDs
	rows tensor.Floats
}

func (p patched) Read(dst []float32, from int) {
	p.Values.Read(dst, from)
	width := len(p.rows) / len(p.ids)
	for i, id := range p.ids {
		if start := int(id)*width - from; start < len(dst) && start+width > 0 {
			copy(dst[max(start, 0):], p.rows[i*width:][max(-start, 0):width])
		}
	}
}
