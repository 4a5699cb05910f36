package linear

import (
	"fmt"
	"math"
	"slices"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
)

const weightsTensor, interceptsTensor = "linear.weights", "linear.intercepts"

// Weights is a fitted classifier.
type Weights struct {
	// ByFeature holds each feature's weights for all outputs in turn.
	ByFeature  []float32
	Intercepts []float32
}

// Mix makes a classifier whose outputs are the given blends of w's outputs.
func (w Weights) Mix(shares [][]float32) Weights {
	blend := func(all []float32) (mixed []float32) {
		for old := range slices.Chunk(all, len(w.Intercepts)) {
			for _, share := range shares {
				var sum float32
				for i, weight := range old {
					sum += share[i] * weight
				}
				mixed = append(mixed, sum)
			}
		}
		return mixed
	}
	return Weights{blend(w.ByFeature), blend(w.Intercepts)}
}

// Logits sets each row of out to the logits of that row of x, which has a column for each
// feature. It works on one thread and is safe for concurrent use. A row never depends on its neighbours.
func (w Weights) Logits(x model.Vectors, out model.Matrix) {
	s, outputs := borrow(), len(w.Intercepts)
	defer scratches.Put(s)
	// The kernels read whole vectors, and so pass the last weight.
	padded := kernel.Grown(&s.right, len(w.ByFeature)+widestVector)
	clear(padded[copy(padded, w.ByFeature):])
	for from := 0; from < x.Rows(); from += stripRows {
		rows := min(stripRows, x.Rows()-from)
		sums := s.times(kernel.Matrix{Data: x.Data[from*x.Width:], Stride: x.Width}, kernel.Matrix{Data: padded, Stride: outputs},
			kernel.Shape{Rows: rows, Depth: x.Width, Columns: outputs})
		for r := range rows {
			logits, sum := out.Row(from+r), sums.Row(r)
			for output, intercept := range w.Intercepts {
				logits[output] = float64(sum[output]) + float64(intercept)
			}
		}
	}
}

// Save puts the weights' tensors in f. Without features, there are only the intercepts.
func (w Weights) Save(f *safetensors.File) {
	outputs := len(w.Intercepts)
	if len(w.ByFeature) > 0 {
		safetensors.Put(f, weightsTensor, w.ByFeature, len(w.ByFeature)/outputs, outputs)
	}
	safetensors.Put(f, interceptsTensor, w.Intercepts, outputs)
}

// Load takes from f the weights for so many features and outputs.
func Load(f *safetensors.File, features, outputs int) (w Weights, err error) {
	if features > 0 {
		if w.ByFeature, err = takeFinite(f, weightsTensor, features, outputs); err != nil {
			return Weights{}, err
		}
	}
	if w.Intercepts, err = takeFinite(f, interceptsTensor, outputs); err != nil {
		return Weights{}, err
	}
	return w, nil
}

func takeFinite(f *safetensors.File, name string, shape ...int) ([]float32, error) {
	values, err := safetensors.Take[float32](f, name, shape...)
	if err == nil && slices.ContainsFunc(values, func(v float32) bool { return !finite(float64(v)) }) {
		err = fmt.Errorf("tensor %q holds a value that is not a finite number", name)
	}
	return values, err
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
