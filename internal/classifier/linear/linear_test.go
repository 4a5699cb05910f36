package linear

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tameez/tameez/internal/engine/sparse"
	"github.com/tameez/tameez/internal/model"
)

const testColumns = 60

// noisyData has targets that follow the first columns: hard, soft and unknown in turn.
func noisyData(seed uint64, rows, outputs int) Data {
	random := rand.New(rand.NewPCG(seed, 0))
	d := Data{Examples: model.Examples{Comments: make([]model.Comment, rows), Targets: model.NewMatrix(rows, outputs)}}
	var pattern, identity sparse.Pattern
	for column := range uint32(testColumns) {
		identity.Add(column)
		identity.EndRow()
		d.X.ColumnScale = append(d.X.ColumnScale, 1+float32(column%3)/2)
	}
	for r := range rows {
		columns := random.Perm(testColumns)[:12]
		for _, column := range columns {
			pattern.Add(uint32(column))
		}
		pattern.EndRow()
		d.X.RowScale = append(d.X.RowScale, 0.15+random.Float32()/10)
		for output := range outputs {
			target := 0.0
			if slices.Contains(columns, output) != (random.IntN(20) == 0) {
				target = 1
			}
			d.Targets.Row(r)[output] = []float64{target, target, 0.2 + 0.6*target, model.Unknown}[r%4]
		}
	}
	d.X.Product = sparse.NewProduct(pattern, identity, testColumns, 2)
	return d
}

// The gradient is worked out afresh, from the definition in block's comment.
func TestBlockReachesTheMinimum(t *testing.T) {
	d := noisyData(1, 5000, 1)
	b, rows := newBlock(sparseMatrix(d.X), Hinge, 2), d.Len()
	for l, c := range []float64{0.01, 0.1, 1} {
		model.Job{ClassWeights: []float64{2}}.Price(d.Examples, 0, func(r int, yes, no float64) {
			b.up[r][l], b.down[r][l] = float32(c*yes), float32(c*no)
		})
	}
	b.emphasise(totals{0, 0.5, 0.5})
	if _, err := b.solve(t.Context(), 1e-9, 500, func(int) {}); err != nil {
		t.Fatal(err)
	}
	weights, intercepts := b.solution()
	for l := range 3 {
		slopes, meanSlope, meanMargin := make([]float64, rows), 0.0, 0.0
		for r := range slopes {
			margin := float64(intercepts[l])
			for _, column := range d.X.AppendRow(nil, r) {
				margin += float64(d.X.RowScale[r] * weights[column][l])
			}
			slopes[r] = 2 * (float64(b.down[r][l])*max(0, 1+margin) - float64(b.up[r][l])*max(0, 1-margin))
			meanSlope, meanMargin = meanSlope+slopes[r]/float64(rows), meanMargin+margin/float64(rows)
		}
		pull := make([]float64, testColumns)
		for r, slope := range slopes {
			for _, column := range d.X.AppendRow(nil, r) {
				pull[column] -= (slope - meanSlope) * float64(d.X.RowScale[r]*b.squaredScale[column][l])
			}
		}
		for column, want := range pull {
			if got := float64(weights[column][l]); math.Abs(got-want) > 5e-3 {
				t.Fatalf("lane %d: weight %d is %v, but the loss pulls it to %v", l, column, got, want)
			}
		}
		if want := float64(b.firstIntercept[l]) - b.x.interceptFreedom*meanSlope; math.Abs(meanMargin-want) > 5e-3 {
			t.Errorf("lane %d: the mean margin is %v, but the loss pulls it to %v", l, meanMargin, want)
		}
		if weights[0][l] < 1 {
			t.Errorf("lane %d: the telling column weighs only %v", l, weights[0][l])
		}
	}
}

func TestFitFindsEachOutputsColumn(t *testing.T) {
	const outputs = 5 // with three settings, an output's lanes straddle two blocks
	job := model.Job{Task: model.Task{Kind: model.SeveralLabels}, ClassWeights: slices.Repeat([]float64{1}, outputs)}
	for solver, emphasis := range map[string]float64{ConjugateGradients: 0.5, SGD: 0} {
		s := Settings{Solver: solver, C: []float64{1e-6, 0.5, 2e-6}, Emphasis: []float64{emphasis}, MaxSteps: 50, Tolerance: 1e-3}
		w, trials, err := Fit(t.Context(), job, s, Weights{}, noisyData(1, 2000, outputs), noisyData(2, 500, outputs))
		if err != nil {
			t.Fatal(err)
		}
		if len(trials) != 3 || !trials[1].Chosen || trials[0].Chosen || trials[2].Chosen {
			t.Errorf("%s chose from %+v", solver, trials)
		}
		for i, weight := range w.ByFeature {
			if column, output := i/outputs, i%outputs; column != output && weight > w.ByFeature[output*outputs+output]/2 {
				t.Fatalf("%s: for output %d, column %d weighs %v", solver, output, column, weight)
			}
		}
	}
}

func TestAPriorOutweighsRowsThatCostLittle(t *testing.T) {
	prior := Weights{[]float32{0, 1, 3, 0}, []float32{0.5, 0}}.Mix([][]float32{{1, -2}})
	s := Settings{Solver: ConjugateGradients, C: []float64{1e-6}, Emphasis: []float64{0}, Inherit: []float64{0.5}, MaxSteps: 20}
	job := model.Job{Task: model.Task{Kind: model.TwoClasses}, ClassWeights: []float64{1}}
	w, _, err := Fit(t.Context(), job, s, prior, noisyData(1, 200, 1), noisyData(2, 50, 1))
	if err != nil {
		t.Fatal(err)
	}
	for column, want := range []float32{-1, 1.5, 0} {
		if math.Abs(float64(w.ByFeature[column]-want)) > 1e-3 {
			t.Errorf("column %d weighs %v, want %v", column, w.ByFeature[column], want)
		}
	}
}
