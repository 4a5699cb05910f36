package safetensors

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
)

func file(header, data string) []byte {
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+data...)
}

const oneAndTwo = "\x00\x00\x80\x3f\x00\x00\x00\x40"

func TestWritesThePublishedLayout(t *testing.T) {
	var f File
	Put(&f, "w", []float32{1, 2}, 1, 2)
	want := file(`{"w":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]}}`, oneAndTwo)
	if got := f.Bytes(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func takeOnly(data []byte) ([]float32, error) {
	f, err := Parse(data)
	if err != nil {
		return nil, err
	}
	values, err := Take[float32](f, "w", AnySize, 2)
	if err != nil {
		return nil, err
	}
	return values, f.Done()
}

var sound = file(`{"__metadata__":{"format":"pt"},"w":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]}} `, oneAndTwo)

var unsound = map[string][]byte{
	"header is cut short": sound[:20],
	"header is damaged":   file("[", ""),
	`"w" is missing`:      file("null", ""),
	`"w" is cut short`:    sound[:len(sound)-1],
	"cut short":           file(`{"w":{"dtype":"F32","shape":[2305843009213693953,2],"data_offsets":[0,8]}}`, oneAndTwo),
	`type "F16"`:          file(`{"w":{"dtype":"F16","shape":[2,2],"data_offsets":[0,8]}}`, oneAndTwo),
	"shape [2 1]":         file(`{"w":{"dtype":"F32","shape":[2,1],"data_offsets":[0,8]}}`, oneAndTwo),
	`"x" is not part`:     file(`{"x":{},"w":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]}}`, oneAndTwo),
}

func TestReadsStrictly(t *testing.T) {
	if got, err := takeOnly(sound); err != nil || !slices.Equal(got, []float32{1, 2}) {
		t.Errorf("got %v, %v", got, err)
	}
	for want, data := range unsound {
		if _, err := takeOnly(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sound)
	for _, data := range unsound {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if values, err := takeOnly(data); err == nil && (4*len(values) > len(data) || len(values)%2 != 0) {
			t.Errorf("%d values from %d bytes", len(values), len(data))
		}
	})
}
