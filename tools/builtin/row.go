package main

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/table"
)

// The model's outputs, in the order of their columns.
const (
	abusive = iota
	insult
	obscene
	threat
	identityHate
	sexism
	outputs
)

var outputNames = [outputs]string{"abusive", "insult", "obscene", "threat", "identity_hate", "sexism"}

var task = model.Task{Kind: model.TwoClasses, Labels: []string{"abusive", "clean"}, Attributes: outputNames[1:]}

var languages = []string{"en", "hi", "ta", "ml"}

// targets holds a probability, or model.Unknown, for each output.
type targets [outputs]float64

// says gives the listed outputs one value, and knows nothing of the others.
func says(value float64, listed ...int) targets {
	return targets(slices.Repeat([]float64{model.Unknown}, outputs)).and(value, listed...)
}

func (t targets) and(value float64, listed ...int) targets {
	for _, output := range listed {
		t[output] = value
	}
	return t
}

func (t targets) saysAnything() bool { return slices.ContainsFunc(t[:], model.Known) }

// row is one comment to learn from or to measure on.
type row struct {
	text string
	// language is a BCP 47 tag. A public source's rows may be in either script.
	language string
	targets  targets
	weight   float64
}

func examples(rows []row) model.Examples {
	e := model.Examples{Targets: model.Matrix{Columns: outputs}}
	for _, r := range rows {
		e.Comments = append(e.Comments, model.Comment{Text: r.text})
		e.Targets.Data = append(e.Targets.Data, r.targets[:]...)
		e.Weights = append(e.Weights, r.weight)
	}
	return e
}

func fingerprints(rows []row) []uint64 {
	return dataset.Fingerprints(examples(rows).Comments, parallel.Threads(0))
}

func where(rows []row, keep func(row) bool) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !keep(r) })
}

// bucket deals a text to one of n parts, the same on every run and in every file.
func bucket(text string, n uint64) uint64 {
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint64(sum[:]) % n
}

// record is one line of a data file, by column name.
type record map[string]string

func readRecords(path string) ([]record, error) {
	file, err := table.Open(path, table.Options{Header: "yes", Want: table.Want{Text: []string{"text"}}})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var records []record
	for {
		line, err := file.Read()
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		r := record{}
		for i, column := range file.Columns() {
			r[column] = line.Cells[i]
		}
		records = append(records, r)
	}
}
