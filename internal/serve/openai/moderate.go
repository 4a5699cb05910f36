package openai

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/serve/answer"
	"github.com/tameez/tameez/internal/serve/api"
	"github.com/tameez/tameez/internal/serve/roster"
	"github.com/tameez/tameez/internal/table"
	"github.com/tameez/tameez/internal/workflow"
)

// ModerationResponse describes what moderate writes.
type ModerationResponse struct {
	ID       string       `json:"id"`
	Model    string       `json:"model" doc:"The name that was asked for."`
	Hash     string       `json:"model_hash"`
	Unscored []string     `json:"unscored_categories" nullable:"false" doc:"No model scores these, so their zeros say nothing."`
	Results  []Moderation `json:"results" nullable:"false"`
}

// Moderation describes what a result's append writes.
type Moderation struct {
	Flagged    bool                `json:"flagged" doc:"The action is review or block."`
	Action     string              `json:"action" enum:"allow,review,block"`
	Warning    string              `json:"warning,omitempty" enum:"empty,unknown_script,no_context"`
	Categories map[string]bool     `json:"categories" minProperties:"13"`
	Scores     map[string]float64  `json:"category_scores" minProperties:"13"`
	Applied    map[string][]string `json:"category_applied_input_types" minProperties:"13" doc:"Empty for a category that was not judged."`
}

// source is where a category's score comes from. Its signal is nil if there is none.
type source struct {
	model  *roster.Live
	signal *workflow.Signal
}

type result struct {
	action  roster.Action
	warning catalog.Warning
	flags   [len(categories)]bool
	scores  [len(categories)]float64
}

func (s Settings) moderate(c *api.Call) error {
	var r ModerationRequest
	if err := api.Decode(c, &r, api.Lenient); err != nil {
		return err
	}
	if len(r.Input.comments) == 0 {
		return errInput
	} else if len(r.Input.comments) > c.Limits.Batch {
		return api.TooLarge("the input", c.Limits.Batch, "texts")
	}
	main, err := r.find(c.Models)
	if err != nil {
		return err
	}
	var sources [len(categories)]source
	models := []*roster.Live{main}
	for i, category := range categories {
		m := main
		if name := s.Categories[category].Model; name != "" {
			m = c.Models.Find(name)
		}
		if sources[i] = (source{m, s.Signal(m, category)}); !slices.Contains(models, m) {
			models = append(models, m)
		}
	}
	results := make([]result, len(r.Input.comments))
	for _, m := range models {
		verdicts, err := c.Judge(m, r.Input.comments, "input")
		if err != nil {
			return err
		}
		for i, v := range verdicts {
			if r.Input.parts {
				results, i = results[:1], 0
			}
			results[i].add(m, v, &sources)
		}
	}
	c.Out = r.appendResponse(c.Out, main, results, &sources)
	return nil
}

func (r *ModerationRequest) find(models roster.Lineup) (*roster.Live, error) {
	m := models.Find(r.Model)
	if m == nil && slices.Contains(modelNames, r.Model) {
		m = models[0]
	}
	switch {
	case m == nil:
		return nil, &api.Problem{Status: http.StatusBadRequest, Code: "model_not_found",
			Message: fmt.Sprintf("there is no model %.100q: choose from %s, %s", r.Model, modelNames[0], models.Names())}
	case m.Policy == nil:
		return nil, api.Invalid(fmt.Sprintf("the model %s flags nothing, as none of its labels is known to be a harm: serve it with a policy", m.Name))
	}
	return m, nil
}

// add takes in a verdict. The worst of a result's verdicts counts.
func (r *result) add(m *roster.Live, v roster.Verdict, sources *[len(categories)]source) {
	if r.action = max(r.action, v.Action); r.warning == "" || v.Unjudged() {
		r.warning = v.Warning
	}
	for i, from := range sources {
		if from.model != m || from.signal == nil {
			continue
		}
		// The overall score carries the policy's decision. A finer one is raised only beside that, as clients expect.
		raised := from.signal == m.Signals.Risk() || m.Policy.Flags(from.signal, v.Scores)
		r.scores[i], r.flags[i] = max(r.scores[i], v.Read(from.signal)), r.flags[i] || raised && v.Action != roster.Allow
		if r.flags[i] { // a model without a policy goes by its own labels
			r.action = max(r.action, roster.Review)
		}
	}
}

func (r *ModerationRequest) appendResponse(out []byte, m *roster.Live, results []result, sources *[len(categories)]source) []byte {
	out = append(append(append(out, `{"id":"modr-`...), rand.Text()...), `","model":`...)
	out = append(table.AppendJSONString(out, cmp.Or(r.Model, modelNames[0])), `,"model_hash":"`...)
	out = append(append(out, m.Hash...), `","unscored_categories":[`...)
	comma := ""
	for i, from := range sources {
		if from.signal == nil {
			out, comma = table.AppendJSONString(append(out, comma...), categories[i]), ","
		}
	}
	out, comma = append(out, `],"results":[`...), ""
	for i := range results {
		out, comma = results[i].append(append(out, comma...), sources), ","
	}
	return append(out, "]}"...)
}

func (r *result) append(out []byte, sources *[len(categories)]source) []byte {
	out = strconv.AppendBool(append(out, `{"flagged":`...), r.action >= roster.Review)
	if out = append(append(append(out, `,"action":"`...), r.action.String()...), '"'); r.warning != "" {
		out = table.AppendJSONString(append(out, `,"warning":`...), string(r.warning))
	}
	out = appendEach(out, "categories", func(out []byte, i int) []byte { return strconv.AppendBool(out, r.flags[i]) })
	out = appendEach(out, "category_scores", func(out []byte, i int) []byte { return answer.AppendScore(out, r.scores[i], answer.Places) })
	out = appendEach(out, "category_applied_input_types", func(out []byte, i int) []byte {
		if sources[i].signal == nil || r.warning == catalog.UnknownScript {
			return append(out, "[]"...)
		}
		return append(out, `["text"]`...)
	})
	return append(out, '}')
}

// appendEach writes a field that has a value for each category.
func appendEach(out []byte, field string, value func(out []byte, category int) []byte) []byte {
	out = append(append(out, `,"`...), field...)
	opening := `":{"`
	for i, category := range categories {
		out, opening = value(append(append(append(out, opening...), category...), `":`...), i), `,"`
	}
	return append(out, '}')
}
