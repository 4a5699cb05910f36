// Package window runs a network on comments that are cut into windows of tokens, and joins the
// outputs of a comment's windows into its logits or its vector.
package window

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// batchTokens is enough to keep the engine's threads evenly busy.
const batchTokens = 16 << 10

// Gather is given the outputs of each window in order, with the number of its comment's windows before it.
type Gather func(comment, before int, outputs []float32)

// Pack is windows that wait to be run. It keeps its memory.
type Pack struct {
	tensor.Batch
	places  []place
	outputs []float32
}

type place struct{ comment, before int }

// Note says whose the batch's last text is, and reports whether the batch is now large enough to run.
func (p *Pack) Note(comment, before int) (full bool) {
	p.places = append(p.places, place{comment, before})
	return len(p.IDs) >= batchTokens
}

// Clear empties the pack.
func (p *Pack) Clear() {
	p.Reset()
	p.places = p.places[:0]
}

// Runner is a compiled graph with one row for each text. It is safe for concurrent use.
type Runner struct {
	program *cpu.Program
	width   int
	// tracer is compiled at its first use, as it packs the weights again.
	tracer func() (*cpu.Tracer, error)
}

// Compile readies a graph for scoring.
func Compile(out *tensor.Tensor, weights tensor.Weights, o cpu.Options) (Runner, error) {
	program, err := cpu.Compile(out, weights, o)
	return Runner{program, out.Width, sync.OnceValues(func() (*cpu.Tracer, error) { return cpu.NewTracer(out, weights, o) })}, err
}

// Width is the number of outputs.
func (r Runner) Width() int { return r.width }

// notFinite is the engine's cpu.ErrNotFinite, in words for one who scores.
type notFinite struct{}

func (notFinite) Error() string {
	return "the model's output is not a number: its weights are damaged, so download or copy it again"
}
func (notFinite) Unwrap() error { return cpu.ErrNotFinite }

// Flush runs the windows of a pack, and clears it.
func (r Runner) Flush(ctx context.Context, p *Pack, threads int, g Gather) error {
	if err := ctx.Err(); err != nil || len(p.places) == 0 {
		return err
	}
	p.outputs = slices.Grow(p.outputs[:0], len(p.places)*r.width)[:len(p.places)*r.width]
	if err := r.program.Run(ctx, &p.Batch, p.outputs, threads); err != nil {
		return err
	}
	if slices.ContainsFunc(p.outputs, func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }) {
		return notFinite{}
	}
	for i, at := range p.places {
		g(at.comment, at.before, p.outputs[i*r.width:][:r.width])
	}
	p.Clear()
	return nil
}

// Average fills out with a vector for each comment. That of a long text has the direction of its
// windows' mean and their mean length, so vectors of length one stay so.
func Average(out []float32, width int) Gather {
	sum, lengths := make([]float64, width), 0.0
	return func(comment, before int, outputs []float32) {
		if before == 0 {
			clear(sum)
			lengths = 0
		}
		var own, joint float64
		for i, x := range outputs {
			sum[i] += float64(x)
			own, joint = own+float64(x)*float64(x), joint+sum[i]*sum[i]
		}
		lengths += math.Sqrt(own)
		scale, vector := 0.0, out[comment*width:][:width]
		if joint > 0 {
			scale = lengths / float64(before+1) / math.Sqrt(joint)
		}
		for i := range vector {
			vector[i] = float32(scale * sum[i])
		}
	}
}

// Covering is the fewest tokens that hold a share of some texts whole.
func Covering(texts *tensor.Batch, share float64) int {
	lengths := make([]int, len(texts.Ends))
	for i := range lengths {
		from, to := texts.Span(i)
		lengths[i] = to - from
	}
	slices.Sort(lengths)
	return lengths[int(math.Ceil(share*float64(len(lengths))))-1]
}
