// Package openai answers the clients of OpenAI's moderation API.
package openai

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/serve/api"
	"github.com/tameez/tameez/internal/serve/roster"
	"github.com/tameez/tameez/internal/workflow"
)

var categories = [...]string{
	"harassment", "harassment/threatening", "hate", "hate/threatening", "illicit", "illicit/violent",
	"self-harm", "self-harm/instructions", "self-harm/intent", "sexual", "sexual/minors", "violence", "violence/graphic",
}

// modelNames all mean the first of our models. The first of them is OpenAI's default.
var modelNames = []string{"omni-moderation-latest", "omni-moderation-2024-09-26", "text-moderation-latest", "text-moderation-stable"}

// Settings say which score stands for a category, where the usual one will not do.
type Settings struct {
	Categories map[string]roster.Target `yaml:"categories"`
}

// Validate finds what is wrong before any model is loaded.
func (s Settings) Validate() error {
	for _, name := range slices.Sorted(maps.Keys(s.Categories)) {
		if !slices.Contains(categories[:], name) {
			return fmt.Errorf("openai.categories: there is no category %q: choose from %s", name, strings.Join(categories[:], ", "))
		}
	}
	return nil
}

// Signal gives the score of m that stands for a category, or nil.
func (s Settings) Signal(m *roster.Live, category string) *workflow.Signal {
	if label := s.Categories[category].Label; label != "" {
		return m.Signals.Find(label)
	}
	switch own := m.Signals.Find(category); category {
	case "harassment":
		return cmp.Or(own, m.Signals.Risk())
	case "harassment/threatening":
		return cmp.Or(own, m.Signals.Find("threat"))
	case "hate":
		return cmp.Or(own, m.Signals.Find("identity_hate", "identity_attack"))
	default:
		return own
	}
}

// Routes gives the API's one operation.
func (s Settings) Routes() []api.Route {
	return []api.Route{{Method: http.MethodPost, Path: "/v1/moderations", Handle: s.moderate, Dialect: dialect,
		ID: "createModeration", Summary: "Moderate text, as OpenAI's API does",
		Request: reflect.TypeFor[ModerationRequest](), Response: reflect.TypeFor[ModerationResponse]()}}
}

// ModerationFailure is the body of an error.
type ModerationFailure struct {
	Error struct {
		Message string  `json:"message"`
		Type    string  `json:"type"`
		Param   *string `json:"param"`
		Code    string  `json:"code"`
	} `json:"error"`
}

var dialect = &api.Dialect{Shape: reflect.TypeFor[ModerationFailure](), Write: func(c *api.Call, p *api.Problem) {
	var f ModerationFailure
	f.Error.Message, f.Error.Type, f.Error.Code = p.Message, "invalid_request_error", p.Code
	if p.Status == http.StatusTooManyRequests {
		f.Error.Type, f.Error.Code = "requests", "rate_limit_exceeded"
	} else if p.Status >= http.StatusInternalServerError {
		f.Error.Type = "server_error"
	}
	_ = api.Append(c, &f) // strings always encode
}}
