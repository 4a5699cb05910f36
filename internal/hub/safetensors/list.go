package safetensors

import (
	"cmp"
	"fmt"
	"slices"
)

// Info describes a tensor of any type.
type Info struct {
	Name, Type string
	Shape      []int
	From, To   int // its place in the bytes that were parsed
}

// Bits is the size of one element of a type, or zero for a type that the format lacks.
func Bits(typeName string) int {
	switch typeName {
	case "F4":
		return 4
	case "F6_E2M3", "F6_E3M2":
		return 6
	case "BOOL", "U8", "I8", "F8_E5M2", "F8_E4M3", "F8_E8M0", "F8_E5M2FNUZ", "F8_E4M3FNUZ":
		return 8
	case "F16", "BF16", "I16", "U16":
		return 16
	case "F32", "I32", "U32":
		return 32
	case "F64", "I64", "U64", "C64":
		return 64
	}
	return 0
}

// List describes every tensor of a parsed file. Together they must fill it, without overlaps.
func (f *File) List() ([]Info, error) {
	list := make([]Info, 0, len(f.entries))
	for name, e := range f.entries {
		list = append(list, Info{name, e.Type, e.Shape, f.start + e.Offsets[0], f.start + e.Offsets[1]})
	}
	slices.SortFunc(list, func(a, b Info) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To), cmp.Compare(a.Name, b.Name))
	})
	next := f.start
	for _, t := range list {
		if err := f.check(t.Name, f.entries[t.Name]); err != nil {
			return nil, err
		}
		if t.From != next {
			return nil, fmt.Errorf("tensor %.200q overlaps another, or follows a gap", t.Name)
		}
		next = t.To
	}
	if extra := f.start + len(f.data) - next; extra > 0 {
		return nil, fmt.Errorf("%d bytes belong to no tensor", extra)
	}
	return list, nil
}

// check makes sure that a tensor lies inside the file and is as long as its shape says.
func (f *File) check(name string, e entry) error {
	bits := float64(Bits(e.Type)) // floats, so that a lying shape cannot overflow
	if bits == 0 {
		return fmt.Errorf("tensor %.200q has the unknown type %.20q", name, e.Type)
	}
	span := 1.0 // a size of zero must not excuse absurd ones beside it
	for _, size := range e.Shape {
		bits *= float64(size)
		if span *= float64(max(size, 1)); size < 0 || span > 1<<50 {
			return fmt.Errorf("tensor %.200q is cut short, or its shape is impossible", name)
		}
	}
	start, end := e.Offsets[0], e.Offsets[1]
	if start < 0 || end < start || end > len(f.data) {
		return fmt.Errorf("tensor %.200q is cut short", name)
	}
	if 8*float64(end-start) != bits {
		return fmt.Errorf("tensor %.200q has %d bytes, which do not fit its shape", name, end-start)
	}
	return nil
}
