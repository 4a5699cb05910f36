package nf4

import (
	"hash/crc32"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub/checkpoint"
)

// reference reads a tensor that bench/reference/adapters.py got from bitsandbytes.
func reference(t *testing.T, name string) tensor.Floats {
	saved, err := checkpoint.Open(os.DirFS("testdata"))
	if err != nil {
		t.Fatal(err)
	}
	found, _ := saved.Tensor(name)
	return read(found, 0, found.Shape()[0])
}

func read(values tensor.Values, from, n int) []float32 {
	dst := make([]float32, n)
	values.Read(dst, from)
	return dst
}

func quantise(values tensor.Floats) *Weights { return Quantise(values, len(values)) }

func normal(size int) tensor.Floats {
	random, values := rand.New(rand.NewPCG(1, 2)), make(tensor.Floats, size)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

func TestAgreesWithBitsAndBytes(t *testing.T) {
	w, codes := quantise(reference(t, "values")), reference(t, "codes")
	if !slices.Equal(scaleLevels()[:], reference(t, "scale_levels")) {
		t.Error("the levels of the scales differ")
	}
	for i := range w.size {
		got := w.blocks[i/blockSize][i%8] >> (i % blockSize / 8 * 4) & 15
		if want := uint32(codes[i/2]) >> (4 - i%2*4) & 15; got != want {
			t.Fatalf("value %d has the code %d, want %d", i, got, want)
		}
	}
	if !slices.EqualFunc(w.scales, reference(t, "scales"), func(got uint8, want float32) bool { return float32(got) == want }) {
		t.Error("the codes of the scales differ")
	}
	const sample = 13
	got := read(w, 0, w.size)
	for i, want := range reference(t, "sample") {
		// The mean of the scales may differ in its last bit, as PyTorch's sum depends on the machine.
		if !(math.Abs(float64(got[i*sample]-want)) <= 1e-7) {
			t.Fatalf("value %d is %v, want %v", i*sample, got[i*sample], want)
		}
	}
}

// A saved adapter's base is quantised again at load, so another sum here is a change of format.
func TestEveryMachineGivesTheSameBits(t *testing.T) {
	w := quantise(reference(t, "values"))
	if sum := crc32.ChecksumIEEE(kernel.Bytes(read(w, 0, w.size))); sum != 0xb272c98e {
		t.Errorf("the checksum is %#x", sum)
	}
}

func TestAnyRangeReadsAsThePortableCodeDoes(t *testing.T) {
	w := quantise(normal(2*groupSize*blockSize + 77))
	want := make([]float32, len(w.blocks)*blockSize)
	for i := range w.blocks {
		decodePortable(want[i*blockSize:], w.blocks[i:i+1], w.scales[i:], scaleLevels(), w.peaks[i/groupSize], w.mean)
	}
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, w.size).Draw(t, "from")
		to := w.size - rapid.IntRange(0, w.size-from).Draw(t, "left")
		if !slices.Equal(read(w, from, to-from), want[from:to]) {
			t.Fatal("the values differ")
		}
	})
	if held := 32*len(w.blocks) + len(w.scales) + 4*len(w.peaks); w.Bytes() != held {
		t.Errorf("it claims %d bytes, and holds %d", w.Bytes(), held)
	}
}

func TestATieGoesToTheLowerLevel(t *testing.T) {
	for code, bound := range midpoints(levels[:]) {
		if at, past := levelFinder().nearest(bound), levelFinder().nearest(math.Nextafter32(bound, 1)); int(at) != code || past != at+1 {
			t.Errorf("bound %d lies between the codes %d and %d", code, at, past)
		}
	}
}

func TestZerosStayAndDamageShows(t *testing.T) {
	values := make(tensor.Floats, 100)
	if got := read(quantise(values), 0, len(values)); !slices.Equal(got, values) {
		t.Errorf("zeros became %v", got)
	}
	for _, damage := range []float64{math.NaN(), math.Inf(-1)} {
		values[70] = float32(damage)
		if got := read(quantise(values), 70, 1)[0]; got-got == 0 {
			t.Errorf("%v became %v", damage, got)
		}
	}
}

func BenchmarkWeights(b *testing.B) {
	const width = 2048
	values := normal(width * width)
	w, row := quantise(values), kernel.Aligned(width)
	for name, run := range map[string]func(){
		"quantise": func() { quantise(values) },
		"read": func() {
			for from := 0; from < w.size; from += width {
				w.Read(row, from)
			}
		},
		"portable": func() {
			for first := 0; first < len(w.blocks); first += width / blockSize {
				decodePortable(row, w.blocks[first:][:width/blockSize], w.scales[first:], scaleLevels(), 1, 1)
			}
		},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*w.size), "ns/value")
		})
	}
}
