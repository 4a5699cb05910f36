package cpu

import (
	"context"
	"errors"
	"maps"
	"math"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/optim"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/parallel"
)

// Training says how to train a graph. The default precision is bfloat16 where the processor
// multiplies in it, and float32 elsewhere. The weights themselves are kept in float32.
type Training struct {
	Options
	Optimiser optim.Optimiser
	// Trains reports whether a weight is to change.
	Trains func(name string) bool
	// Seed decides what dropout drops.
	Seed uint64
}

// Trainer lowers a loss. Its results depend on the precision and the kernels, but not on threads.
type Trainer struct {
	Training
	compiler *compiler
	job      *job
	// jobTokens is how many tokens go forward and back at a time. A larger batch is accumulated.
	jobTokens int
	trained   []*parameter
	steps     int
	cuts      []int
	used      []*piece
}

// NewTrainer plans the training of a graph that ends in a Loss. It takes no memory to speak of
// until Start.
func NewTrainer(loss *tensor.Tensor, weights tensor.Weights, settings Training) (*Trainer, error) {
	if settings.Precision == Int8 {
		return nil, errors.New("training multiplies in bfloat16 or float32, not in int8")
	}
	options, err := settings.forGradients()
	if err != nil {
		return nil, err
	}
	settings.Options, loss = options, tensor.Narrow(loss)
	c := newCompiler(weights, options)
	c.trains = settings.Trains
	out := c.forward(loss)
	c.backward(loss, nil)
	t := &Trainer{Training: settings, compiler: c, job: newJob(c.program(out))}
	for _, p := range c.parameters {
		if p.trained {
			t.trained = append(t.trained, p)
		}
	}
	if t.trained == nil {
		return nil, errors.New("every weight is frozen, so there is nothing to train")
	}
	const mostWords = 3 << 27
	mostTokens := int64(4096)
	if c.attends {
		mostTokens = 640
	}
	t.jobTokens = int(max(min(mostWords/(t.valueWords(1)-t.valueWords(0)), mostTokens), 1))
	return t, nil
}

// forGradients is withDefaults, with the precision of training in place of int8.
func (o Options) forGradients() (_ Options, err error) {
	if o, err = o.withDefaults(); err == nil && o.Precision == Int8 {
		if o.Precision = Float32; o.Kernels.HasBFloat16 {
			o.Precision = BFloat16
		}
	}
	return o, err
}

// valueWords is the most room that the values of so many tokens take.
func (t *Trainer) valueWords(tokens int) (words int64) {
	for _, s := range t.job.Program.slots {
		rows := tokens
		if s.rows.Kind == tensor.Fixed {
			rows = s.rows.Count
		} else if s.rows.Kind != tensor.Tokens && s.rows.Kind != tensor.Part {
			rows = (tokens + 2) / 3 // texts are seldom shorter
		}
		words += int64(rows+kernel.SpareRows) * int64(s.stride)
	}
	return words
}

// Memory is about how many bytes training will take beside the weights that it was given, if no
// text is longer than longest and the texts use so many rows of each embedding table at most.
func (t *Trainer) Memory(longest, tableRows int) int64 {
	words := t.compiler.weightWords() + t.valueWords(t.jobTokens+longest)
	for _, p := range t.trained {
		rows := p.rows
		if p.lazy() && !t.Optimiser.EveryRow {
			rows = min(rows, tableRows)
		}
		words += pieceArrays * int64(rows) * int64(p.stride())
	}
	return 4 * words
}

// Start loads the weights, and makes room for texts of up to longest tokens.
func (t *Trainer) Start(longest int) {
	t.job.memory = kernel.Aligned(int(t.valueWords(t.jobTokens + longest)))
	t.eachWith(len(t.trained), func(_ *worker, i int) {
		p := t.trained[i]
		if p.pieces = make([]*piece, p.pieceCount()); p.lazy() && !t.Optimiser.EveryRow {
			return
		}
		memory := kernel.Aligned(pieceArrays * p.rows * p.stride())
		for j := range p.pieces {
			p.newPiece(j, memory[pieceArrays*j*p.pieceRows*p.stride():])
		}
	})
	t.compiler.loadWeights()
}

// Outcome is what a step found before it changed the weights.
type Outcome struct{ Loss, GradientLength float64 }

// ErrNotFinite says that a step's loss or gradient was infinite or no number.
var ErrNotFinite = errors.New("the loss or its gradient is not a finite number")

// Step learns from one batch at a rate. If it fails, the weights are as they were.
func (t *Trainer) Step(ctx context.Context, batch *tensor.Batch, rate float64) (Outcome, error) {
	var o Outcome
	if err := t.job.limits.check(batch); err != nil {
		return o, err
	}
	t.beginStep()
	t.cuts = cut(t.cuts[:0], batch, 1, t.jobTokens)
	for i, j := 1, t.job; i < len(t.cuts); i++ {
		if ctx.Err() != nil {
			return o, ctx.Err()
		}
		j.seed = mix(t.Seed, t.steps, i)
		j.load(batch, t.cuts[i-1], t.cuts[i])
		j.run(parallel.Threads(t.Threads))
		for row := range j.count(j.out.rows) {
			o.Loss += float64(j.matrix(j.out).Row(row)[0])
		}
	}
	o.GradientLength = t.gradientLength()
	if sum := o.Loss + o.GradientLength; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return o, ErrNotFinite
	}
	scale := 1.0
	if t.Optimiser.Clip > 0 {
		scale = min(1, t.Optimiser.Clip/(o.GradientLength+1e-6))
	}
	t.steps++
	c := newChange(t.Optimiser, t.steps, rate, scale)
	t.job.each(len(t.used), func(w *worker, i int) { t.used[i].update(w, &c) })
	return o, nil
}

// beginStep forgets the last step's gradients. A layer's are overwritten, so they need no clearing.
func (t *Trainer) beginStep() {
	for _, p := range t.trained {
		for _, piece := range p.inUse() {
			piece.used = false
		}
		for shelf := range p.touched {
			p.touched[shelf] = p.touched[shelf][:0]
		}
		if p.isVector || p.lazy() && t.Optimiser.EveryRow {
			for _, piece := range p.pieces {
				piece.use()
			}
		}
	}
}

// gradientLength also lists the pieces that have a gradient.
func (t *Trainer) gradientLength() float64 {
	var sum float64
	t.used = t.used[:0]
	for _, p := range t.trained {
		for _, piece := range p.inUse() {
			if piece.used {
				if !piece.measured {
					piece.measure(t.job.workers[0])
				}
				t.used, sum = append(t.used, piece), sum+float64(piece.length)
			}
		}
	}
	return math.Sqrt(sum)
}

// Weights is a view of all the weights as they stand. It must not be read during a step.
func (t *Trainer) Weights() tensor.Weights {
	weights := maps.Clone(t.compiler.weights)
	for _, p := range t.trained {
		weights[p.name] = p
	}
	return weights
}

// Gradient gives the last step's gradient of a trained weight, before clipping.
func (t *Trainer) Gradient(name string) []float32 {
	p := t.compiler.byName[name]
	gradient := make([]float32, p.rows*p.width)
	for _, piece := range p.pieces {
		for row := 0; piece != nil && piece.used && row < piece.rows(); row++ {
			copy(gradient[(piece.top+row)*p.width:][:p.width], piece.gradients[row*p.stride():])
		}
	}
	return gradient
}
