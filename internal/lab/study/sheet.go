package study

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/table"
)

// scoreSheet is another tool's scores, by each comment's key or else by its text.
type scoreSheet struct {
	name   string
	byKey  bool
	scores map[string][]float64
}

func readSheet(o Outside, task model.Task) (sheet scoreSheet, err error) {
	options := table.Options{Encoding: o.Encoding, Want: table.Want{Text: []string{keyColumn}}}
	r, err := table.Open(o.Path, options)
	if sheet.byKey = err == nil; !sheet.byKey {
		options.Want.Text = nil
		if r, err = table.Open(o.Path, options); err != nil {
			return sheet, fmt.Errorf("%w; a file of scores needs the column %s of the study's splits, or the text", err, keyColumn)
		}
	}
	defer r.Close()
	sheet.name, sheet.scores = r.Name(), map[string][]float64{}
	columns, reversed, err := scoreColumns(r.Columns(), task)
	if err != nil {
		return sheet, fmt.Errorf("%s: %w", sheet.name, err)
	}
	for {
		row, err := r.Read()
		if errors.Is(err, io.EOF) {
			return sheet, sheet.checkConfidences(r.Columns(), columns)
		} else if err != nil {
			return sheet, err
		}
		scores := make([]float64, len(columns))
		for i, column := range columns {
			if scores[i], err = strconv.ParseFloat(strings.TrimSpace(row.Cells[column]), 64); err != nil || !(scores[i] >= 0 && scores[i] <= 1) {
				return sheet, fmt.Errorf("%s, row %d: column %q must hold a probability from 0 to 1, with a decimal point, such as 0.83", sheet.name, row.Number, r.Columns()[column])
			} else if reversed {
				scores[i] = 1 - scores[i]
			}
		}
		if err := sheet.add(row.Cells[r.Layout().Text], scores); err != nil {
			return sheet, fmt.Errorf("%s, row %d: %w", sheet.name, row.Number, err)
		}
	}
}

// checkConfidences catches a score that is how sure the tool is of its own label, as Hugging Face's pipelines give it.
func (s scoreSheet) checkConfidences(header []string, columns []int) error {
	const telling = 10
	if len(s.scores) < telling || !strings.EqualFold(strings.TrimSpace(header[columns[0]]), "score") {
		return nil
	}
	for _, scores := range s.scores {
		if scores[0] < 0.5 {
			return nil
		}
	}
	return fmt.Errorf("%s: no score is under 0.5, so they look like the confidence in each row's own label: give the probability of one label, in a column score_LABEL", s.name)
}

func (s scoreSheet) nameOf(cell string) string {
	if s.byKey {
		return strings.TrimSpace(cell)
	}
	return strings.Join(strings.Fields(strings.TrimPrefix(cell, "'")), " ") // as a spreadsheet leaves it
}

func (s scoreSheet) add(cell string, scores []float64) error {
	const rounding = 0.02
	name := s.nameOf(cell)
	if earlier, met := s.scores[name]; !met {
		s.scores[name] = scores
	} else if !slices.EqualFunc(earlier, scores, func(a, b float64) bool { return max(a-b, b-a) <= rounding }) {
		return fmt.Errorf("an earlier row has other scores for this comment: give each comment once, under the column %s of the study's splits", keyColumn)
	}
	return nil
}

// scoreColumns finds the column of each output. Of two classes, that of the second will do reversed.
func scoreColumns(header []string, task model.Task) (columns []int, reversed bool, err error) {
	find := func(names ...string) int {
		for _, name := range names {
			for _, form := range []string{"score_" + name, "scores." + name, "tameez_" + name, name} {
				if at := slices.IndexFunc(header, func(column string) bool { return strings.EqualFold(strings.TrimSpace(column), form) }); at >= 0 {
					return at
				}
			}
		}
		return -1
	}
	for _, output := range task.Outputs() {
		columns = append(columns, find(output))
	}
	if task.Kind == model.TwoClasses && columns[0] < 0 {
		if columns[0] = find("score"); columns[0] < 0 {
			columns[0], reversed = find(task.Labels[1]), true
		}
	}
	if at := slices.Index(columns, -1); at >= 0 {
		return nil, false, fmt.Errorf("it needs a column %q, with the probability of that label", "score_"+task.Outputs()[at])
	}
	return columns, reversed, nil
}

// lookUp wants a score for every row, as figures on fewer could not be compared.
func (s scoreSheet) lookUp(set dataset.Set, part string) (model.Matrix, error) {
	scores := model.Matrix{Columns: set.Targets.Columns}
	var missing []*dataset.Row
	for _, row := range set.Rows {
		name := row.Text
		if s.byKey {
			name = keyOfComment(row.Comment)
		}
		found, ok := s.scores[s.nameOf(name)]
		if scores.Data = append(scores.Data, found...); !ok {
			missing = append(missing, row)
		}
	}
	if missing != nil {
		return scores, fmt.Errorf("%s has no score for %s of the %s in %s (first: %s): score the splits of a run without --scores, or for --folds the whole data set",
			s.name, dataset.Thousands(len(missing)), dataset.Count(set.Len(), "row"), part, missing[0].Place())
	}
	return scores, nil
}
