package meta

import (
	"fmt"
	"math"
	"slices"

	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model/dataset"
)

// File names an encoder's file in a model folder.
const File = "meta.safetensors"

func marksTensor(column int) string { return fmt.Sprintf("meta.%d.marks", column) }

// Bytes is the encoder's file, which has the bits of each column's marks, and no category's name.
func (e *Encoder) Bytes() []byte {
	var f safetensors.File
	for i, c := range e.all() {
		bits := make([]uint64, len(c.marks))
		for j, mark := range c.marks {
			bits[j] = math.Float64bits(mark)
		}
		safetensors.Put(&f, marksTensor(i), bits, len(bits))
	}
	return f.Bytes()
}

// Load reads an encoder's file, given its Columns.
func Load(columns []Column, data []byte) (*Encoder, error) {
	f, err := safetensors.Parse(data)
	if err != nil {
		return nil, err
	}
	e := &Encoder{}
	for i, described := range columns {
		if !slices.Contains([]Kind{Number, Time, Category}, described.Kind) ||
			described.Order != "" && (described.Kind != Time || described.Order != dataset.DayFirst && described.Order != dataset.MonthFirst) {
			return nil, fmt.Errorf("the feature column %.100q is of no known kind", described.Name)
		}
		bits, err := safetensors.Take[uint64](f, marksTensor(i), safetensors.AnySize)
		if err != nil {
			return nil, err
		}
		c, previous := column{reader: newReader(described)}, math.Inf(-1)
		for _, word := range bits {
			mark := math.Float64frombits(word)
			if !(mark > previous) || len(c.marks) == mostCategories {
				return nil, fmt.Errorf("tensor %q is too long, or not in rising order", marksTensor(i))
			}
			c.marks, previous = append(c.marks, mark), mark
		}
		e.columns = append(e.columns, c)
	}
	return e, f.Done()
}
