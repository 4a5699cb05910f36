package gbdt

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
)

func load(data []byte, width, outputs int) (*Forest, error) {
	file, err := safetensors.Parse(data)
	if err != nil {
		return nil, err
	}
	return Load(file, width, outputs)
}

// checkLogits compares a forest with a plain walk of its trees.
func checkLogits(t failer, f *Forest, x model.Vectors) {
	got := logitsOf(f, x)
	for row := range x.Rows() {
		want, size := make([]float64, f.outputs), 0.0
		for i, tree := range f.trees {
			n := tree[0]
			for n.left != 0 {
				value := x.Row(row)[n.column]
				n = tree[n.left+int(bit(value >= n.value || isMissing(value) && !n.missingLeft))]
			}
			want[i%f.outputs], size = want[i%f.outputs]+float64(n.value), size+math.Abs(float64(n.value))
		}
		for i := range want {
			near(t, "a logit", got.At(row, i), want[i], 1e-12*size)
		}
		if alone := logitsOf(f, model.Vectors{Width: x.Width, Data: x.Row(row)}); !slices.Equal(alone.Data, got.Row(row)) {
			t.Fatalf("a row has %v alone, and %v among others", alone.Data, got.Row(row))
		}
	}
}

func TestASavedForestScoresAsItsTreesSay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		job, s, fit, val := anyRun(t)
		forest, _ := mustFit(t, job, s, nil, fit, Data{})
		loaded, err := load(saved(forest), forest.width, forest.outputs)
		if err != nil {
			t.Fatal(err)
		}
		for i := 0; i < len(val.X.Data); i += 7 {
			val.X.Data[i] = nan
		}
		checkLogits(t, loaded, val.X)
		if !slices.Equal(logitsOf(loaded, val.X).Data, logitsOf(forest, val.X).Data) || !bytes.Equal(saved(loaded), saved(forest)) {
			t.Fatal("the loaded forest differs")
		}
	})
}

func TestScoringAllocatesNothing(t *testing.T) {
	d := invent(1, twoClasses, 100, 3)
	forest, _ := mustFit(t, model.Job{Task: twoClasses}, plain, nil, d, Data{})
	out := model.NewMatrix(100, 1)
	if n := testing.AllocsPerRun(5, func() { forest.Logits(d.X, out) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func fileOf(shape, nodes []uint64) []byte {
	var file safetensors.File
	safetensors.Put(&file, "gbdt.shape", shape, len(shape))
	safetensors.Put(&file, "gbdt.nodes", nodes, len(nodes))
	return file.Bytes()
}

func TestDamagedForestsAreRefused(t *testing.T) {
	const branch = 1 << columnShift
	for want, data := range map[string][]byte{
		"gbdt.shape":       new(safetensors.File).Bytes(),
		"says 3 features":  fileOf([]uint64{3, 1, 1}, []uint64{0}),
		"holds 2 trees":    fileOf([]uint64{2, 1, 1}, []uint64{0, 0}),
		"holds 0 trees":    fileOf([]uint64{2, 1, 0}, nil),
		"cut short":        fileOf([]uint64{2, 1, 1}, []uint64{branch, 0}),
		"feature 3 of 2":   fileOf([]uint64{2, 1, 1}, []uint64{3 * branch, 0, 0}),
		"no finite number": fileOf([]uint64{2, 1, 1}, []uint64{uint64(math.Float32bits(nan))}),
		"too large":        fileOf([]uint64{2, 1, 1}, append(slices.Repeat([]uint64{branch, 0}, maxDepth+1), 0)),
	} {
		if _, err := load(data, 2, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(uint64(1), []byte("\x00\x00\x80\x3f\x03\x00\x00\x00"+"\x00\x00\x80\x3f\x00\x00\x00\x00"+"\x00\x00\x00\x40\x00\x00\x00\x00"))
	infinity := float32(math.Inf(1))
	x := model.Vectors{Width: 2, Data: []float32{0, 1, nan, -1, infinity, nan, -infinity, infinity, 1, -infinity}}
	f.Fuzz(func(t *testing.T, trees uint64, data []byte) {
		var nodes []uint64
		for ; len(data) >= 8; data = data[8:] {
			nodes = append(nodes, binary.LittleEndian.Uint64(data))
		}
		if forest, err := load(fileOf([]uint64{2, 1, trees}, nodes), 2, 1); err == nil {
			checkLogits(t, forest, x)
		}
	})
}
