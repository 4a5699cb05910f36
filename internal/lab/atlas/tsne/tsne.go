// Package tsne lays vectors out on a plane by t-SNE, with the defaults of scikit-learn.
package tsne

import (
	"context"
	"errors"
	"math"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/lab/atlas/subspace"
	"github.com/tameez/tameez/internal/model"
)

// Embed gives each vector a place near those that are nearest to it by Euclidean distance.
func Embed(ctx context.Context, vectors model.Vectors, threads int) ([][2]float64, error) {
	places := make([][2]float64, vectors.Rows())
	if len(places) < 2 {
		return places, ctx.Err()
	}
	kernels, err := kernel.Default()
	if err != nil {
		return nil, err
	}
	x, err := standardised(vectors)
	if err != nil {
		return nil, err
	}
	near, err := nearest(ctx, kernels, x, min(len(places)-1, 3*perplexity+1), threads)
	if err != nil {
		return nil, err
	}
	l := newLayout(principal(kernels, x), affinities(near, threads), threads)
	if err := l.settle(ctx); err != nil {
		return nil, err
	}
	for i, p := range l.points {
		places[i] = [2]float64{float64(p[0]), float64(p[1])}
	}
	return places, nil
}

// standardised centres the vectors, pads them, and scales them to a largest value of one, which keeps squares within float32.
func standardised(vectors model.Vectors) (model.Vectors, error) {
	n, sums, largest := vectors.Rows(), make([]float64, vectors.Width), math.SmallestNonzeroFloat32
	for i := range n {
		for j, value := range vectors.Row(i) {
			sums[j] += float64(value)
		}
	}
	centred := func(i, j int) float64 { return float64(vectors.Row(i)[j]) - sums[j]/float64(n) }
	for i := range n {
		for j := range sums {
			largest = max(largest, math.Abs(centred(i, j)))
		}
	}
	if !(largest <= math.MaxFloat64) {
		return model.Vectors{}, errors.New("a vector to map holds a value that is not a finite number")
	}
	x := subspace.Zeros(n, vectors.Width)
	for i := range n {
		for j := range sums {
			x.Row(i)[j] = float32(centred(i, j) / largest)
		}
	}
	return x, nil
}

// principal starts a map from the first two principal components, drawn very close together.
func principal(kernels *kernel.Set, x model.Vectors) []point {
	const rounds, spread = 20, 1e-4
	points, axes := make([]point, x.Rows()), subspace.Start(2, x.Width)
	for range rounds {
		subspace.Orthonormalise(kernels, axes)
		next := subspace.Zeros(2, x.Width)
		for i := range points {
			for axis := range 2 {
				points[i][axis], _, _ = kernels.Products(x.Row(i), axes.Row(axis))
				kernels.AddScaled(next.Row(axis), next.Row(axis), x.Row(i), points[i][axis])
			}
		}
		axes = next
	}
	var variance float64
	for _, p := range points {
		variance += float64(p[0]*p[0]) / float64(len(points))
	}
	for i := 0; variance > 0 && i < len(points); i++ {
		scale := float32(spread / math.Sqrt(variance))
		points[i] = point{points[i][0] * scale, points[i][1] * scale}
	}
	return points
}
