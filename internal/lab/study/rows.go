package study

import (
	"bufio"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/table"
	"github.com/tameez/tameez/internal/workflow"
)

// keyColumn joins the splits, the predictions and another tool's scores.
const keyColumn = "comment_key"

// keyOfComment follows from the comment alone, so scores that were made for other rows cannot match by accident.
// Its letter keeps a spreadsheet from reading it as a number.
func keyOfComment(c model.Comment) string {
	return "c" + dataset.Digest(model.Examples{Comments: []model.Comment{{Text: c.Text, Context: c.Context}}})
}

// writeLines writes a file of the study a line at a time.
func (s *session) writeLines(name string, lines func(add func(line []byte))) error {
	if err := s.folder.claim(name); err != nil {
		return err
	}
	return s.folder.write(name, func(w io.Writer) error {
		buffered := bufio.NewWriterSize(w, 256<<10)
		lines(func(line []byte) { _, _ = buffered.Write(line) }) // Flush tells of any failure
		return buffered.Flush()
	})
}

// writeSplits writes JSON lines, as CSV could not be both exact and safe in a spreadsheet.
func (s *session) writeSplits() error {
	for i, in := range s.rounds[:max(s.Folds, 1)] {
		dir := "splits"
		if s.Folds > 1 {
			dir = path.Join(dir, s.rounds[i].name)
		}
		for part, set := range in.parts[:in.reported()+1] {
			err := s.writeLines(path.Join(dir, workflow.PartNames[part]+".jsonl"), func(add func([]byte)) {
				var line []byte
				for r := range set.Rows {
					line = s.appendRow(line[:0], set, r)
					add(line)
				}
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// appendRow writes a row as train reads it, with its labels as the study took them.
func (s *session) appendRow(line []byte, set dataset.Set, r int) []byte {
	row, targets := set.Rows[r], set.Targets.Row(r)
	used := []string{keyColumn}
	name := func(key string) {
		for slices.Contains(used, key) {
			key += "_"
		}
		used, line = append(used, key), append(table.AppendJSONString(append(line, ','), key), ':')
	}
	field := func(key, value string) {
		name(key)
		line = table.AppendJSONString(line, value)
	}
	line = table.AppendJSONString(append(line, `{"`+keyColumn+`":`...), keyOfComment(row.Comment))
	if field("text", row.Text); s.Train.Data.ContextColumn != "" {
		field("context", row.Context)
	}
	if !s.soft {
		field("label", s.task.Labels[s.task.Class(targets)])
	}
	for output := 0; s.soft && output < len(targets); output++ {
		if name(s.task.Outputs()[output]); model.Known(targets[output]) {
			line = strconv.AppendFloat(line, targets[output], 'f', -1, 64)
		} else {
			line = append(line, "null"...)
		}
	}
	if row.Language != "" {
		field("language", row.Language)
	}
	for _, column := range slices.Sorted(maps.Keys(row.Meta)) {
		field(column, row.Meta[column])
	}
	field("source_file", row.File)
	name("source_row")
	return append(strconv.AppendInt(line, int64(row.Number), 10), "}\n"...)
}

// hasSoftLabels reports whether the name of one class would not say all that a row's targets do.
func hasSoftLabels(task model.Task, parts [3]dataset.Set) bool {
	return task.Kind == model.SeveralLabels || slices.ContainsFunc(parts[:], func(s dataset.Set) bool {
		return slices.ContainsFunc(s.Targets.Data, func(target float64) bool { return target != 0 && target != 1 })
	})
}

// writePredictions writes a file for each entry, with a row for each that it scored in any round.
func (s *session) writePredictions() error {
	header := []string{keyColumn, "source_file", "source_row", "part", "truth", "label"}
	for _, name := range s.task.ScoreNames() {
		header = append(header, "score_"+name)
	}
	if len(s.rounds) > 1 {
		header = append(header, "round")
	}
	for _, e := range s.entries {
		err := s.writeLines("predictions/"+e.name+".csv", func(add func([]byte)) {
			line, _ := table.AppendCSV(nil, header)
			add(line)
			for i, in := range s.rounds {
				for part, scores := range e.records[i].Scores {
					for r := range scores.Rows() {
						line, _ = table.AppendCSV(line[:0], s.prediction(e.records[i], in, part, r)[:len(header)])
						add(line)
					}
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *session) prediction(made record, in round, part, r int) []string {
	row, targets, scores := in.parts[part].Rows[r], in.parts[part].Targets.Row(r), made.Scores[part].Row(r)
	var truth, answer []string
	for i, label := range s.task.Labels {
		if s.task.Holds(targets, i) {
			truth = append(truth, label)
		}
		if several := s.task.Kind == model.SeveralLabels; several && made.Decision.Passes(scores, i) || !several && made.Decision.Label(s.task, scores) == i {
			answer = append(answer, label)
		}
	}
	cells := []string{keyOfComment(row.Comment), row.File, strconv.Itoa(row.Number), workflow.PartNames[part], strings.Join(truth, "|"), strings.Join(answer, "|")}
	for i := range s.task.ScoreNames() {
		cells = append(cells, strconv.FormatFloat(s.task.Score(scores, i), 'g', 8, 64))
	}
	return append(cells, in.name)
}
