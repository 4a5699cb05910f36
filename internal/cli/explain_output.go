package cli

import (
	"context"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/explain"
	"github.com/tameez/tameez/internal/lab/report"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	fields "github.com/tameez/tameez/internal/serve/answer"
	"github.com/tameez/tameez/internal/table"
)

// explainer is the answer of explain. It shares score's feature columns and count of warnings.
type explainer struct {
	*scorer
	options  explain.Options
	coloured bool
	partial  int
}

func (*explainer) jsonKeys() []string {
	return []string{"label", "score", "base", "predicted", "method", "exact", "partial", "warning", "words", "highlights"}
}

func (*explainer) csvColumns() []string {
	return []string{"label", "score", "base", "predicted", "highlights", "warning"}
}

func (x *explainer) tableHeader() string {
	return string(appendPadded(nil, "label", x.labelWidth)) + "text"
}

func (x *explainer) Cost() model.Cost { return explain.Cost(x.Model, x.options) }

func (x *explainer) work(ctx context.Context, comments []model.Comment, threads int) (_ results, err error) {
	r, o := &explained{explainer: x, comments: comments, warned: make([]catalog.Warning, len(comments))}, x.options
	for i := range comments {
		if x.cells != nil {
			comments[i].Meta = x.cells
		}
		r.warned[i] = x.Warn(&comments[i])
	}
	o.Threads = threads
	r.all, err = explain.Explain(ctx, x.Model, comments, o)
	x.mu.Lock()
	defer x.mu.Unlock()
	for i, e := range r.all {
		if r.warned[i] != "" {
			x.warnings[r.warned[i]]++
		}
		if e.Partial {
			x.partial++
		}
	}
	return r, err
}

func (x *explainer) remarks() []string {
	remarks := x.warnings.Explain()
	if x.partial > 0 {
		remarks = append(remarks, dataset.Count(x.partial, "row")+" too long to weigh every word: only the passages that score highest are weighed word by word")
	}
	return remarks
}

type explained struct {
	*explainer
	comments []model.Comment
	warned   []catalog.Warning
	all      []explain.Explanation
}

func (r *explained) appendJSON(dst []byte, i int) []byte {
	e := r.all[i]
	dst = table.AppendJSONString(append(dst, `,"label":`...), e.Label)
	dst = appendSigned(append(dst, `,"score":`...), e.Score)
	dst = appendSigned(append(dst, `,"base":`...), e.Base)
	dst = table.AppendJSONString(append(dst, `,"predicted":`...), e.Predicted)
	dst = table.AppendJSONString(append(dst, `,"method":`...), string(e.Method))
	if dst = strconv.AppendBool(append(dst, `,"exact":`...), e.Exact); e.Partial {
		dst = append(dst, `,"partial":true`...)
	}
	if r.warned[i] != "" {
		dst = table.AppendJSONString(append(dst, `,"warning":`...), string(r.warned[i]))
	}
	dst = appendWords(append(dst, `,"words":`...), r.comments[i].Text, e.Words)
	return appendWords(append(dst, `,"highlights":`...), r.comments[i].Text, e.Highlights())
}

// appendWords writes a JSON list, with offsets in code points.
func appendWords(dst []byte, text string, words []explain.Word) []byte {
	dst = append(dst, '[')
	bytes, points := 0, 0
	for i, word := range words {
		if i > 0 {
			dst = append(dst, ',')
		}
		start := points + utf8.RuneCountInString(text[bytes:word.Start])
		bytes, points = word.End, start+utf8.RuneCountInString(word.Text)
		dst = table.AppendJSONString(append(dst, `{"text":`...), word.Text)
		dst = strconv.AppendInt(append(dst, `,"start":`...), int64(start), 10)
		dst = strconv.AppendInt(append(dst, `,"end":`...), int64(points), 10)
		dst = append(appendSigned(append(dst, `,"weight":`...), word.Weight), '}')
	}
	return append(dst, ']')
}

// appendSigned writes a number to the places of a score.
func appendSigned(dst []byte, n float64) []byte {
	const rounding = 5e-7
	switch {
	case n < -1 || n > 1:
		return strconv.AppendFloat(dst, n, 'f', exactPlaces, 64)
	case n <= -rounding:
		dst = append(dst, '-')
	}
	return fields.AppendScore(dst, max(n, -n), exactPlaces)
}

func (r *explained) appendCells(dst []string, i int) []string {
	e := r.all[i]
	var causes []string
	for _, word := range e.Highlights() {
		causes = append(causes, word.Text)
	}
	return append(dst, e.Label, string(appendSigned(nil, e.Score)), string(appendSigned(nil, e.Base)), e.Predicted,
		strings.Join(causes, "; "), string(r.warned[i]))
}

func (r *explained) appendHTML(dst []byte, heading string, i int) []byte {
	if r.warned[i] != "" {
		heading += " [" + string(r.warned[i]) + "]"
	}
	return report.AppendExplanation(dst, heading, r.comments[i].Text, r.all[i])
}
