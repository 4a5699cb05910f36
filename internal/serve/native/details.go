package native

import (
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/tameez/tameez/internal/explain"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/serve/api"
	"github.com/tameez/tameez/internal/serve/roster"
	"github.com/tameez/tameez/internal/text/langid"
	"github.com/tameez/tameez/internal/text/normalize"
)

// ExplainOptions choose what to explain.
type ExplainOptions struct {
	Label  string         `json:"label,omitempty" doc:"One of the scores. The default is the positive class, or the strongest label that is not harmless."`
	Method explain.Method `json:"method,omitempty" enum:"shap,lime" doc:"The default is shap."`
}

// Details are the fields of a result that a request must ask for.
type Details struct {
	Explanation *Explanation `json:"explanation,omitzero"`
	Matches     []Match      `json:"matches,omitzero" nullable:"false" doc:"The terms of the model's lexicon."`
	Normalized  *Normalized  `json:"normalized,omitzero"`
}

// Span is a part of a comment.
type Span struct {
	Start int `json:"start" doc:"In code points of the text as it came."`
	End   int `json:"end"`
}

// Explanation gives the words behind one score.
type Explanation struct {
	Label string   `json:"label"`
	Base  float64  `json:"base" doc:"The score without the words."`
	Words []Weight `json:"words" nullable:"false"`
}

// Weight is what a word adds to a score.
type Weight struct {
	Text string `json:"text"`
	Span
	Weight    float64 `json:"weight"`
	Highlight bool    `json:"highlight" doc:"It is among the causes to show a moderator."`
}

// Match is a listed term.
type Match struct {
	Term string `json:"term"`
	Span
	Severity int    `json:"severity"`
	Category string `json:"category,omitempty"`
}

// Normalized is a comment after the text steps.
type Normalized struct {
	Text     string     `json:"text"`
	Language langid.Tag `json:"language" doc:"BCP 47, such as hi-Latn."`
	Mixing   float64    `json:"mixing" doc:"0 for one language, and 0.5 for two in equal parts."`
	Words    []Word     `json:"words" nullable:"false"`
}

// Word is one word of a normalised comment.
type Word struct {
	Text string `json:"text"`
	Span
	Key      string     `json:"key" doc:"Its sound key."`
	Language langid.Tag `json:"language"`
}

// Details are many times the size of their text, and a costly model reads it hundreds of times to explain it.
const detailBytes, costlyBytes, detailGrowth = 256 << 10, 2 << 10, 100

func explainBytes(m *roster.Live) int {
	if m.Batched() {
		return costlyBytes
	}
	return detailBytes
}

type wanted struct {
	explanation, matches, normalized bool
	options                          explain.Options
}

func (r *ScoreRequest) details(c *api.Call, m *roster.Live, comments []model.Comment) (w wanted, err error) {
	if r.Explain != nil {
		w = wanted{explanation: true, options: explain.Options{Label: r.Explain.Label, Method: r.Explain.Method}}
		if !slices.Contains([]explain.Method{"", explain.SHAP, explain.LIME}, r.Explain.Method) { // gradients need the memory of training
			return w, api.Invalid(`the server's methods are shap and lime: "tameez explain" has the others`)
		}
		if err := explain.Check(m.Model, w.options); err != nil {
			return w, api.Invalid(err.Error())
		}
	}
	for _, name := range r.Include {
		switch name {
		case "explanation":
			w.explanation = true
		case "matches":
			w.matches = true
		case "normalized":
			w.normalized = true
		default:
			return w, api.Invalid(fmt.Sprintf("%.100q cannot be included: choose from explanation, matches, normalized", name))
		}
	}
	if w == (wanted{}) {
		return w, nil
	}
	size := 0
	for _, comment := range comments {
		size += len(comment.Text) + len(comment.Context)
	}
	if w.explanation && size > explainBytes(m) {
		return w, api.TooLarge("the text to explain", explainBytes(m), "bytes")
	} else if size > detailBytes {
		return w, api.TooLarge(`the text of a request with "include"`, detailBytes, "bytes")
	}
	return w, c.Hold(detailGrowth * size)
}

// of gives nil if nothing is wanted.
func (w wanted) of(c *api.Call, m *roster.Live, comments []model.Comment) (all []Details, err error) {
	if w == (wanted{}) {
		return nil, nil
	}
	var explained []explain.Explanation
	if w.explanation {
		if explained, err = m.Explain(c.Request.Context(), comments, w.options); err != nil {
			return nil, err
		}
	}
	all = make([]Details, len(comments))
	for i, comment := range comments {
		points := pointsOf(comment.Text)
		if w.explanation {
			all[i].Explanation = newExplanation(explained[i], points)
		}
		if w.normalized {
			all[i].Normalized = newNormalized(m.Text.Normalize(comment.Text), points)
		}
		if w.matches {
			all[i].Matches = []Match{}
			for _, found := range m.Text.Matches(comment.Text) {
				all[i].Matches = append(all[i].Matches, Match{found.Term.Text, points.span(found.Start, found.End), found.Term.Severity, found.Term.Category})
			}
		}
	}
	return all, nil
}

func newExplanation(e explain.Explanation, points points) *Explanation {
	shown, highlights := &Explanation{Label: e.Label, Base: rounded(e.Base)}, e.Highlights()
	for _, word := range e.Words {
		highlighted := len(highlights) > 0 && highlights[0] == word
		if highlighted {
			highlights = highlights[1:]
		}
		shown.Words = append(shown.Words, Weight{word.Text, points.span(word.Start, word.End), rounded(word.Weight), highlighted})
	}
	return shown
}

func newNormalized(r normalize.Result, points points) *Normalized {
	n := &Normalized{Text: r.Text, Language: r.Language, Mixing: rounded(r.Mixing)}
	for i, token := range slices.DeleteFunc(r.Tokens, func(t normalize.Token) bool { return t.Kind != normalize.Word }) {
		n.Words = append(n.Words, Word{token.Text, points.span(token.Start, token.End), r.Keys[i], r.Languages[i]})
	}
	return n
}

func rounded(x float64) float64 { return math.Round(1e6*x) / 1e6 }

// points holds, for each offset in bytes, the one in code points.
type points []int32

func pointsOf(text string) points {
	p := make(points, len(text)+1)
	for i := range len(text) {
		if p[i+1] = p[i]; utf8.RuneStart(text[i]) {
			p[i+1]++
		}
	}
	return p
}

func (p points) span(start, end int) Span { return Span{int(p[start]), int(p[end])} }
