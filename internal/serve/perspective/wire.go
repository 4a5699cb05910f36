package perspective

import (
	"errors"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/serve/api"
)

// AnalyzeCommentRequest is the body of comments:analyze.
type AnalyzeCommentRequest struct {
	_ struct{} `additionalProperties:"true"`
	About
	RequestedAttributes       map[string]AttributeParameters `json:"requestedAttributes"`
	SpanAnnotations           boolean                        `json:"spanAnnotations,omitempty" doc:"Also score each sentence."`
	DoNotStore                boolean                        `json:"doNotStore,omitempty" doc:"An analysed comment is never stored."`
	DropUnsupportedAttributes boolean                        `json:"dropUnsupportedAttributes,omitempty"`
}

// About is the fields that both requests have.
type About struct {
	Comment     TextEntry `json:"comment"`
	Context     *Context  `json:"context,omitempty"`
	Languages   list      `json:"languages,omitempty"`
	ClientToken word      `json:"clientToken,omitempty"`
	SessionID   word      `json:"sessionId,omitempty"`
	CommunityID word      `json:"communityId,omitempty"`
}

// TextEntry is a comment, or a part of its context.
type TextEntry struct {
	Text string `json:"text"`
	Type word   `json:"type,omitempty" enum:"TEXT_TYPE_UNSPECIFIED,PLAIN_TEXT"`
}

// Context holds one of its two fields.
type Context struct {
	Entries                 []TextEntry              `json:"entries,omitempty"`
	ArticleAndParentComment *ArticleAndParentComment `json:"articleAndParentComment,omitempty"`
}

// ArticleAndParentComment is the context of a comment under an article.
type ArticleAndParentComment struct {
	Article       TextEntry `json:"article,omitzero"`
	ParentComment TextEntry `json:"parentComment,omitzero"`
}

// AttributeParameters adjust one attribute.
type AttributeParameters struct {
	ScoreType      word   `json:"scoreType,omitempty" enum:"SCORE_TYPE_UNSPECIFIED,PROBABILITY"`
	ScoreThreshold number `json:"scoreThreshold,omitempty" doc:"Scores below it are left out."`
}

// AnalyzeCommentResponse is the answer of comments:analyze.
type AnalyzeCommentResponse struct {
	AttributeScores   map[string]AttributeScores `json:"attributeScores,omitempty"`
	Languages         []string                   `json:"languages"`
	ClientToken       word                       `json:"clientToken,omitempty"`
	DetectedLanguages []string                   `json:"detectedLanguages"`
}

// AttributeScores are one attribute's scores.
type AttributeScores struct {
	SpanScores   []SpanScore `json:"spanScores,omitempty"`
	SummaryScore *Score      `json:"summaryScore,omitempty"`
}

// SpanScore is the score of a part of a comment.
type SpanScore struct {
	Begin int   `json:"begin" doc:"In UTF-16 code units."`
	End   int   `json:"end"`
	Score Score `json:"score"`
}

// Score is a probability.
type Score struct {
	Value number `json:"value"`
	Type  word   `json:"type,omitempty" enum:"SCORE_TYPE_UNSPECIFIED,PROBABILITY"`
}

// SuggestCommentScoreRequest is the body of comments:suggestscore.
type SuggestCommentScoreRequest struct {
	_ struct{} `additionalProperties:"true"`
	About
	AttributeScores map[string]AttributeScores `json:"attributeScores"`
}

// SuggestCommentScoreResponse is the answer of comments:suggestscore.
type SuggestCommentScoreResponse struct {
	ClientToken        word     `json:"clientToken,omitempty"`
	DetectedLanguages  []string `json:"detectedLanguages"`
	RequestedLanguages []string `json:"requestedLanguages,omitempty"`
}

// Google's parser takes a value in any form that it can read, and clients have come to rely on that.
type (
	// word is a string, or a number such as that of an enum's value.
	word string
	// boolean and number may be in quotes.
	boolean bool
	number  float64
	// list may be its one item.
	list []string
)

var errForm = errors.New("wrong form")

func (w *word) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	token, err := d.ReadToken()
	switch kind := token.Kind(); {
	case err != nil, kind == 'n':
	case kind == '{', kind == '[':
		return errForm
	default:
		*w = word(token.String())
	}
	return err
}

func (b *boolean) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	w := word("false")
	if err := w.UnmarshalJSONFrom(d); err != nil {
		return err
	}
	value, err := strconv.ParseBool(string(w))
	*b = boolean(value)
	return err
}

func (n *number) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	w := word("0")
	if err := w.UnmarshalJSONFrom(d); err != nil {
		return err
	}
	value, ok := dataset.Number(string(w))
	if *n = number(value); !ok {
		return errForm
	}
	return nil
}

func (l *list) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '"' {
		return json.UnmarshalDecode(d, (*[]string)(l))
	}
	*l = make(list, 1)
	return json.UnmarshalDecode(d, &(*l)[0])
}

// anyCase lets snake_case stand for camelCase.
var anyCase = json.JoinOptions(api.Lenient, json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true))

func decode[T any](c *api.Call, into *T) error {
	err := api.Decode(c, into, anyCase)
	if p, ok := errors.AsType[*api.Problem](err); ok && errors.Is(p.Cause, api.ErrSyntax) {
		*into, c.Body = *new(T), tighten(c.Body)
		return api.Decode(c, into, anyCase)
	}
	return err
}
