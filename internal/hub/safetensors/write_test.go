package safetensors

import (
	"bytes"
	"slices"
	"testing"
)

func TestWriteStreamsWhatTakeReads(t *testing.T) {
	values := make([]float32, 700*1000) // several chunks
	for i := range values {
		values[i] = float32(i)
	}
	read := func(dst []float32, from int) { copy(dst, values[from:]) }
	var out bytes.Buffer
	if err := Write(&out, []Source{{"small", []int{3}, read}, {"large", []int{700, 1000}, read}}); err != nil {
		t.Fatal(err)
	}
	file, err := Parse(out.Bytes())
	if err == nil {
		_, err = file.List()
	}
	if err != nil {
		t.Fatal(err)
	}
	small, _ := Take[float32](file, "small", 3)
	large, _ := Take[float32](file, "large", 700, 1000)
	if !slices.Equal(small, values[:3]) || !slices.Equal(large, values) {
		t.Error("the values differ")
	}
}
