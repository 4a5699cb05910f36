// Package atlas maps comments on a plane, so that those which a model sees as alike lie together.
package atlas

import (
	"context"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/lab/atlas/subspace"
	"github.com/tameez/tameez/internal/lab/atlas/tsne"
	"github.com/tameez/tameez/internal/model"
)

// Map gives each comment a point by t-SNE, and says in a few words what the distances rest on.
// The model may be nil. Comments that look the same to it share a point. It is meant for up to
// some 5,000 comments, as the search for neighbours grows with the square of their number.
func Map(ctx context.Context, m *catalog.Model, comments []model.Comment, threads int) (points [][2]float64, basis string, err error) {
	kernels, err := kernel.Default()
	if err != nil {
		return nil, "", err
	}
	r, err := catalog.Represent(ctx, m, comments, threads)
	if err != nil || len(comments) == 0 {
		return nil, r.Basis, err
	}
	if r.Sparse != nil {
		if r.Vectors, err = reduce(ctx, kernels, r.Sparse); err != nil {
			return nil, "", err
		}
	}
	vectors, rows := directions(kernels, r.Vectors)
	if points, err = tsne.Embed(ctx, vectors, threads); err != nil {
		return nil, "", err
	}
	return model.Pick(points, rows), r.Basis, nil
}

// directions gives each different vector once, at unit length, and which of them each row has.
// Copies would fill each other's lists of neighbours, and drift off as an island.
func directions(kernels *kernel.Set, all model.Vectors) (distinct model.Vectors, rows []int) {
	distinct, known := subspace.Zeros(all.Rows(), all.Width), map[string]int{}
	for i := range all.Rows() {
		key := string(kernel.Bytes(all.Row(i)))
		row, seen := known[key]
		if !seen {
			row = len(known)
			known[key] = row
			copy(distinct.Row(row), all.Row(i))
			subspace.Unit(kernels, distinct.Row(row))
		}
		rows = append(rows, row)
	}
	distinct.Data = distinct.Data[:len(known)*distinct.Width]
	return distinct, rows
}
