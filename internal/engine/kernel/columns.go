package kernel

// Gradients multiply down the columns of a matrix, where a layer multiplies along its rows.
// These functions lay columns out for Linear. They do not take Int8.

// groupAt gives the group of rows that begins at a row of src, filled up with zeros past its last.
func (w *Worker) groupAt(src Matrix, row, rows, columns int) Matrix {
	if row+group <= rows {
		return src.From(row, 0)
	}
	last := Matrix{Grown(&w.lastRows, group*columns), columns}
	for i := range rows - row {
		copy(last.Row(i), src.From(row+i, 0).Data)
	}
	clear(last.Data[(rows-row)*columns:])
	return last
}

// encodeDown writes a group of rows as words, one after another, each for so many columns.
func (w *Worker) encodeDown(f Format, dst []float32, src Matrix, columns int) {
	if f == BFloat16 {
		w.toBFloat16(&dst[:group/2*columns][0], src.start(group, columns), &src.Data[group/2*src.Stride], columns, group/2, 4*src.Stride)
		return
	}
	for row := range group {
		copy(dst[row*columns:][:columns], src.Data[row*src.Stride:])
	}
}

// PackDown fills in weights from a matrix with a row for each input. src holds the given number of
// rows, from an input that begins a block. It packs a range of outputs, in whole blocks.
func (w *Worker) PackDown(m *Weights, src Matrix, input, rows, from, to int) {
	for row := 0; row < rows; row += group {
		word, rest := m.Format.words(input+row), w.groupAt(src.From(0, from), row, rows, to-from)
		for column := from; column < to; column += w.panel {
			panel, _ := m.panel(word-word%sliceWords, column)
			w.encodeDown(m.Format, panel[word%sliceWords*w.panel:], rest.From(0, column-from), w.panel)
		}
	}
}

// EncodeDown is Encode for the first block of src's columns, which become the rows of dst.
func (w *Worker) EncodeDown(f Format, dst, src Matrix, rows int) {
	words := Matrix{Grown(&w.unpacked, group*Block), Block}
	for row := 0; row < rows; row += group {
		w.encodeDown(f, words.Data, w.groupAt(src, row, rows, Block), Block)
		w.Transpose(dst.From(0, f.words(row)), words, f.words(group), Block)
	}
}
