package kernel

import "unsafe"

// sliceWords is the most of a row that one sweep takes, so that its rows and panel stay in cache.
const sliceWords = 768

// Weights is the right side of a linear layer, in the order in which the tile kernels read it:
// by slice of the inputs, then by panel of outputs, then word by word across the panel.
type Weights struct {
	Format          Format
	Inputs, Outputs int
	words           []float32
	scales          []float32
	// starts has a row for each slice, which undoes the 128 of unsigned bytes.
	starts []int32
}

// Size is the number of words that Weights of a given shape take.
func (f Format) Size(inputs, outputs int) int { return f.words(inputs) * Pad(outputs) }

// NewWeights makes room in the Size words of memory. Pack then fills it.
func NewWeights(f Format, inputs, outputs int, memory []float32) Weights {
	m := Weights{Format: f, Inputs: inputs, Outputs: outputs, words: memory[:f.Size(inputs, outputs)]}
	if f == Int8 {
		m.scales, m.starts = Aligned(Pad(outputs)), view[int32](Aligned((f.words(inputs)/sliceWords+1)*Pad(outputs)))
	}
	return m
}

// panel finds the words for a panel of outputs and the slice of inputs that begins at a word.
func (m *Weights) panel(word, output int) (words []float32, steps int) {
	steps = min(m.Format.words(m.Inputs)-word, sliceWords)
	return m.words[word*Pad(m.Outputs)+output*steps:], steps
}

func (m *Weights) startsAt(word int) []int32 { return m.starts[word/sliceWords*Pad(m.Outputs):] }

// Pack fills in the block of outputs that begins at first, from a matrix with a row for each.
// Past the given number of rows there are zeros.
func (w *Worker) Pack(m *Weights, src Matrix, first, rows int) {
	words, stride := m.Format.words(m.Inputs), m.Format.Stride(m.Inputs)
	encoded := Matrix{Grown(&w.unpacked, w.lanes*stride), stride}
	for top := first; top < first+Block; top += w.lanes {
		for i := range w.lanes {
			if row := top + i - first; row < rows {
				w.encode(m.Format, encoded.Row(i), src.Row(row), signs)
			} else {
				clear(encoded.Row(i))
			}
			if m.Format == Int8 {
				w.noteScale(m, top+i, encoded.Row(i)[:words+1])
			}
		}
		for word := 0; word < words; word += sliceWords {
			panel, steps := m.panel(word, top/w.panel*w.panel)
			w.Transpose(Matrix{panel[top%w.panel:], w.panel}, encoded.From(0, word), w.lanes, steps)
		}
	}
}

func (w *Worker) noteScale(m *Weights, output int, encoded []float32) {
	words := len(encoded) - 1
	m.scales[output] = encoded[words]
	for word := 0; word < words && w.tiles[Int8].unsigned; word += sliceWords {
		m.startsAt(word)[output] = -128 * sumOfBytes(encoded[word:min(word+sliceWords, words)])
	}
}

// sumOfBytes adds signed bytes, eight at a time.
func sumOfBytes(words []float32) int32 {
	const bytes, shorts = 0x00ff_00ff_00ff_00ff, 0x0000_ffff_0000_ffff
	var halves uint64
	for eights := view[uint64](words); len(eights) > 0; eights = eights[4:] {
		var quarters uint64
		for _, eight := range [4]uint64(eights) {
			eight ^= signs<<32 | signs
			quarters += eight&bytes + eight>>8&bytes
		}
		halves += quarters&shorts + quarters>>16&shorts
	}
	return int32(halves+halves>>32) - int32(128*4*len(words))
}

// Linear sets a range of dst's columns, in whole blocks, to bias plus the product of a's
// encoded rows and m. A nil bias adds to what dst holds.
func (w *Worker) Linear(dst, a Matrix, rows int, m *Weights, bias []float32, from, to int) {
	t, k, words := &w.tile, &w.tiles[m.Format], m.Format.words(m.Inputs)
	a.start(rows+k.rows-1, m.Format.Stride(m.Inputs))
	t.aRow, t.aStep, t.bStep, t.dstRow = 4*a.Stride, 4, 4*w.panel, 4*dst.Stride
	// The tiles of one panel share the fetching of the next.
	t.aheadStep = t.bStep/max((rows+k.rows-1)/k.rows, 2) + 1
	for word := 0; word < words; word += sliceWords {
		for column := from; column < to; column += w.panel {
			panel, steps := m.panel(word, column)
			t.a, t.rowScales, t.b, t.steps = &a.Data[word], &a.Data[0], &panel[:steps*w.panel][0], steps
			t.ahead = uintptr(unsafe.Pointer(t.b)) + uintptr(steps*t.bStep)
			t.dst = dst.From(0, column).start(rows, w.panel)
			if t.addend, t.addendRow = t.dst, t.dstRow; word == 0 && bias != nil {
				t.addBias(&bias[column:][:w.panel][0])
			}
			if m.Format == Int8 {
				t.rowScales, t.columnScales, t.starts = &a.Data[words], &m.scales[column], &m.startsAt(word)[column]
			}
			t.sweep(k, rows, w.panel/w.lanes)
		}
	}
}
