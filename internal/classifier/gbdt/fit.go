package gbdt

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
)

// Data is rows of features with their targets. A feature that is NaN is missing.
type Data struct {
	X model.Vectors
	model.Examples
}

// booster is the state of a run.
type booster struct {
	grower
	job     model.Job
	random  *rand.Rand
	columns []*column
	// logits holds those of fit and then those of val.
	logits   model.Matrix
	fit, val side
	slopes   []slope
	// counts is what each training row counts for in this round, and sizes is for GOSS.
	counts  []float32
	sizes   []uint32
	entries [2][]kernel.Entry
}

// Fit boosts trees on fit, and gives the curves of the run. With a patience and rows in val, it keeps
// the round with the lowest loss on them. If from is not nil, the forest begins with its trees.
func Fit(ctx context.Context, job model.Job, s Settings, from *Forest, fit, val Data) (*Forest, []model.Trial, error) {
	outputs := len(job.Task.Outputs())
	if err := check(job, s, from, fit, val); err != nil {
		return nil, nil, err
	}
	b, err := newBooster(ctx, job, s, fit, val)
	if err != nil {
		return nil, nil, err
	}
	if from == nil {
		intercepts := make([]tree, outputs)
		for output := range intercepts {
			intercepts[output] = tree{{value: float32(b.fit.intercept(output))}}
		}
		from = newForest(intercepts, fit.X.Width, outputs)
	}
	b.begin(ctx, from, fit.X, b.fit.logits)
	b.begin(ctx, from, val.X, b.val.logits)

	var c curve
	if slices.ContainsFunc(b.val.all, func(cost float32) bool { return cost > 0 }) {
		c.patience = s.Patience
	}
	c.note(b, 0)
	trees := slices.Clone(from.trees)
	for round := 0; round < s.Trees && !c.stalled(); round++ {
		if trees, err = b.boost(ctx, trees, round); err != nil {
			return nil, nil, err
		}
		c.note(b, round+1)
		job.Report("boosting", round+1, s.Trees)
	}
	if c.stalled() {
		job.Report("boosting", s.Trees, s.Trees)
	}
	trees = trees[:len(from.trees)+c.points[c.kept].Steps*outputs]
	return newForest(trees, fit.X.Width, outputs), c.history(), nil
}

// panelsFor is the most panels that a tree needs, of so many columns.
func (s Settings) panelsFor(columns int) int { return parallel.Ranges(s.drawnOf(columns), lanes) }

func newBooster(ctx context.Context, job model.Job, s Settings, fit, val Data) (*booster, error) {
	kernels, err := kernel.Default()
	if err != nil {
		return nil, err
	}
	b := &booster{grower: grower{Settings: s, crew: &crew{threads: parallel.Threads(job.Threads)}, kernels: kernels}, job: job}
	b.random = rand.New(rand.NewPCG(job.Seed, 1))
	learning, rows, outputs := fit.X.Rows(), fit.X.Rows()+val.X.Rows(), len(job.Task.Outputs())
	if b.columns, err = newColumns(ctx, job, s.Bins, fit.X, val.X); err == nil && s.Bundle {
		err = bundle(ctx, b.columns, rows)
	}
	if err != nil {
		return nil, err
	}
	strips := map[*strip]bool{}
	for _, c := range b.columns {
		strips[c.strip] = true
	}
	b.panels = make([]panel, min(s.panelsFor(len(b.columns)), parallel.Ranges(len(strips), lanes)))
	for i := range b.panels {
		b.panels[i].rows = make([]kernel.Codes, paddedRows(learning))
	}
	b.searches = make([][2]search, len(b.panels))
	for i, n := range []int{learning, rows} {
		b.entries[i], b.spare[i] = make([]kernel.Entry, n), make([]kernel.Entry, n)
	}
	b.logits, b.slopes, b.counts = model.NewMatrix(rows, outputs), make([]slope, learning*outputs), make([]float32, learning)
	b.fit, b.val = newSide(job, fit, rowsOf(b.logits, 0, learning)), newSide(job, val, rowsOf(b.logits, learning, rows))
	return b, nil
}

func rowsOf(m model.Matrix, from, to int) model.Matrix {
	return model.Matrix{Columns: m.Columns, Data: m.Data[from*m.Columns : to*m.Columns]}
}

// begin sets some rows' logits to those of a forest. If ctx cuts it short, the first round fails.
func (b *booster) begin(ctx context.Context, f *Forest, x model.Vectors, logits model.Matrix) {
	b.ranges(x.Rows(), func(from, to int) {
		if ctx.Err() == nil {
			f.Logits(model.Vectors{Width: x.Width, Data: x.Data[from*x.Width : to*x.Width]}, rowsOf(logits, from, to))
		}
	})
}

// boost adds a tree for each output.
func (b *booster) boost(ctx context.Context, trees []tree, round int) ([]tree, error) {
	b.ranges(len(b.counts), func(from, to int) { b.fit.differentiate(b.slopes, from, to) })
	b.drawRows(round)
	for output := range b.logits.Columns {
		t, leaves, err := b.grow(ctx, b.newRoot(output), b.drawColumns())
		if err != nil {
			return nil, err
		}
		// On one thread, since neighbouring rows share a cache line but seldom a leaf.
		for _, l := range leaves {
			for _, entries := range l.rows {
				for _, e := range entries {
					b.logits.Data[int(e.Row)*b.logits.Columns+output] += float64(t[l.node].value)
				}
			}
		}
		trees = append(trees, t)
	}
	return trees, ctx.Err()
}
