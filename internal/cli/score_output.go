package cli

import (
	"context"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/screen"
	fields "github.com/tameez/tameez/internal/serve/answer"
)

// scorer is the answer of score. What is the same on every row is written once, here.
type scorer struct {
	*catalog.Model
	json *fields.Writer
	// labelCell is indexed by label plus one, so that "none" is first.
	labelCell []string
	// shown names the scores of the table, and gaps holds the spaces after each.
	shown, gaps []string
	labelWidth  int
	// cells, if not nil, holds the feature columns of every comment.
	cells map[string]string

	mu       sync.Mutex
	warnings catalog.Warnings
}

const (
	// Scores are written to six decimal places, and shown in a table to three.
	exactPlaces, shownPlaces = fields.Places, 3
	shownWidth               = 2 + shownPlaces
	shownTextBytes           = 200
)

func newScorer(m *catalog.Model) *scorer {
	s := &scorer{Model: m, json: fields.New(m), shown: m.Outputs(), labelWidth: len("label"), warnings: catalog.Warnings{}}
	for _, label := range m.Labels {
		s.labelWidth = max(s.labelWidth, screen.Width(label))
	}
	for _, label := range append([]string{model.NoLabel}, m.Labels...) {
		s.labelCell = append(s.labelCell, string(appendPadded(nil, label, s.labelWidth)))
	}
	if m.Kind == model.ManyClasses {
		s.shown = []string{"score"}
	}
	for _, name := range s.shown {
		s.gaps = append(s.gaps, strings.Repeat(" ", max(screen.Width(name)-shownWidth, 0)+2))
	}
	return s
}

func (s *scorer) jsonKeys() []string { return fields.Keys() }

func (s *scorer) csvColumns() []string {
	columns := []string{"label"}
	if s.Kind == model.SeveralLabels {
		columns = append(columns, "labels")
	}
	return slices.Concat(columns, s.ScoreNames(), []string{"warning"})
}

func (s *scorer) tableHeader() string {
	header := appendPadded(nil, "label", s.labelWidth)
	for _, name := range s.shown {
		header = appendPadded(header, name, shownWidth)
	}
	return string(header) + "text"
}

func (s *scorer) work(ctx context.Context, comments []model.Comment, threads int) (results, error) {
	for i := 0; s.cells != nil && i < len(comments); i++ {
		comments[i].Meta = s.cells
	}
	scores, err := s.Score(ctx, comments, threads)
	r := &scored{scorer: s, comments: comments, scores: scores, warned: make([]catalog.Warning, len(comments))}
	for i := range comments {
		r.warned[i] = s.Warn(&comments[i])
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, warning := range r.warned {
		if warning != "" {
			s.warnings[warning]++
		}
	}
	return r, err
}

type scored struct {
	*scorer
	comments []model.Comment
	scores   model.Matrix
	warned   []catalog.Warning
	digits   []byte
}

func (r *scored) appendJSON(dst []byte, i int) []byte {
	return r.json.AppendFields(append(dst, ','), r.scores.Row(i), r.warned[i])
}

func (r *scored) appendCells(dst []string, i int) []string {
	scores := r.scores.Row(i)
	if dst = append(dst, r.LabelOf(scores)); r.Kind == model.SeveralLabels {
		dst = append(dst, strings.Join(r.LabelsOf(scores), ";"))
	}
	r.digits = r.digits[:0]
	for k := range len(r.Labels) + len(r.Attributes) {
		r.digits = fields.AppendScore(r.digits, r.Task.Score(scores, k), exactPlaces)
	}
	for all := string(r.digits); all != ""; all = all[2+exactPlaces:] {
		dst = append(dst, all[:2+exactPlaces])
	}
	return append(dst, string(r.warned[i]))
}

func (r *scored) appendLine(dst []byte, i int) []byte {
	scores := r.scores.Row(i)
	label := r.Label(r.Task, scores)
	if r.Kind == model.ManyClasses {
		scores = scores[label : label+1]
	}
	dst = append(dst, r.labelCell[1+label]...)
	for k, score := range scores {
		dst = append(fields.AppendScore(dst, score, shownPlaces), r.gaps[k]...)
	}
	return appendText(dst, r.comments[i].Text, r.warned[i])
}

// appendText ends a line of a table with the start of its text, after any warning.
func appendText(dst []byte, text string, warning catalog.Warning) []byte {
	if warning != "" {
		dst = append(dst, "["+warning+"] "...)
	}
	if len(text) <= shownTextBytes {
		return screen.AppendSafe(dst, text)
	}
	end := shownTextBytes
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return append(screen.AppendSafe(dst, text[:end]), "…"...)
}
