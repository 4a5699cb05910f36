package wordvec

import (
	"bytes"
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
)

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, and should say %q", err, want)
	}
}

func vectorOf(v *Vectors, word string) []float32 {
	mean, rows := make([]float32, v.Width), v.AppendRows(nil, word)
	for _, row := range rows {
		for i, x := range v.row(int(row)) {
			mean[i] += x / float32(len(rows))
		}
	}
	return mean
}

func readFixture(t testing.TB, name string, keep func(int, string) bool) *Vectors {
	v, err := Read(t.Context(), model.Job{}, filepath.Join("testdata", name), keep)
	must(t, err)
	return v
}

func saved(v *Vectors) []byte {
	var f safetensors.File
	v.Save(&f)
	return f.Bytes()
}

func reloaded(t *testing.T, v *Vectors) *Vectors {
	f, err := safetensors.Parse(saved(v))
	must(t, err)
	loaded, err := Load(f)
	must(t, cmp.Or(err, f.Done()))
	return loaded
}

// bench/reference/vectors.py writes the fixtures. fastText prints five digits.
func TestVectorsMatchFastTextsOwn(t *testing.T) {
	for _, name := range []string{"skipgram", "supervised", "whole-words"} {
		want, err := os.ReadFile("testdata/" + name + ".want")
		must(t, err)
		v := reloaded(t, readFixture(t, name+".bin", nil))
		if v.HasSubwords() == (name == "whole-words") || slices.Contains(v.Words, "__label__0") {
			t.Errorf("%s: subwords are %v, and the words %v", name, v.HasSubwords(), v.Words)
		}
		for line := range strings.Lines(string(want)) {
			fields := strings.Fields(line)
			for i, got := range vectorOf(v, fields[0]) {
				if want, _ := strconv.ParseFloat(fields[1+i], 32); math.Abs(float64(got)-want) > 6e-5*math.Abs(want)+1e-7 {
					t.Errorf("%s: value %d of %s is %v, not %v", name, i, fields[0], got, want)
				}
			}
		}
	}
}

func TestKeepingSomeWordsChangesNoOtherVector(t *testing.T) {
	for _, name := range []string{"skipgram.bin", "skipgram.vec", "gensim.bin"} {
		all := readFixture(t, name, nil)
		some := readFixture(t, name, func(rank int, word string) bool { return all.Words[rank] == word && rank%3 == 1 })
		if len(some.Words) != (len(all.Words)+1)/3 {
			t.Errorf("%s: %d of %d words are kept", name, len(some.Words), len(all.Words))
		}
		for _, word := range append([]string{"चायवाला"}, some.Words...) {
			if !slices.Equal(vectorOf(some, word), vectorOf(all, word)) {
				t.Errorf("%s: %s has another vector", name, word)
			}
		}
	}
}

func TestGensimsBinaryHoldsWhatItsTextDid(t *testing.T) {
	if !bytes.Equal(saved(readFixture(t, "gensim.bin", nil)), saved(readFixture(t, "skipgram.vec", nil))) {
		t.Error("they differ")
	}
}

func TestTrainedSubwordsSurviveSavingAndTuning(t *testing.T) {
	v := train(t, model.Job{}, settingsFor(FastText), topicCorpus(1000))
	table := slices.Repeat([]float32{7}, len(v.Table))
	loaded, unseen := reloaded(t, v.WithTable(table)), v.Words[3]+"x"
	rows := v.AppendRows(nil, unseen)
	if len(rows) == 0 || !slices.Equal(loaded.AppendRows(nil, unseen), rows) || !slices.Equal(loaded.Table, table) || v.Table[0] == 7 {
		t.Errorf("the rows were %v and are %v", rows, loaded.AppendRows(nil, unseen))
	}
	if n := testing.AllocsPerRun(10, func() { rows = v.AppendRows(v.AppendRows(rows[:0], unseen)[:0], "the") }); n > 0 {
		t.Errorf("finding rows allocates %v times", n)
	}
}

func TestLoadingIsStrict(t *testing.T) {
	for want, change := range map[string]struct {
		name   string
		values []uint64
	}{
		"impossible sizes":                {sizesTensor, []uint64{2, 1, 3, 1 << 40, 0}},
		`"vectors.table" has shape [2 1]`: {sizesTensor, []uint64{2, 1, 3, 6, 5}},
		`"vectors.table" has shape`:       {metTensor, []uint64{1}},
		"does not hold 2 distinct words":  {wordsTensor, packWords([]string{"a", "a"})},
		`"vectors.words" does not hold`:   {wordsTensor, packWords([]string{"a", "b", "c"})},
	} {
		var f safetensors.File
		New([]string{"a", "b"}, 1, []float32{1, 2}).Save(&f)
		safetensors.Put(&f, change.name, change.values, len(change.values))
		_, err := Load(&f)
		wantError(t, err, want)
	}
}

func FuzzLoad(f *testing.F) {
	v, err := Train(f.Context(), model.Job{}, Settings{FastText, 1, 1, 1, 1, 1, 0, 0, 2, 3}, corpusOf("ab cd"))
	must(f, err)
	f.Add(saved(v))
	f.Fuzz(func(_ *testing.T, data []byte) {
		if file, err := safetensors.Parse(data); err == nil {
			if v, err := Load(file); err == nil {
				v.Nearest(vectorOf(v, "abcd"), 2, "")
			}
		}
	})
}

func drawVectors(t *rapid.T, values *rapid.Generator[float32]) *Vectors {
	words := rapid.SliceOfNDistinct(rapid.StringMatching(`[a-c0-9.क\x{a0}]{1,4}`), 1, 20, rapid.ID).Draw(t, "words")
	width := rapid.IntRange(1, 35).Draw(t, "width")
	return New(words, width, rapid.SliceOfN(values, len(words)*width, len(words)*width).Draw(t, "table"))
}

func TestTextReadsBackExactly(t *testing.T) {
	path, ctx := filepath.Join(t.TempDir(), "words.vec"), t.Context()
	rapid.Check(t, func(t *rapid.T) {
		v, text := drawVectors(t, rapid.Float32()), new(bytes.Buffer)
		must(t, v.WriteText(text))
		must(t, os.WriteFile(path, text.Bytes(), 0o600))
		read, err := Read(ctx, model.Job{}, path, nil)
		if must(t, err); !bytes.Equal(saved(read), saved(v)) {
			t.Fatalf("%s reads as %v", text, read)
		}
	})
	wantError(t, New([]string{"a\nb"}, 1, []float32{1}).WriteText(new(bytes.Buffer)), "word 1 holds a line break")
}

func TestNearestIsTheTopOfASortByCosine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Small whole numbers make the sums exact.
		v := drawVectors(t, rapid.SampledFrom([]float32{0, 1, -1, 2, -3}))
		dot := func(a, b int) (sum float64) {
			for i, x := range v.row(a) {
				sum += float64(x * v.row(b)[i])
			}
			return sum
		}
		var want []Neighbour
		for i := 1; i < len(v.Words); i++ {
			if lengths := math.Sqrt(dot(0, 0) * dot(i, i)); lengths > 0 {
				want = append(want, Neighbour{v.Words[i], float32(dot(0, i) / lengths)})
			}
		}
		slices.SortStableFunc(want, func(a, b Neighbour) int { return cmp.Compare(b.Similarity, a.Similarity) })
		n := rapid.IntRange(0, 25).Draw(t, "n")
		if got, want := v.Nearest(v.row(0), n, v.Words[0]), want[:min(n, len(want))]; !slices.Equal(got, want) {
			t.Fatalf("%v is not %v", got, want)
		}
	})
}
