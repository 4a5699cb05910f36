package cpu

import (
	"math"
	"slices"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/optim"
)

// piece is some rows of a trained weight, with all that the optimiser keeps for them. It is small
// enough to be updated and packed again while in cache.
type piece struct {
	of  *parameter
	top int
	// The four have the same padded rows. SGD keeps its momentum in means.
	values, gradients, means, squares []float32
	// used says that gradients holds this step's. If measured, length is the sum of their squares.
	used, measured bool
	length         float32
}

// pieceArrays is the number of arrays in a piece.
const pieceArrays = 4

func (p *parameter) pieceCount() int { return (p.rows + p.pieceRows - 1) / p.pieceRows }

// lazy reports whether a weight is a table whose rows get pieces only as they are used.
func (p *parameter) lazy() bool { return p.forward == nil && !p.isVector }

// inUse gives the pieces that may have a gradient, without a search through a large table.
func (p *parameter) inUse() []*piece {
	if p.lazy() {
		return slices.Concat(p.touched[:]...)
	}
	return p.pieces
}

// piece finds a piece, which is made from the source if it is new.
func (p *parameter) piece(i int) *piece {
	if p.pieces[i] == nil {
		p.newPiece(i, make([]float32, pieceArrays*p.pieceRows*p.stride()))
	}
	return p.pieces[i]
}

// newPiece takes its room from the start of memory.
func (p *parameter) newPiece(i int, memory []float32) {
	made := &piece{of: p, top: i * p.pieceRows}
	size := made.rows() * p.stride()
	for j, array := range [pieceArrays]*[]float32{&made.values, &made.gradients, &made.means, &made.squares} {
		*array = memory[j*size:][:size]
	}
	for row := range made.rows() {
		p.source.Read(made.values[row*p.stride():][:p.width], (made.top+row)*p.width)
	}
	p.pieces[i] = made
}

func (p *piece) rows() int { return min(p.of.rows-p.top, p.of.pieceRows) }

// use readies the gradients for adding to.
func (p *piece) use() {
	if !p.used {
		if clear(p.gradients); p.of.lazy() {
			p.of.touched[p.top%shelves] = append(p.of.touched[p.top%shelves], p)
		}
	}
	p.used, p.measured = true, false
}

func (p *piece) measure(w *worker) {
	_, p.length = w.Moments(p.gradients, 1, false)
	p.measured = true
}

// change is what one step does to every weight.
type change struct {
	optim.Optimiser
	// scale multiplies the gradients. Adam's running means start at zero, which the biases make up for.
	rate, scale, meanBias, rootBias float64
}

// newChange is for the given step, counted from 1.
func newChange(o optim.Optimiser, step int, rate, scale float64) change {
	return change{o, rate, scale, 1 - math.Pow(o.Beta1, float64(step)), math.Sqrt(1 - math.Pow(o.Beta2, float64(step)))}
}

func (p *piece) update(w *worker, c *change) {
	decay := c.Decay
	if p.of.isVector {
		decay = 0
	}
	if c.Kind == optim.SGD {
		w.AddScaled(p.means, p.means, p.means, float32(c.Beta1-1))
		w.AddScaled(p.means, p.means, p.gradients, float32(c.scale))
		w.AddScaled(p.means, p.means, p.values, float32(decay))
		w.AddScaled(p.values, p.values, p.means, float32(-c.rate))
	} else {
		w.adam = kernel.Adam{Scale: float32(c.scale), Penalty: float32(decay), MeanShare: float32(1 - c.Beta1), SquareShare: float32(1 - c.Beta2),
			Rate: float32(c.rate * c.rootBias / c.meanBias), Epsilon: float32(c.Epsilon * c.rootBias)}
		if c.Kind == optim.AdamW {
			w.adam.Penalty, w.adam.Shrink = 0, float32(c.rate*decay)
		}
		w.Adam(p.values, p.gradients, p.means, p.squares, &w.adam)
	}
	p.repack(w)
}

func (p *piece) repack(w *worker) {
	if p.of.forward != nil {
		p.of.pack(w, p.of.forward, p.of.backward, p.top/kernel.Block, p.top/kernel.Block+1)
	}
}
