package catalog

import (
	"context"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

// Passages says how a model without windows reads a long text. Read whole, such a text would hide one abusive
// sentence among repeated friendly ones, while varied harmless words would add up to an alarm.
type Passages struct {
	// Past is the most characters that are read whole. With zero, all are.
	Past int `json:"past"`
	// Harms lists the scores that take after the worst passage.
	Harms []string `json:"harms"`
}

// longestPassage is in characters. A text of no more is never cut.
const longestPassage = 1000

// passagesFor leaves whole the texts that are as long as those which the model learnt from.
func passagesFor(task model.Task, comments []model.Comment) Passages {
	const usualShare = 0.95
	harms := dataset.Harms(task)
	if len(harms) == 0 {
		return Passages{}
	}
	lengths := make([]int, len(comments))
	for i := range comments {
		lengths[i] = utf8.RuneCountInString(comments[i].Text)
	}
	slices.Sort(lengths)
	return Passages{max(longestPassage, lengths[int(usualShare*float64(len(lengths)))]), append(harms, task.Attributes...)}
}

// Span is a stretch of a text, in bytes.
type Span struct{ Start, End int }

// Cut gives the different passages of a text, or nil if it is read whole. A passage ends with a sentence if it can, and else with a word.
func (p Passages) Cut(text string) (spans []Span) {
	const shortest, long = 60, 180
	if past := max(p.Past, longestPassage); p.Past == 0 || len(text) <= past || utf8.RuneCountInString(text) <= past {
		return nil
	}
	met, start, length, last := map[string]bool{}, 0, 0, ' '
	end := func(at int) {
		if passage := strings.TrimSpace(text[start:at]); !met[passage] && visible(passage) {
			spans, met[passage] = append(spans, Span{start, at}), true
		}
		start, length = at, 0
	}
	for at, r := range text {
		endsSentence := r == '\n' || strings.ContainsRune(".!?।॥", last)
		if unicode.IsSpace(r) && (length >= long || length >= shortest && endsSentence) || length >= longestPassage {
			end(at)
		}
		length, last = length+1, r
	}
	end(len(text))
	return spans
}

// ScorePassages gives a row of scores for each span of a comment.
func (m *Model) ScorePassages(ctx context.Context, c model.Comment, spans []Span, threads int) (model.Matrix, error) {
	const mostContext = 2 << 10 // which is read again with each
	c.Context = c.Context[:min(len(c.Context), mostContext)]
	passages := slices.Repeat([]model.Comment{c}, len(spans))
	for i, span := range spans {
		passages[i].Text = c.Text[span.Start:span.End]
	}
	return m.scoreWhole(ctx, passages, threads)
}

// WorstPassage finds the one that decides the score of ScoreNames()[i]: where that is highest if it is a harm, and else where the harms are.
func (m *Model) WorstPassage(passages model.Matrix, i int) (worst int) {
	names := m.ScoreNames()
	harm := func(row []float64) (sum float64) {
		if m.Kind != model.ManyClasses && slices.Contains(m.Passages.Harms, names[i]) {
			return m.Task.Score(row, i)
		}
		for class, label := range m.Labels {
			if slices.Contains(m.Passages.Harms, label) {
				sum += m.Task.Score(row, class)
			}
		}
		return sum
	}
	for r := range passages.Rows() {
		if harm(passages.Row(r)) > harm(passages.Row(worst)) {
			worst = r
		}
	}
	return worst
}

// takeWorst gives each harm the score of its worst passage. Among many passages some look bad
// by chance, so a harm's odds are divided by the square root of their number.
func (m *Model) takeWorst(row []float64, passages model.Matrix) {
	doubt, total := math.Sqrt(float64(passages.Rows())), 0.0
	for i, name := range m.ScoreNames() {
		isHarm, output := slices.Contains(m.Passages.Harms, name), slices.Index(m.Outputs(), name)
		switch p := m.Task.Score(passages.Row(m.WorstPassage(passages, i)), i); {
		case m.Kind == model.ManyClasses:
			if row[i] = p; isHarm {
				row[i] /= doubt
			}
			total += row[i]
		case isHarm && output >= 0:
			row[output] = p / (p + (1-p)*doubt)
		case isHarm: // the second of two classes
			row[0] = 1 - p/(p+(1-p)*doubt)
		}
	}
	for i := 0; m.Kind == model.ManyClasses && i < len(row); i++ {
		row[i] /= total
	}
}
