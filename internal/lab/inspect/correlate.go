package inspect

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/table"
)

// The pairs grow with the square of these.
const mostCorrelatedLabels, mostCorrelatedColumns = 12, 20

// Correlation is Pearson's r between two variables, over the rows that have both.
// A variable is "label:" and a label, "length:characters", "length:words", or "column:" and a column.
type Correlation struct {
	A    string  `json:"a"`
	B    string  `json:"b"`
	R    float64 `json:"r"`
	Rows int     `json:"rows"`
}

// variable has a value for each row, or model.Unknown.
type variable struct {
	name   string
	values []float64
}

func (s *subject) newVariable(name string) variable {
	return variable{name, slices.Repeat([]float64{model.Unknown}, len(s.rows))}
}

// correlations names the variables, and lists every pair for which r is defined, the strongest first.
func (s *subject) correlations() (names []string, _ []Correlation) {
	variables := slices.Concat(s.labelVariables(), s.lengthVariables(), s.columnVariables())
	var pairs [][2]variable
	for i, a := range variables {
		names = append(names, a.name)
		for _, b := range variables[i+1:] {
			pairs = append(pairs, [2]variable{a, b})
		}
	}
	all := make([]Correlation, len(pairs))
	parallel.For(s.Threads, len(pairs), 1, func(i, _ int) { all[i] = correlate(pairs[i][0], pairs[i][1]) })
	all = slices.DeleteFunc(all, func(c Correlation) bool { return math.IsNaN(c.R) })
	slices.SortStableFunc(all, func(a, b Correlation) int { return cmp.Compare(math.Abs(b.R), math.Abs(a.R)) })
	return names, all
}

func (s *subject) labelVariables() (variables []variable) {
	outputs := s.Task.Outputs()
	for output, label := range outputs[:min(len(outputs), mostCorrelatedLabels)] {
		v := s.newVariable("label:" + label)
		for row, example := range s.example {
			if example >= 0 {
				v.values[row] = s.Set.Targets.At(example, output)
			}
		}
		variables = append(variables, v)
	}
	return variables
}

func (s *subject) lengthVariables() []variable {
	characters, words := s.newVariable("length:characters"), s.newVariable("length:words")
	for row, t := range s.traits {
		characters.values[row], words.values[row] = float64(t.characters), float64(t.words)
	}
	return []variable{characters, words}
}

// columnVariables joins the numeric columns of all files by name.
func (s *subject) columnVariables() (variables []variable) {
	for _, f := range s.Files {
		for _, column := range f.Metadata {
			name := "column:" + column.Name
			at := slices.IndexFunc(variables, func(v variable) bool { return strings.EqualFold(v.name, name) })
			if at < 0 && len(variables) == mostCorrelatedColumns {
				continue
			}
			values := numbersOf(column)
			if values == nil {
				continue
			}
			if at < 0 {
				at, variables = len(variables), append(variables, s.newVariable(name))
			}
			copy(variables[at].values[f.From:], values)
		}
	}
	return variables
}

// numbersOf reads a column of numbers, blanks and a few slips, and returns nil for any other.
func numbersOf(column table.Column) []float64 {
	const slipOneIn = 50
	values, numbers, slips := make([]float64, 0, len(column.Cells)), 0, 0
	for _, cell := range column.Cells {
		value, ok := dataset.Number(cell)
		if ok {
			numbers++
		} else if value = model.Unknown; !dataset.Blank(cell) {
			slips++
		}
		if values = append(values, value); slips*slipOneIn > len(column.Cells) {
			return nil
		}
	}
	if numbers == 0 {
		return nil
	}
	return values
}

// correlate uses running means, so that ids and timestamps lose no precision and a constant gives NaN.
func correlate(a, b variable) Correlation {
	var n, meanA, meanB, squaresA, squaresB, products float64
	for row, x := range a.values {
		if y := b.values[row]; model.Known(x) && model.Known(y) {
			n++
			dx, dy := x-meanA, y-meanB
			meanA, meanB = meanA+dx/n, meanB+dy/n
			squaresA, squaresB, products = squaresA+dx*(x-meanA), squaresB+dy*(y-meanB), products+dx*(y-meanB)
		}
	}
	return Correlation{a.name, b.name, max(-1, min(1, products/math.Sqrt(squaresA*squaresB))), int(n)}
}
