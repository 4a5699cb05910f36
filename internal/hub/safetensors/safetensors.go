// Package safetensors reads and writes the safetensors format: eight bytes that give the
// length of a JSON header, the header, and then the tensors' little-endian values.
package safetensors

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// Element is a type that a tensor can hold.
type Element interface{ float32 | uint64 }

// AnySize accepts a dimension of any size, in an expected shape.
const AnySize = -1

const maxHeader = 100_000_000

type entry struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

// File is a set of named tensors. The zero value is an empty one.
type File struct {
	entries map[string]entry
	data    []byte
	start   int // of data, in the bytes that were parsed
}

func typeOf[T Element]() (name string, size int) {
	if size = binary.Size(T(0)); size == 4 {
		return "F32", size
	}
	return "U64", size
}

// Put adds a tensor.
func Put[T Element](f *File, name string, values []T, shape ...int) {
	if f.entries == nil {
		f.entries = map[string]entry{}
	}
	start := len(f.data)
	f.data, _ = binary.Append(f.data, binary.LittleEndian, values) // fails only for types of no fixed size
	typeName, _ := typeOf[T]()
	f.entries[name] = entry{typeName, shape, [2]int{start, len(f.data)}}
}

// Bytes encodes the file.
func (f *File) Bytes() []byte {
	return slices.Concat(header(f.entries), f.data)
}

// Parse reads a file's header. Tensors are checked when they are taken.
func Parse(data []byte) (*File, error) {
	if len(data) < 8 || binary.LittleEndian.Uint64(data) > uint64(len(data)-8) {
		return nil, errors.New("the header is cut short")
	}
	end := 8 + binary.LittleEndian.Uint64(data)
	if end > maxHeader {
		return nil, fmt.Errorf("the header claims %d bytes, more than the format allows", end)
	}
	var header map[string]json.RawMessage
	if err := json.Unmarshal(data[8:end], &header); err != nil {
		return nil, fmt.Errorf("the header is damaged: %w", err)
	}
	delete(header, "__metadata__")
	f := &File{entries: make(map[string]entry, len(header)), data: data[end:], start: int(end)}
	for name, text := range header {
		var e entry
		if json.Unmarshal(text, &e) != nil {
			return nil, fmt.Errorf("the header is damaged at tensor %.200q", name)
		}
		f.entries[name] = e
	}
	return f, nil
}

// Take removes a tensor from the file and returns its values, if it has the expected shape.
// They may share memory with the bytes that were parsed.
func Take[T Element](f *File, name string, shape ...int) ([]T, error) {
	e, ok := f.entries[name]
	if !ok {
		return nil, fmt.Errorf("tensor %q is missing", name)
	}
	delete(f.entries, name)
	typeName, size := typeOf[T]()
	if e.Type != typeName {
		return nil, fmt.Errorf("tensor %q has type %q, not %s", name, e.Type, typeName)
	}
	fits := func(got, want int) bool { return got >= 0 && (got == want || want == AnySize) }
	if !slices.EqualFunc(e.Shape, shape, fits) {
		return nil, fmt.Errorf("tensor %q has shape %v, not %v", name, e.Shape, shape)
	}
	if err := f.check(name, e); err != nil {
		return nil, err
	}
	return view[T](f.data[e.Offsets[0]:e.Offsets[1]], size)
}

// view reads bytes as values, in place where the machine can, as a copy would slow a cold start.
func view[T Element](data []byte, size int) ([]T, error) {
	if first := unsafe.Pointer(unsafe.SliceData(data)); len(data) > 0 && !cpu.IsBigEndian && uintptr(first)%uintptr(size) == 0 {
		return unsafe.Slice((*T)(first), len(data)/size), nil
	}
	values := make([]T, len(data)/size)
	_, err := binary.Decode(data, binary.LittleEndian, values)
	return values, err
}

// Done reports a tensor that nobody took.
func (f *File) Done() error {
	if len(f.entries) > 0 {
		return fmt.Errorf("tensor %q is not part of this model", slices.Min(slices.Collect(maps.Keys(f.entries))))
	}
	return nil
}
