package checkpoint

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"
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

func TestALargeTableReadsAsItsMappingDoes(t *testing.T) {
	for _, kind := range []string{"F32", "BF16", "F16"} {
		size := sizeOf(kind)
		w := table(t, kind, maxMappedTensor/size/rowWidth+1)
		rapid.Check(t, func(t *rapid.T) {
			got := make([]float32, rapid.IntRange(0, 2*rowWidth).Draw(t, "length"))
			from, want := rapid.IntRange(0, elements(w.shape)-len(got)).Draw(t, "from"), slices.Clone(got)
			convert(want, w.file.Bytes()[w.from+from*size:], kind, size)
			if allocations := testing.AllocsPerRun(3, func() { w.Read(got, from) }); allocations > 0 || !slices.Equal(got, want) {
				t.Errorf("%s: got %v with %v allocations, want %v", kind, got, allocations, want)
			}
		})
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
