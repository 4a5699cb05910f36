package cpu

import (
	"context"
	"fmt"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/memory"
	"github.com/tameez/tameez/internal/parallel"
)

// Tracer takes gradients back to the vectors of a batch's tokens. It is safe for concurrent use.
type Tracer struct{ program *Program }

// Path puts the vectors of some tokens part of the way from a common start to their own.
type Path struct {
	// Start lists the rows of the tokens' table whose mean is the start.
	Start []int32
	// Moves says which of the batch's tokens are on the path. The others have their own vectors.
	Moves []bool
	// Along says how far each text has come, from 0 to 1.
	Along []float32
	// Slopes is given a text's outputs, and sets the gradient to take back. Calls for different texts may overlap.
	Slopes func(text int, outputs, slopes []float32)
}

// tracing is a job's share of a Path.
type tracing struct {
	*Path
	firstText, firstToken int
	pulls                 []float64
}

// NewTracer plans a graph that has a row for each text, and packs its weights. It takes the precisions of training.
func NewTracer(out *tensor.Tensor, weights tensor.Weights, o Options) (*Tracer, error) {
	o, err := o.forGradients()
	if err != nil {
		return nil, err
	}
	out, c := tensor.ForScoring(out), newCompiler(weights, o)
	c.trains, c.traces = func(string) bool { return false }, true
	outputs := c.forward(out)
	seed := newStep(outputs, outputs)
	seed.eachRow(func(w *worker, dst []float32, row int) {
		clear(dst)
		w.tracing.Slopes(w.tracing.firstText+row, w.matrix(outputs).Row(row)[:outputs.width], dst[:outputs.width])
	})
	c.backward(out, c.add(seed))
	p := c.program(outputs)
	if err := memory.Check(fmt.Sprintf("the model's gradients in %s", o.Precision), 4*c.weightWords()); err != nil {
		return nil, err
	}
	c.loadWeights()
	return &Tracer{p}, nil
}

// Run gives each token's pull: its gradient times the whole way from the start to its own vector.
// That is zero for a token that does not move.
func (t *Tracer) Run(ctx context.Context, batch *tensor.Batch, path *Path, threads int) ([]float64, error) {
	if err := t.program.limits.check(batch); err != nil {
		return nil, err
	}
	j, ok := t.program.runs.Get().(*job)
	if !ok {
		j = newJob(t.program)
	}
	defer t.program.runs.Put(j)
	pulls, cuts := make([]float64, len(batch.IDs)), cut(nil, batch, 1, recurrentJobTokens)
	for i := 1; i < len(cuts) && ctx.Err() == nil; i++ {
		first, _ := batch.Span(cuts[i-1])
		j.tracing = tracing{path, cuts[i-1], first, pulls}
		j.load(batch, cuts[i-1], cuts[i])
		j.run(parallel.Threads(threads))
	}
	return pulls, ctx.Err()
}

// traced reports whether an operation looks up the vectors that a Path moves.
func (c *compiler) traced(op tensor.Op) bool {
	embed, ok := op.(tensor.Embed)
	return ok && c.traces && (embed.By.Kind == tensor.ID || embed.By.Kind == tensor.PreviousID || embed.By.Kind == tensor.WrappedID)
}

// mover gives the token, in the whole batch, whose vector a row gets, and whether that moves.
func (w *worker) mover(by tensor.Index, row int) (token int, moves bool) {
	switch start, end := w.texts.Span(w.textOf[row]); {
	case by.Kind == tensor.ID:
	case row > start:
		row--
	case by.Kind == tensor.WrappedID:
		row = end - 1
	default:
		return 0, false
	}
	return w.tracing.firstToken + row, w.tracing.Moves[w.tracing.firstToken+row]
}

// eachMover makes a step that visits each moving row, with its own vector and the way there from the start.
func (s *step) eachMover(table *parameter, by tensor.Index, visit func(w *worker, row, token int, own, way []float32, moves bool)) {
	s.split = byTexts
	s.run = func(w *worker, from, to int) {
		room := scratch(&w.tracingRows, 3, table.stride())
		start, own, way := room.Row(0), room.Row(1), room.Row(2)
		w.meanOfRows(start, table, w.tracing.Start, table.width)
		row, _ := w.texts.Span(from)
		for ; row < w.texts.Ends[to-1]; row++ {
			w.lookUp(own, table, w.index(by, row), table.width)
			w.AddScaled(way, own, start, -1)
			token, moves := w.mover(by, row)
			visit(w, row, token, own, way, moves)
		}
	}
}

func (s *step) embedAlong(table *parameter, by tensor.Index) {
	s.eachMover(table, by, func(w *worker, row, _ int, own, way []float32, moves bool) {
		var back float32
		if moves {
			back = w.tracing.Along[w.tracing.firstText+w.textOf[row]] - 1
		}
		w.AddScaled(w.matrix(s.out).Row(row), own, way, back)
	})
}

func pullStep(table *parameter, by tensor.Index, dy *value) *step {
	s := &step{in: []*value{dy}}
	s.eachMover(table, by, func(w *worker, row, token int, _, way []float32, moves bool) {
		if moves {
			product := kernel.Grown(&w.spare, len(way))
			w.Multiply(product, way, w.matrix(dy).Row(row))
			w.tracing.pulls[token] += float64(w.Sum(product))
		}
	})
	return s
}
