package window

import (
	"context"
	"math"
	"slices"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/model"
)

// Integral asks for the integrated gradients of one comment's score.
type Integral struct {
	// From and To bound the stretch of the path, which is from 0 to 1 in all.
	From, To float64
	// Points and Weights are a rule for an integral from 0 to 1.
	Points, Weights []float64
	// Score reads a row of so many Logits, which it may overwrite. It is called from several goroutines.
	Score  func(logits []float64) float64
	Logits int
	// Visit is given what some bytes of the text add to the score.
	Visit   func(start, end int, weight float64)
	Threads int
}

// Reading is the windows of one comment.
type Reading struct {
	tensor.Batch
	// Spans gives each token's bytes in the text. A token that is not of the text has the zero Span, and keeps its vector.
	Spans []Span
	// Start lists the rows of the table whose mean the other tokens start from.
	Start []int32
}

// Span is a range of bytes.
type Span struct{ Start, End int }

// SpreadRows lists rows from all over a table, whose mean is a token of no meaning.
func SpreadRows(tableRows int) []int32 {
	rows := make([]int32, min(tableRows, 256))
	for i := range rows {
		rows[i] = int32(int64(i) * int64(tableRows) / int64(len(rows)))
	}
	return rows
}

// Integrate moves all of a comment's windows along the path together. It gives the score at From and at To.
func (r Runner) Integrate(ctx context.Context, head Head, reading *Reading, in Integral) (ends [2]float64, err error) {
	tracer, err := r.tracer()
	if err != nil {
		return ends, err
	}
	var batch tensor.Batch
	path, windows := cpu.Path{Start: reading.Start}, len(reading.Ends)
	for _, point := range append([]float64{0, 1}, in.Points...) {
		batch.AppendTexts(&reading.Batch, 0, windows)
		path.Along = append(path.Along, slices.Repeat([]float32{float32(in.From + point*(in.To-in.From))}, windows)...)
		for _, span := range reading.Spans {
			path.Moves = append(path.Moves, span != Span{})
		}
	}
	outputs := model.NewVectors(len(ends)+len(in.Points), windows*r.width)
	keep := func(text int, own, _ []float32) { copy(outputs.Data[text*r.width:], own) }
	if path.Slopes = keep; windows > 1 { // a window's slopes depend on the others' outputs, so those come first
		if _, err := tracer.Run(ctx, &batch, &path, in.Threads); err != nil {
			return ends, err
		}
	}
	path.Slopes = func(text int, own, slopes []float32) {
		if windows == 1 {
			keep(text, own, nil)
		}
		head.slopes(slopes, slices.Clone(outputs.Row(text/windows)), text%windows, in)
	}
	pulls, err := tracer.Run(ctx, &batch, &path, in.Threads)
	if err != nil {
		return ends, err
	}
	for token, span := range reading.Spans {
		sum := 0.0
		for point, weight := range in.Weights {
			sum += weight * (in.To - in.From) * pulls[(len(ends)+point)*len(reading.Spans)+token]
		}
		if math.IsNaN(sum) || math.IsInf(sum, 0) {
			return ends, notFinite{}
		} else if span != (Span{}) {
			in.Visit(span.Start, span.End, sum)
		}
	}
	score := head.scorer(r.width, in)
	return [2]float64{score(outputs.Row(0)), score(outputs.Row(1))}, nil
}

// scorer gives a function from the outputs of all a comment's windows to its score.
func (h Head) scorer(width int, in Integral) func(outputs []float32) float64 {
	logits := model.NewMatrix(1, in.Logits)
	gather := h.Into(logits)
	return func(outputs []float32) float64 {
		for window := range len(outputs) / width {
			gather(0, window, outputs[window*width:][:width])
		}
		return in.Score(logits.Data)
	}
}

// slopes finds the score's gradient by one window's outputs. Central differences serve any way
// of joining windows and any calibration, and are good to about six digits.
func (h Head) slopes(dst, outputs []float32, window int, in Integral) {
	const nudge = 1.0 / 1024
	score, own := h.scorer(len(dst), in), outputs[window*len(dst):]
	for i := range dst {
		middle := own[i]
		low, high := middle-nudge, middle+nudge
		own[i] = high
		above := score(outputs)
		own[i] = low
		dst[i], own[i] = float32((above-score(outputs))/max(float64(high)-float64(low), nudge)), middle
	}
}
