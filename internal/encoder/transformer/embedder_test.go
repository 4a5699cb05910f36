package transformer

import (
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
)

func embed(t *testing.T, folder modeltest.Checkpoint, long LongText, comments ...model.Comment) [][]float32 {
	e, err := LoadEmbedder(Source{Folder: folder}, Settings{Precision: cpu.Float32, LongText: long}, 0)
	must(t, err)
	out := make([]float32, len(comments)*e.Width())
	must(t, e.Embed(t.Context(), comments, out, 0))
	return slices.Collect(slices.Chunk(out, e.Width()))
}

func near(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Abs(float64(x-y)) < 1e-5 })
}

func TestVectorsEqualThoseOfSentenceTransformers(t *testing.T) {
	want := modeltest.Reference(t)
	if got := embed(t, modeltest.ManyClasses(), Cut, want.Comments...); !slices.EqualFunc(got, want.Vectors, near) {
		t.Errorf("got %v\nwant %v", got, want.Vectors)
	}
}

func TestALongTextsVectorIsItsWindowsMeanAtLengthOne(t *testing.T) {
	start, shared, end := "idiot ", strings.Repeat("aaj ", 13), "stab"
	got := embed(t, modeltest.ManyClasses(), Windows,
		model.Comment{Text: start + shared}, model.Comment{Text: shared + end}, model.Comment{Text: start + shared + end})
	var want []float32
	var square float32
	for i := range got[0] {
		want = append(want, got[0][i]+got[1][i])
		square += want[i] * want[i]
	}
	for i := range want {
		want[i] /= float32(math.Sqrt(float64(square)))
	}
	if !near(got[2], want) || near(got[2], got[0]) {
		t.Errorf("got %v\nwant %v", got[2], want)
	}
}

func TestSentenceSettingsApply(t *testing.T) {
	folder := modeltest.ManyClasses().With("tokenizer_config.json", "do_lower_case", "false")
	folder["config_sentence_transformers.json"] = &fstest.MapFile{Data: []byte(`{"default_prompt_name":"q","prompts":{"q":"Kya "}}`)}
	folder["sentence_bert_config.json"] = &fstest.MapFile{Data: []byte(`{"max_seq_length":8,"do_lower_case":true}`)}
	got := embed(t, folder, Cut, model.Comment{Text: "AAJ kal sab abhi phir idiot"})
	if want := embed(t, modeltest.ManyClasses(), Cut, model.Comment{Text: "kya aaj kal sab abhi phir"}); !near(got[0], want[0]) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}
