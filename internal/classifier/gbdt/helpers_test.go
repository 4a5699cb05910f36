package gbdt

import (
	"context"
	"math"
	"math/rand/v2"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
)

var (
	twoClasses    = model.Task{Kind: model.TwoClasses, Labels: []string{"yes", "no"}}
	threeClasses  = model.Task{Kind: model.ManyClasses, Labels: []string{"a", "b", "c"}}
	severalLabels = model.Task{Kind: model.SeveralLabels, Labels: []string{"a", "b"}}

	plain = Settings{Trees: 10, Rate: 0.3, Depth: 4, Leaves: 8, LeastRows: 1, Bins: 255, RowShare: 1, ColumnShare: 1}
	nan   = float32(math.NaN())
)

type failer interface {
	Helper()
	Fatalf(format string, values ...any)
}

func mustFit(t failer, job model.Job, s Settings, from *Forest, fit, val Data) (*Forest, []model.Trial) {
	t.Helper()
	forest, history, err := Fit(context.Background(), job, s, from, fit, val)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return forest, history
}

func near(t failer, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s is %v, not within %v of %v", what, got, tolerance, want)
	}
}

func logitsOf(f *Forest, x model.Vectors) model.Matrix {
	logits := model.NewMatrix(x.Rows(), f.outputs)
	f.Logits(x, logits)
	return logits
}

func saved(f *Forest) []byte {
	var file safetensors.File
	f.Save(&file)
	return file.Bytes()
}

// invent makes rows whose targets follow their first columns, with noise. After the dense columns
// come a column with holes and extremes, a constant one, and sparse ones that exclude each other.
func invent(seed uint64, task model.Task, rows, dense int) Data {
	const sparse = 20
	random, outputs := rand.New(rand.NewPCG(seed, 0)), len(task.Outputs())
	d := Data{model.NewVectors(rows, dense+2+sparse), model.Examples{Comments: make([]model.Comment, rows), Targets: model.NewMatrix(rows, outputs)}}
	odd := []float32{nan, nan, float32(math.Inf(1)), float32(math.Inf(-1)), math.MaxFloat32, float32(math.Copysign(0, -1)), 0, 1e-45, 1}
	for row := range rows {
		x, hot, which := d.X.Row(row), random.IntN(sparse), random.IntN(len(odd))
		for i := range dense {
			x[i] = float32(random.NormFloat64())
		}
		x[dense], x[dense+1], x[dense+2+hot] = odd[which], 7, float32(random.IntN(5)-2)
		leanings := make([]float64, outputs)
		for i := range leanings {
			leanings[i] = float64(x[i%dense]+x[dense+2+hot]*float32((hot+i)%3-1)) + float64((which+i)%3-1) + random.NormFloat64()
		}
		for i, leaning := range leanings {
			d.Targets.Row(row)[i] = float64(bit(task.Kind == model.ManyClasses && task.Class(leanings) == i || task.Kind != model.ManyClasses && leaning > 0))
		}
	}
	return d
}

// anyRun draws a small run with any settings.
func anyRun(t *rapid.T) (job model.Job, s Settings, fit, val Data) {
	job = model.Job{Task: rapid.SampledFrom([]model.Task{twoClasses, threeClasses, severalLabels}).Draw(t, "task"), Seed: rapid.Uint64().Draw(t, "seed")}
	shares := rapid.SampledFrom([]float64{1, 0.8, 0.1})
	s = Settings{
		Trees: rapid.IntRange(1, 10).Draw(t, "trees"), Rate: 0.5, Depth: rapid.IntRange(1, 9).Draw(t, "depth"),
		Leaves: rapid.IntRange(2, 20).Draw(t, "leaves"), LeastRows: rapid.IntRange(1, 9).Draw(t, "least"), Bins: rapid.IntRange(2, 255).Draw(t, "bins"),
		RowShare: shares.Draw(t, "rows"), ColumnShare: shares.Draw(t, "columns"), Bundle: rapid.Bool().Draw(t, "bundle"),
		L1: 1 - shares.Draw(t, "l1"), L2: 1 - shares.Draw(t, "l2"),
	}
	if s.RowShare == 1 && rapid.Bool().Draw(t, "goss") {
		s.GOSS = GOSS{0.2, 0.3}
	}
	dense := rapid.IntRange(1, 20).Draw(t, "dense")
	fit = invent(job.Seed, job.Task, rapid.SampledFrom([]int{300, 1500, 41, 1}).Draw(t, "fit"), dense)
	return job, s, fit, invent(job.Seed+1, job.Task, rapid.IntRange(0, 100).Draw(t, "val"), dense)
}
