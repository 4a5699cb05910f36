package study

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/table"
	"github.com/tameez/tameez/internal/train"
	"github.com/tameez/tameez/internal/workflow"
)

// Outside is a file of scores that another tool made.
type Outside struct{ Name, Path, Encoding string }

// admitOutsiders comes first, so that a file that will not do is refused before any training.
func (s *session) admitOutsiders(ctx context.Context) error {
	for _, o := range s.Outside {
		e, err := s.readScores(o)
		if err != nil {
			return err
		}
		s.entries = append(s.entries, e)
	}
	for _, name := range s.Models {
		e, err := s.scoreGiven(ctx, name)
		if err != nil {
			return err
		}
		s.entries = append(s.entries, e)
	}
	return nil
}

// scoreGiven measures a model that was trained elsewhere, with the thresholds that it has.
func (s *session) scoreGiven(ctx context.Context, name string) (*entry, error) {
	member, err := s.Train.OpenMember(ctx, name, s.task)
	if err != nil {
		return nil, err
	}
	e := &entry{run: &run{name: s.names.take(joinName(member.Name))}, given: name}
	s.Train.Note(e.name + ": scoring as it is")
	for i, in := range s.rounds {
		if i > 0 && in.digest == s.rounds[0].digest {
			e.records = append(e.records, e.records[0])
			continue
		}
		made := record{History: member.History, Bytes: sizeOf(name)}
		if err := s.score(ctx, member.Model, in, &made); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for part := valPart; part <= in.reported(); part++ {
			o := member.Opinion(made.Scores[part])
			made.Scores[part], made.Decision = o.Scores, o.Decision
		}
		e.records = append(e.records, made)
		s.checkLeak(e, member, in)
	}
	if member.ContextColumn != "" && s.Train.Data.ContextColumn == "" {
		s.warn(e.name, e.name+" reads each comment with its context, and these rows have none: give --context-column")
	}
	return e, nil
}

// checkLeak bars a model that was trained on rows which the study holds out. A repeat of one of the study's own training rows is no edge.
func (s *session) checkLeak(e *entry, member catalog.Member, in round) {
	const harmless = 0.005
	held := slices.Concat(in.parts[valPart].Comments, in.parts[testPart].Comments)
	_, fresh := dataset.NewSeen(dataset.Fingerprints(in.parts[trainPart].Comments, s.threads())).Lacks(held, s.threads())
	leaked := len(slices.DeleteFunc(fresh, func(fingerprint uint64) bool { return !member.Seen.Has(fingerprint) }))
	if e.barred == "" && float64(leaked) > harmless*float64(len(held)) {
		e.barred = "trained on held-out rows"
		s.warn("", fmt.Sprintf("%s was trained on %s of the %s that are held out, so its figures flatter it, and it is neither chosen nor joined with others",
			e.name, dataset.Thousands(leaked), dataset.Count(len(held), "row")))
	}
}

// readScores gives another tool's scores thresholds from val, as every model has them. Without scores for val it cannot be chosen.
func (s *session) readScores(o Outside) (*entry, error) {
	sheet, err := readSheet(o, s.task)
	if err != nil {
		return nil, err
	}
	e := &entry{run: &run{name: s.names.take(joinName(o.Name))}}
	for _, in := range s.rounds {
		made, part := record{Decision: model.Decision{Thresholds: slices.Repeat([]float64{0.5}, len(s.task.Outputs()))}}, in.reported()
		if made.Scores[part], err = sheet.lookUp(in.parts[part], workflow.PartNames[part]); err != nil {
			return nil, err
		}
		val, err := sheet.lookUp(in.parts[valPart], workflow.PartNames[valPart])
		if err == nil {
			made.Scores[valPart], made.Decision = val, train.Redecide(s.task, s.goal(), made.Decision, val, in.parts[valPart].Examples)
		} else if e.barred == "" {
			e.barred = "no scores for val"
			s.warn("", fmt.Sprintf("%s lacks scores for val, so it is measured at a threshold of 0.5 and cannot be chosen", e.name))
		}
		e.records = append(e.records, made)
	}
	return e, nil
}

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
			return sheet, nil
		} else if err != nil {
			return sheet, err
		}
		scores := make([]float64, len(columns))
		for i, column := range columns {
			if scores[i], err = strconv.ParseFloat(strings.TrimSpace(row.Cells[column]), 64); err != nil || !(scores[i] >= 0 && scores[i] <= 1) {
				return sheet, fmt.Errorf("%s, row %d: column %q must hold a probability from 0 to 1, such as 0.83", sheet.name, row.Number, r.Columns()[column])
			} else if reversed {
				scores[i] = 1 - scores[i]
			}
		}
		if err := sheet.add(row.Cells[r.Layout().Text], scores); err != nil {
			return sheet, fmt.Errorf("%s, row %d: %w", sheet.name, row.Number, err)
		}
	}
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
		return scores, fmt.Errorf("%s has no score for %s of the %s in %s (first: %s): score splits/%[4]s.jsonl from a run of this study without --scores, or the whole data set",
			s.name, dataset.Thousands(len(missing)), dataset.Count(set.Len(), "row"), part, missing[0].Place())
	}
	return scores, nil
}
