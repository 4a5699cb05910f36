// Package native is tameez's own HTTP API.
package native

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/serve/api"
	"github.com/tameez/tameez/internal/serve/roster"
)

// Failure is the body of an error.
type Failure struct {
	Error struct {
		Code    string   `json:"code" doc:"Such as invalid_request, too_large, unknown_model, invalid_api_key or overloaded."`
		Message string   `json:"message"`
		Columns []string `json:"columns,omitempty" nullable:"false" doc:"A file's columns, when text_column must choose among them."`
	} `json:"error"`
}

// Dialect also serves the paths that belong to no API.
var Dialect = &api.Dialect{Shape: reflect.TypeFor[Failure](), Write: func(c *api.Call, p *api.Problem) {
	var f Failure
	f.Error.Code, f.Error.Message = p.Code, p.Message
	if choice, ok := errors.AsType[columnChoice](p.Cause); ok {
		f.Error.Columns = choice
	}
	_ = api.Append(c, &f) // strings always encode
}}

// Routes gives the API's operations.
func Routes() []api.Route {
	return []api.Route{
		{Method: http.MethodPost, Path: "/v1/score", Handle: score, Dialect: Dialect,
			ID: "score", Summary: "Score comments",
			Request: reflect.TypeFor[ScoreRequest](), Response: reflect.TypeFor[ScoreResponse]()},
		{Method: http.MethodPost, Path: "/v1/score/file", Handle: newFiles().score, Dialect: Dialect,
			ID: "scoreFile", Summary: "Score the rows of a CSV, TSV, JSON, text or xlsx file, which may be gzipped",
			Takes: "application/octet-stream", Query: fileQuery, Response: reflect.TypeFor[FileResponse]()},
		{Method: http.MethodGet, Path: "/v1/models", Handle: listModels, Dialect: Dialect,
			ID: "listModels", Summary: "List the models, with their labels, thresholds and policies",
			Response: reflect.TypeFor[ModelsResponse]()},
	}
}

func findModel(c *api.Call, name string) (*roster.Live, error) {
	if m := c.Models.Find(name); m != nil {
		return m, nil
	}
	return nil, &api.Problem{Status: http.StatusNotFound, Code: "unknown_model",
		Message: fmt.Sprintf("there is no model %.100q: choose from %s", name, c.Models.Names())}
}

// ModelsResponse lists the models. The first answers a request that names none.
type ModelsResponse struct {
	Models []Model `json:"models" nullable:"false" doc:"The first answers a request that names none."`
	Limits Limits  `json:"limits"`
}

// Limits are those that a client can keep to.
type Limits struct {
	BodyBytes    int `json:"body_bytes"`
	CommentBytes int `json:"comment_bytes"`
	Batch        int `json:"batch"`
	FileRows     int `json:"file_rows"`
}

// Model describes one model.
type Model struct {
	Name            string             `json:"name"`
	Hash            string             `json:"hash" doc:"It changes with anything that changes a score or a label."`
	Recipe          string             `json:"recipe"`
	Kind            model.Kind         `json:"kind" enum:"two_classes,many_classes,several_labels"`
	Labels          []string           `json:"labels" nullable:"false" doc:"Of two classes the positive one is first."`
	Attributes      []string           `json:"attributes" nullable:"false" doc:"Finer scores, which never decide the label."`
	Harmless        string             `json:"harmless,omitempty" doc:"The one of many classes that raises no alarm."`
	Thresholds      map[string]float64 `json:"thresholds" doc:"The model's own, for each score that has one, risk included. Many classes race instead."`
	ClassThresholds []float64          `json:"class_thresholds,omitempty" nullable:"false" doc:"One for each of many classes. The highest ratio of score to threshold wins their race."`
	Harms           []string           `json:"harms" nullable:"false" doc:"The scores that risk is the highest of. Of many classes that is risk itself."`
	Policy          []Rule             `json:"policy" nullable:"false"`
	Scripts         []string           `json:"scripts" nullable:"false" doc:"ISO 15924 codes of the scripts that it learnt. A checkpoint lists none."`
	Languages       []string           `json:"languages" nullable:"false" doc:"Empty if they are not known."`
	Features        []string           `json:"features" nullable:"false" doc:"The fields of meta that it reads."`
	ReadsContext    bool               `json:"reads_context"`
	Batched         bool               `json:"batched" doc:"It is costly: requests share its calls, and weighing words takes seconds."`
	ExplainBytes    int                `json:"explain_bytes" doc:"The most text and context that a request for an explanation may hold."`
}

// Rule is one line of a policy.
type Rule struct {
	Score  string  `json:"score" doc:"A label, an attribute or risk."`
	Review float64 `json:"review,omitzero" doc:"Absent if the model's label decides."`
	Block  float64 `json:"block,omitzero" doc:"Absent if this score blocks nothing."`
}

func listModels(c *api.Call) error {
	response := ModelsResponse{Limits: Limits{c.Limits.BodyBytes, c.Limits.CommentBytes, c.Limits.Batch, c.Limits.FileRows}}
	for _, live := range c.Models {
		m := live.Model
		shown := Model{Name: live.Name, Hash: live.Hash, Recipe: m.Recipe.Name, Kind: m.Kind, Labels: m.Labels, Attributes: m.Attributes,
			Harmless: m.Harmless, Thresholds: map[string]float64{}, Scripts: m.Scripts, Languages: live.Languages,
			Features: m.Recipe.FeatureColumns(), ReadsContext: m.ReadsContext(), Batched: live.Batched(), ExplainBytes: explainBytes(live)}
		for _, signal := range live.Signals.All {
			if signal.Threshold > 0 {
				shown.Thresholds[signal.Name] = signal.Threshold
			}
		}
		if m.Kind == model.ManyClasses {
			shown.ClassThresholds = m.Thresholds
		}
		for _, harm := range live.Signals.Harms {
			shown.Harms = append(shown.Harms, harm.Name)
		}
		for _, rule := range live.Policy {
			shown.Policy = append(shown.Policy, Rule{rule.Signal.Name, rule.Review, rule.Block})
		}
		response.Models = append(response.Models, shown)
	}
	return api.Append(c, &response)
}
