package linear

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
)

// Dense is vectors with their targets.
type Dense struct {
	X model.Vectors
	model.Examples
}

// ValidateDense is Validate for FitDense.
func (s Settings) ValidateDense() error {
	if err := s.Validate(); err != nil {
		return err
	}
	if s.Solver != ConjugateGradients || slices.Max(s.Emphasis) != 0 {
		return errors.New("on vectors, linear.solver must be cg and linear.emphasis must be 0")
	}
	return nil
}

// FitDense is Fit for vectors. The columns are standardised, so that c bears on all alike,
// but the prior and the result are weights for the columns as they are.
func FitDense(ctx context.Context, job model.Job, s Settings, prior Weights, fit, val Dense) (Weights, []model.Trial, error) {
	if err := s.ValidateDense(); err != nil {
		return Weights{}, nil, err
	}
	z, err := measure(fit.X, job.Threads)
	if err != nil {
		return Weights{}, nil, err
	}
	p := problem{Job: job, Settings: s, fit: fit.Examples, x: z.standardise(fit.X, job.Threads), valX: z.standardise(val.X, job.Threads)}
	candidates := p.start(prior)
	z.fromRaw(p.prior)
	best, trials, err := p.choose(val.Examples, func(judge func(candidate)) error { return p.solveTogether(ctx, candidates, judge) })
	z.toRaw(best)
	return best, trials, err
}

// standard holds each column's mean and standard deviation.
type standard struct{ mean, deviation []float64 }

// rowsPerTask is large enough to make the partial sums few.
const rowsPerTask = 16 * stripRows

func measure(x model.Vectors, threads int) (standard, error) {
	if x.Rows() == 0 {
		return standard{}, errors.New("there are no vectors to learn from")
	}
	// Sums are taken about the first row, so that a large mean does not swamp the spread.
	origin, rows := x.Row(0), float64(x.Rows())
	partial := make([][][2]float64, parallel.Ranges(x.Rows(), rowsPerTask))
	parallel.For(threads, x.Rows(), rowsPerTask, func(from, to int) {
		sums := make([][2]float64, x.Width)
		for r := from; r < to; r++ {
			for column, value := range x.Row(r) {
				d := float64(value) - float64(origin[column])
				sums[column][0] += d
				sums[column][1] += d * d
			}
		}
		partial[from/rowsPerTask] = sums
	})
	var z standard
	for column := range x.Width {
		var shift, square float64
		for _, sums := range partial {
			shift, square = shift+sums[column][0]/rows, square+sums[column][1]/rows
		}
		if !finite(square) {
			return z, fmt.Errorf("feature %d holds a value that is not a finite number", column+1)
		}
		mean, deviation := float64(origin[column])+shift, math.Sqrt(max(square-shift*shift, 0))
		if deviation <= 1e-6*math.Abs(mean)+tiny { // a column that varies only by rounding has nothing to magnify
			deviation = max(1, math.Abs(mean))
		}
		z.mean, z.deviation = append(z.mean, mean), append(z.deviation, deviation)
	}
	return z, nil
}

func (z standard) standardise(x model.Vectors, threads int) matrix {
	rows, columns := x.Rows(), len(z.mean)
	d := &denseProduct{x: kernel.NewMatrix(rows, padColumns(columns)), rows: rows, columns: columns, threads: threads}
	parallel.For(threads, rows, rowsPerTask, func(from, to int) {
		for r := from; r < to; r++ {
			row := d.x.Row(r)
			for column, value := range x.Row(r) {
				row[column] = float32((float64(value) - z.mean[column]) / z.deviation[column])
			}
		}
	})
	unscaled := slices.Repeat([]float32{1}, max(rows, columns))
	return matrix{product: d, RowScale: unscaled[:rows], ColumnScale: unscaled[:columns], interceptFreedom: 30 * float64(rows), standardised: true}
}

// fromRaw turns weights for the raw columns into those for the standardised ones, in place.
func (z standard) fromRaw(w Weights) {
	for output, intercept := range w.Intercepts {
		sum := float64(intercept)
		for column, mean := range z.mean {
			weight := &w.ByFeature[column*len(w.Intercepts)+output]
			sum += float64(*weight) * mean
			*weight = float32(float64(*weight) * z.deviation[column])
		}
		w.Intercepts[output] = float32(sum)
	}
}

// toRaw undoes fromRaw.
func (z standard) toRaw(w Weights) {
	for output, intercept := range w.Intercepts {
		sum := float64(intercept)
		for column, mean := range z.mean {
			weight := &w.ByFeature[column*len(w.Intercepts)+output]
			*weight = float32(float64(*weight) / z.deviation[column])
			sum -= float64(*weight) * mean
		}
		w.Intercepts[output] = float32(sum)
	}
}

// denseProduct is a product whose every entry is held. It is not safe for concurrent use.
type denseProduct struct {
	x                      kernel.Matrix
	rows, columns, threads int
	padded, partial        []float32
}

func (d *denseProduct) Rows() int    { return d.rows }
func (d *denseProduct) Columns() int { return d.columns }

func (d *denseProduct) Times(byRow, byColumn, scale []lanes) {
	padded := kernel.Matrix{Data: kernel.Grown(&d.padded, d.columns*kernel.Width+widestVector), Stride: kernel.Width}
	copy(padded.Data, flat(byColumn[:d.columns]))
	parallel.For(d.threads, d.rows, rowsPerTask, func(from, to int) {
		s := borrow()
		defer scratches.Put(s)
		for ; from < to; from += stripRows {
			rows := min(stripRows, to-from)
			sums := s.times(d.x.From(from, 0), padded, kernel.Shape{Rows: rows, Depth: d.columns, Columns: kernel.Width})
			for r := range rows {
				byRow[from+r] = lanes(sums.Row(r))
			}
		}
	})
	multiply(byRow, scale)
}

func (d *denseProduct) TransposeTimes(byColumn, byRow, scale []lanes) {
	// Each task sums its rows into a row for each lane, and the tasks are added in order.
	tasks := parallel.Ranges(d.rows, rowsPerTask)
	partial := kernel.Matrix{Data: kernel.Grown(&d.partial, tasks*kernel.Width*d.x.Stride), Stride: d.x.Stride}
	parallel.For(d.threads, d.rows, rowsPerTask, func(first, to int) {
		s := borrow()
		defer scratches.Put(s)
		const depth = 16 // few enough rows for the processor to fetch each of them ahead
		for from := first; from < to; from += depth {
			s.Product(partial.From(first/rowsPerTask*kernel.Width, 0), kernel.Matrix{Data: flat(byRow[from:to]), Stride: kernel.Width}, d.x.From(from, 0),
				kernel.Shape{Rows: kernel.Width, Depth: min(depth, to-from), Columns: d.columns, Transposed: true, Add: from > first})
		}
	})
	clear(byColumn[:d.columns])
	for i := range tasks * kernel.Width {
		for column, sum := range partial.Row(i)[:d.columns] {
			byColumn[column][i%kernel.Width] += sum
		}
	}
	multiply(byColumn, scale)
}

// multiply scales values, unless by is nil.
func multiply(values, by []lanes) {
	for i := range by {
		for l, factor := range &by[i] {
			values[i][l] *= factor
		}
	}
}
