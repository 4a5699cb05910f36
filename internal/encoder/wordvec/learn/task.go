// Package learn trains word vectors on texts of numbered words. Its work is cut up in a way
// that the texts alone decide, so any number of threads gives the same bits.
package learn

import (
	"math/bits"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
)

const stage = "learning word vectors"

// Texts is texts one after another, as the numbers of their words.
type Texts struct {
	Words []int32
	Ends  []int
	// Counts says how often each word is used.
	Counts []int
}

// HasContexts reports whether any word has another beside it.
func (t Texts) HasContexts() bool {
	from := 0
	for _, to := range t.Ends {
		if to-from > 1 {
			return true
		}
		from = to
	}
	return false
}

// Task is what to learn from, and how. Each method gives a table of rows of Width values.
type Task struct {
	Job     model.Job
	Kernels *kernel.Set
	Texts
	Width, Window, Epochs, Negatives int
	Sample, Rate                     float64
}

// stride is the width in whole lines. The padding starts as zeros, and so stays.
func (t *Task) stride() int { return (t.Width + kernel.Line - 1) / kernel.Line * kernel.Line }

// newTable makes rows of zeros, but that the first ones are drawn evenly from -reach to reach.
func (t *Task) newTable(rows, drawn int, reach float32) kernel.Matrix {
	table := kernel.Matrix{Data: kernel.Aligned(rows * t.stride()), Stride: t.stride()}
	parallel.For(t.Job.Threads, drawn, 1024, func(from, to int) {
		random := newDice(t.Job.Seed, -1-from)
		for row := from; row < to; row++ {
			values := table.Row(row)[:t.Width]
			for i := range values {
				values[i] = float32(int32(random.next())) * (reach / (1 << 31))
			}
		}
	})
	return table
}

// unpadded copies a table's first rows.
func (t *Task) unpadded(table kernel.Matrix, rows int) []float32 {
	values := make([]float32, rows*t.Width)
	parallel.For(t.Job.Threads, rows, 4096, func(from, to int) {
		for row := from; row < to; row++ {
			copy(values[row*t.Width:][:t.Width], table.Row(row))
		}
	})
	return values
}

// dice is the generator wyrand, which unlike those of math/rand is inlined in the inner loops.
type dice uint64

// newDice starts one of a seed's streams.
func newDice(seed uint64, stream int) dice {
	d := dice(seed)
	d = dice(d.next() + uint64(stream))
	return dice(d.next())
}

func (d *dice) next() uint64 {
	*d += 0xa0761d6478bd642f
	high, low := bits.Mul64(uint64(*d), uint64(*d)^0xe7037ed1a0b428db)
	return high ^ low
}

func (d *dice) below(n int) int {
	high, _ := bits.Mul64(d.next(), uint64(n))
	return int(high)
}

func shuffle[T span | pair](items []T, random dice) {
	for i := len(items) - 1; i > 0; i-- {
		j := random.below(i + 1)
		items[i], items[j] = items[j], items[i]
	}
}
