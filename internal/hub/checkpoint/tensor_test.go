package checkpoint

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

const rowWidth = 768

// table saves a tensor whose bytes count up in pairs, and opens it.
func table(tb testing.TB, kind string, rows int) *Tensor {
	size := rows * rowWidth * sizeOf(kind)
	data := safetensorsOf(fmt.Sprintf(`{"w":{"dtype":%q,"shape":[%d,%d],"data_offsets":[0,%d]}}`, kind, rows, rowWidth, size), size)
	for i, pairs := 0, data[len(data)-size:]; i < size/2; i++ {
		le.PutUint16(pairs[2*i:], uint16(i%30011))
	}
	folder := tb.TempDir()
	if err := os.WriteFile(filepath.Join(folder, safetensorsFile), data, 0o600); err != nil {
		tb.Fatal(err)
	}
	w, _ := must(Open(os.DirFS(folder))).Tensor("w")
	return w
}

func TestReadsALargeTableFromItsFile(t *testing.T) {
	w := table(t, "BF16", maxMappedTensor/2/rowWidth+1)
	got := make([]float32, 10_000)
	for _, from := range []int{0, 12_345, elements(w.shape) - len(got)} {
		want := make([]float32, len(got))
		for i := range want {
			want[i] = math.Float32frombits(uint32((from+i)%30011) << 16)
		}
		if allocations := testing.AllocsPerRun(3, func() { w.Read(got, from) }); allocations > 0 || !slices.Equal(got, want) {
			t.Errorf("from %d: %v allocations, and values that start %v", from, allocations, got[:4])
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for _, kind := range []string{"F32", "BF16", "F16"} {
		b.Run(kind+"/weight", func(b *testing.B) {
			w, all := table(b, kind, 3072), make([]float32, 3072*rowWidth)
			b.SetBytes(int64(4 * len(all)))
			for b.Loop() {
				w.Read(all, 0)
			}
		})
		b.Run(kind+"/embedding", func(b *testing.B) {
			w, row := table(b, kind, 30_000), make([]float32, rowWidth)
			for b.Loop() {
				w.Read(row, rand.IntN(30_000)*rowWidth)
			}
		})
	}
	b.Run("F32/transposed", func(b *testing.B) {
		w, all := table(b, "F32", 3072), make([]float32, 3072*rowWidth)
		w.strides = []int{1, 3072}
		b.SetBytes(int64(4 * len(all)))
		for b.Loop() {
			w.Read(all, 0)
		}
	})
}
