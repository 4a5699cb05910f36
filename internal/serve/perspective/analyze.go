package perspective

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/serve/api"
	"github.com/tameez/tameez/internal/serve/roster"
	"github.com/tameez/tameez/internal/workflow"
)

const (
	longestComment = 20480
	mostAttributes = 64
	probability    = "PROBABILITY"
)

// analysis is one request on its way.
type analysis struct {
	AnalyzeCommentRequest
	call     *api.Call
	spans    []span
	detected []string
	// verdicts holds each model's for the whole comment and then, if there are several spans, for each.
	verdicts map[*roster.Live][]roster.Verdict
}

func (s Settings) analyze(c *api.Call) error {
	a := analysis{call: c, verdicts: map[*roster.Live][]roster.Verdict{}}
	if err := decode(c, &a.AnalyzeCommentRequest); err != nil {
		return err
	}
	if err := a.check(); err != nil {
		return err
	}
	if len(a.RequestedAttributes) == 0 {
		return refuse("NO_REQUESTED_ATTRIBUTES", "Missing requested_attributes")
	} else if len(a.RequestedAttributes) > mostAttributes {
		return api.TooLarge("requestedAttributes", mostAttributes, "attributes")
	}
	a.spans, a.detected = spansOf(a.Comment.Text, bool(a.SpanAnnotations)), a.detect(c)
	response := AnalyzeCommentResponse{map[string]AttributeScores{}, a.Languages, a.ClientToken, a.detected}
	if len(response.Languages) == 0 {
		response.Languages = a.detected
	}
	for _, name := range slices.Sorted(maps.Keys(a.RequestedAttributes)) {
		m := c.Models.Find(s.Attributes[workflow.PlainAttribute(name)].Model)
		scores, err := a.score(name, m, s.Signal(m, workflow.PlainAttribute(name)))
		if err != nil {
			return err
		}
		if scores.SummaryScore != nil || scores.SpanScores != nil {
			response.AttributeScores[name] = scores
		}
	}
	return api.Append(c, &response)
}

// score gives nothing for an attribute that is dropped, or is under its threshold.
func (a *analysis) score(name string, m *roster.Live, signal *workflow.Signal) (scores AttributeScores, err error) {
	asked, drop := a.RequestedAttributes[name], bool(a.DropUnsupportedAttributes)
	switch {
	case !isProbability(asked.ScoreType):
		return scores, api.Invalid(fmt.Sprintf("Requested score type %.100s is not supported by attribute %.100s", asked.ScoreType, name))
	case signal == nil && (!drop || !slices.Contains(known, workflow.PlainAttribute(name))):
		return scores, unknownAttribute(name)
	case !a.isInLanguageOf(m) && !drop:
		return scores, LanguageError{RequestedLanguages: a.Languages, Attribute: name}.problem()
	case signal == nil || !a.isInLanguageOf(m):
		return scores, nil
	}
	verdicts, err := a.judge(m)
	// In an unknown script a low score says nothing, but abuse that was found is abuse. Clients take no score for a zero.
	withheld := func(v roster.Verdict) bool { return v.Unjudged() && !signal.Raised(v.Scores) }
	switch {
	case err != nil, withheld(verdicts[0]) && drop:
		return scores, err
	case withheld(verdicts[0]):
		return scores, LanguageError{DetectedLanguages: a.detected, Attribute: name}.problem()
	}
	scale, fitted := m.Model.Perspective[workflow.PlainAttribute(name)]
	read := func(v roster.Verdict) Score {
		value := signal.Of(v.Scores)
		if fitted && m.Signals.Same(scale.Score, signal.Name) {
			value = scale.Apply(value)
		}
		return Score{number(math.Round(1e6*value) / 1e6), probability}
	}
	if summary := read(verdicts[0]); summary.Value >= asked.ScoreThreshold {
		scores.SummaryScore = &summary
	}
	for i, v := range verdicts[len(verdicts)-len(a.spans):] {
		if score := read(v); score.Value >= asked.ScoreThreshold && !withheld(v) {
			scores.SpanScores = append(scores.SpanScores, SpanScore{a.spans[i].begin, a.spans[i].end, score})
		}
	}
	return scores, nil
}

func (a *analysis) judge(m *roster.Live) (_ []roster.Verdict, err error) {
	if a.verdicts[m] != nil {
		return a.verdicts[m], nil
	}
	comments := []model.Comment{{Text: a.Comment.Text}}
	if m.Model.ContextColumn != "" { // Perspective read none, so only a model that learnt from context gets it
		comments[0].Context = a.parent(a.call.Limits.CommentBytes)
	}
	for i := 0; len(a.spans) > 1 && i < len(a.spans); i++ {
		comments = append(comments, model.Comment{Text: a.spans[i].text, Context: comments[0].Context})
	}
	a.verdicts[m], err = a.call.Judge(m, comments, "comment")
	return a.verdicts[m], err
}

// isInLanguageOf needs only one of the languages named, as many clients always name English.
func (a *About) isInLanguageOf(m *roster.Live) bool {
	return len(a.Languages) == 0 || len(m.Languages) == 0 || slices.ContainsFunc(a.Languages, func(tag string) bool {
		language, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(tag), "_", "-"), "-")
		return language == "" || slices.Contains(m.Languages, language)
	})
}

// isProbability also knows the enum's values by number.
func isProbability(scoreType word) bool {
	return slices.Contains([]word{"", "SCORE_TYPE_UNSPECIFIED", probability, "0", "1"}, scoreType)
}

func (a *About) check() error {
	switch text := a.Comment.Text; {
	case text == "":
		return refuse("COMMENT_EMPTY", "Comment must be non-empty.")
	case len(text) > longestComment:
		return refuse("COMMENT_TOO_LONG", fmt.Sprintf("Comment text was too many bytes. Value (%d) exceeded limit (%d).", len(text), longestComment))
	case a.Comment.Type == "HTML" || a.Comment.Type == "2":
		return api.Invalid("Currently, only 'PLAIN_TEXT' comments are supported")
	case !slices.Contains([]word{"", "TEXT_TYPE_UNSPECIFIED", "PLAIN_TEXT", "0", "1"}, a.Comment.Type):
		return api.Invalid("Unknown text type")
	case a.Context != nil && len(a.Context.Entries) > 0 && a.Context.ArticleAndParentComment != nil:
		return api.Invalid("Context can have either entries or article_and_parent_comment, but both fields were populated.")
	}
	return nil
}

// parent gives the start of the text that the comment answers.
func (a *About) parent(most int) (text string) {
	switch {
	case a.Context == nil:
	case len(a.Context.Entries) > 0:
		text = a.Context.Entries[len(a.Context.Entries)-1].Text
	case a.Context.ArticleAndParentComment != nil:
		text = cmp.Or(a.Context.ArticleAndParentComment.ParentComment.Text, a.Context.ArticleAndParentComment.Article.Text)
	}
	return strings.ToValidUTF8(text[:min(len(text), most)], "")
}

// detect goes by the start of a long comment.
func (a *About) detect(c *api.Call) []string {
	const enough = 512
	return []string{string(c.Models[0].Text.Normalize(a.Comment.Text[:min(len(a.Comment.Text), enough)]).Language)}
}
