// Package answer writes a model's result as JSON, the same way for every command and API.
package answer

import (
	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/table"
)

// Places is the number of decimal places that a score is written to.
const Places = 6

// Keys names every field that a Writer may write.
func Keys() []string { return []string{"label", "labels", "scores", "warning"} }

// Writer holds what is the same in all of a model's results. It is safe for concurrent use.
type Writer struct {
	task     model.Task
	decision model.Decision
	// labels is indexed by label plus one, so that "none" is first.
	labels    []string
	scoreKeys []string
}

// New makes the writer for a model.
func New(m *catalog.Model) *Writer {
	w := &Writer{task: m.Task, decision: m.Decision}
	for _, label := range append([]string{model.NoLabel}, m.Labels...) {
		w.labels = append(w.labels, string(table.AppendJSONString(nil, label)))
	}
	opening := `,"scores":{`
	for _, name := range m.ScoreNames() {
		w.scoreKeys, opening = append(w.scoreKeys, string(table.AppendJSONString([]byte(opening), name))+":"), ","
	}
	return w
}

// AppendFields writes the fields for a row of Model.Score, with no braces or comma around them, and allocates nothing.
func (w *Writer) AppendFields(dst []byte, scores []float64, warning catalog.Warning) []byte {
	dst = append(append(dst, `"label":`...), w.labels[1+w.decision.Label(w.task, scores)]...)
	if w.task.Kind == model.SeveralLabels {
		dst = append(dst, `,"labels":[`...)
		comma := ""
		for label := range scores {
			if w.decision.Passes(scores, label) {
				dst, comma = append(append(dst, comma...), w.labels[1+label]...), ","
			}
		}
		dst = append(dst, ']')
	}
	for k, key := range w.scoreKeys {
		dst = AppendScore(append(dst, key...), w.task.Score(scores, k), Places)
	}
	if dst = append(dst, '}'); warning != "" {
		dst = append(append(append(dst, `,"warning":"`...), warning...), '"')
	}
	return dst
}

// AppendScore writes a probability to at most six places, several times faster than strconv.
func AppendScore(dst []byte, score float64, places int) []byte {
	units := uint32(score*[...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6}[places] + 0.5)
	dst = append(dst, "0.000000"[:2+places]...)
	digits := dst[len(dst)-2-places:]
	for at := len(digits) - 1; at > 1; at-- {
		digits[at], units = '0'+byte(units%10), units/10
	}
	digits[0] = '0' + byte(units)
	return dst
}
