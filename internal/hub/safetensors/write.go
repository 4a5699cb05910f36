package safetensors

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
)

// Source is a float32 tensor that is read a part at a time.
type Source struct {
	Name  string
	Shape []int
	// Read fills dst with the values from the given one onward.
	Read func(dst []float32, from int)
}

// Write streams a file that transformers accepts, and holds little of it in memory.
func Write(w io.Writer, tensors []Source) error {
	const size, chunk = 4, 1 << 18
	entries, counts, end := map[string]any{"__metadata__": map[string]string{"format": "pt"}}, make([]int, len(tensors)), 0
	for i, t := range tensors {
		counts[i] = 1
		for _, dimension := range t.Shape {
			counts[i] *= dimension
		}
		entries[t.Name] = entry{"F32", t.Shape, [2]int{end, end + size*counts[i]}}
		end += size * counts[i]
	}
	if _, err := w.Write(header(entries)); err != nil {
		return err
	}
	values, encoded := make([]float32, chunk), make([]byte, size*chunk)
	for i, t := range tensors {
		for from := 0; from < counts[i]; from += chunk {
			part := values[:min(chunk, counts[i]-from)]
			t.Read(part, from)
			for j, value := range part {
				binary.LittleEndian.PutUint32(encoded[size*j:], math.Float32bits(value))
			}
			if _, err := w.Write(encoded[:size*len(part)]); err != nil {
				return err
			}
		}
	}
	return nil
}

// header is all that comes before the values, and ends at a multiple of eight bytes.
func header[T any](entries map[string]T) []byte {
	text, _ := json.Marshal(entries) // strings and integers always encode
	text = append(text, bytes.Repeat([]byte{' '}, -len(text)&7)...)
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...)
}
