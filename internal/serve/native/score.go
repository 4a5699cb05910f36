package native

import (
	"fmt"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/serve/answer"
	"github.com/tameez/tameez/internal/serve/api"
	"github.com/tameez/tameez/internal/serve/roster"
)

// ScoreRequest holds either texts or comments.
type ScoreRequest struct {
	Model    string          `json:"model,omitempty" doc:"A model's name. The default is the first."`
	Texts    []*string       `json:"texts,omitempty" doc:"Give either this or comments."`
	Comments []Comment       `json:"comments,omitempty"`
	Include  []string        `json:"include,omitempty" enum:"explanation,matches,normalized" doc:"The fields to add to each result."`
	Explain  *ExplainOptions `json:"explain,omitempty" doc:"How to explain. It implies an explanation."`
}

// Comment is a text with what is known of it.
type Comment struct {
	Text     *string         `json:"text" nullable:"false"`
	Context  string          `json:"context,omitempty" doc:"The text that it answers."`
	Language string          `json:"language,omitempty"`
	Meta     map[string]cell `json:"meta,omitempty" doc:"A value for each of the model's features, null where it is unknown."`
}

// cell is a feature's value, as it would stand in a file.
type cell string

func (c *cell) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	token, err := d.ReadToken()
	switch kind := token.Kind(); {
	case err != nil, kind == 'n':
	case kind == '{', kind == '[':
		return api.Invalid("a value of meta must be a string, a number, true, false or null")
	default:
		*c = cell(token.String())
	}
	return err
}

func (cell) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{AnyOf: []*huma.Schema{{Type: huma.TypeString, Nullable: true}, {Type: huma.TypeNumber}, {Type: huma.TypeBoolean}}}
}

// ScoreResponse describes what score writes.
type ScoreResponse struct {
	Model   string   `json:"model" doc:"The hash of the model that answered."`
	Results []Result `json:"results" nullable:"false" doc:"One for each comment, in order."`
}

// Result describes what appendResults writes.
type Result struct {
	Label   string             `json:"label"`
	Labels  []string           `json:"labels,omitempty" nullable:"false" doc:"Of several labels at once, those past their thresholds."`
	Scores  map[string]float64 `json:"scores"`
	Warning string             `json:"warning,omitempty" enum:"empty,unknown_script,no_context" doc:"Why label and scores should not be taken at their word."`
	Risk    float64            `json:"risk,omitempty" minimum:"0" maximum:"1" doc:"The overall score: 0.5 at least for an unknown script. Absent if the model flags nothing."`
	Action  string             `json:"action,omitempty" enum:"allow,review,block" doc:"The policy's decision: never allow for an unknown script. Absent if there is no policy."`
	Details
}

// strict refuses a misspelt field, which would otherwise be scored as an empty comment.
var strict = json.JoinOptions(api.Lenient, json.RejectUnknownMembers(true))

func score(c *api.Call) error {
	var r ScoreRequest
	if err := api.Decode(c, &r, strict); err != nil {
		return err
	}
	m, err := findModel(c, r.Model)
	if err != nil {
		return err
	}
	comments, err := r.comments(m, c.Limits.Batch)
	if err != nil {
		return err
	}
	wanted, err := r.details(c, m, comments)
	if err != nil {
		return err
	}
	verdicts, err := c.Judge(m, comments, "comment")
	if err != nil {
		return err
	}
	details, err := wanted.of(c, m, comments)
	if err != nil {
		return err
	}
	c.Out = append(c.Out, '{')
	return appendResults(c, m, verdicts, details)
}

func (r *ScoreRequest) comments(m *roster.Live, most int) ([]model.Comment, error) {
	if (r.Texts == nil) == (r.Comments == nil) {
		return nil, api.Invalid(`give either "texts" or "comments", as in {"texts":["tu bilkul gadha hai"]}`)
	}
	count := len(r.Texts) + len(r.Comments)
	if count > most {
		return nil, api.TooLarge("the batch", most, "comments")
	}
	comments := make([]model.Comment, count)
	for i, text := range r.Texts {
		if text == nil {
			return nil, api.Invalid(fmt.Sprintf("text %d is null", i+1))
		}
		comments[i].Text = *text
	}
	for i, given := range r.Comments {
		if given.Text == nil {
			return nil, api.Invalid(fmt.Sprintf(`comment %d has no "text"`, i+1))
		}
		comments[i] = model.Comment{Text: *given.Text, Context: given.Context, Language: given.Language}
	}
	features := m.Model.Recipe.FeatureColumns()
	for i := 0; i < count && len(features) > 0; i++ {
		var given map[string]cell
		if r.Comments != nil {
			given = r.Comments[i].Meta
		}
		comments[i].Meta = map[string]string{}
		for _, column := range features {
			value, ok := given[column]
			if !ok {
				return nil, api.Invalid(fmt.Sprintf(`comment %d lacks the feature %q: put it in "meta", as null if it is unknown`, i+1, column))
			}
			comments[i].Meta[column] = string(value)
		}
	}
	return comments, nil
}

// appendResults ends an answer with the fields of a ScoreResponse. details may be nil.
func appendResults(c *api.Call, m *roster.Live, verdicts []roster.Verdict, details []Details) error {
	risk := m.Signals.Risk()
	c.Out = append(append(append(c.Out, `"model":"`...), m.Hash...), `","results":[`...)
	for i, v := range verdicts {
		if i > 0 {
			c.Out = append(c.Out, ',')
		}
		if c.Out = m.Writer.AppendFields(append(c.Out, '{'), v.Scores, v.Warning); risk != nil {
			c.Out = answer.AppendScore(append(c.Out, `,"risk":`...), v.Read(risk), answer.Places)
		}
		if v.Action != roster.Undecided {
			c.Out = append(append(append(c.Out, `,"action":"`...), v.Action.String()...), '"')
		}
		if details == nil {
			c.Out = append(c.Out, '}')
			continue
		}
		joint := len(c.Out)
		if err := api.Append(c, &details[i]); err != nil {
			return err
		}
		c.Out[joint] = ',' // in place of its opening brace
	}
	c.Out = append(c.Out, "]}"...)
	return nil
}
