package openai

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/serve/api"
)

// ModerationRequest is the body of a request.
type ModerationRequest struct {
	_     struct{} `additionalProperties:"true"`
	Input input    `json:"input"`
	Model string   `json:"model,omitempty" doc:"One of OpenAI's names, which all mean the first model, or the name of one of the server's."`
}

// TextPart is the one kind of part that can be scored.
type TextPart struct {
	Type string  `json:"type" enum:"text"`
	Text *string `json:"text" nullable:"false"`
}

// input is a string, a list of strings, or a list of parts, which make one input together.
type input struct {
	comments []model.Comment
	parts    bool
}

var errInput = api.Invalid(`"input" must be a string, a list of strings, or a list of {"type":"text","text":...}`)

func (in *input) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '[' {
		return in.add(d)
	}
	_, err := d.ReadToken()
	for in.parts = d.PeekKind() == '{'; err == nil && d.PeekKind() != ']'; {
		err = in.add(d)
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return err
}

func (in *input) add(d *jsontext.Decoder) error {
	if !in.parts {
		token, err := d.ReadToken()
		if err == nil && token.Kind() != '"' {
			return errInput
		} else if err == nil {
			in.comments = append(in.comments, model.Comment{Text: token.String()})
		}
		return err
	}
	var part TextPart
	switch err := json.UnmarshalDecode(d, &part); {
	case err != nil:
		return err
	case part.Type == "image_url":
		return api.Invalid("this server scores no images, and a zero would pass them as safe: send the text alone")
	case part.Type != "text" || part.Text == nil:
		return errInput
	}
	in.comments = append(in.comments, model.Comment{Text: *part.Text})
	return nil
}

func (input) Schema(r huma.Registry) *huma.Schema {
	text := &huma.Schema{Type: huma.TypeString}
	listOf := func(items *huma.Schema) *huma.Schema {
		return &huma.Schema{Type: huma.TypeArray, Items: items, MinItems: new(1)}
	}
	return &huma.Schema{OneOf: []*huma.Schema{text, listOf(text), listOf(r.Schema(reflect.TypeFor[TextPart](), true, ""))}}
}
