// Package perspective answers the clients of Google's Perspective API.
package perspective

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/serve/api"
	"github.com/tameez/tameez/internal/serve/roster"
	"github.com/tameez/tameez/internal/workflow"
)

const version = "v1alpha1"

// known lists the attributes that Perspective had, less any ending of _EXPERIMENTAL.
var known = []string{
	"TOXICITY", "SEVERE_TOXICITY", "IDENTITY_ATTACK", "INSULT", "PROFANITY", "THREAT", "SEXUALLY_EXPLICIT", "FLIRTATION",
	"ATTACK_ON_AUTHOR", "ATTACK_ON_COMMENTER", "INCOHERENT", "INFLAMMATORY", "LIKELY_TO_REJECT", "OBSCENE", "SPAM", "UNSUBSTANTIAL",
	"AFFINITY", "COMPASSION", "CURIOSITY", "NUANCE", "PERSONAL_STORY", "REASONING", "RESPECT",
}

// Settings adjust the API.
type Settings struct {
	// Attributes says which score stands for an attribute, where the usual one will not do.
	Attributes map[string]roster.Target `yaml:"attributes"`
	// Feedback is the file that suggested scores are added to, until it holds FeedbackBytes.
	Feedback      string `yaml:"feedback"`
	FeedbackBytes int64  `yaml:"feedback_bytes"`
	// URL is where clients reach the server, if a request's own host does not tell.
	URL string `yaml:"url"`
}

// DefaultSettings store nothing.
func DefaultSettings() Settings { return Settings{FeedbackBytes: 1 << 30} }

// Validate finds what is wrong before any model is loaded.
func (s Settings) Validate() error {
	for _, name := range slices.Sorted(maps.Keys(s.Attributes)) {
		if !isAttribute(name) || workflow.PlainAttribute(name) != name {
			return fmt.Errorf("perspective.attributes: %q is not in capitals, or has an ending that is ignored; write it like TOXICITY", name)
		}
	}
	if u, err := url.Parse(s.URL); s.URL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return errors.New("perspective.url must be like https://moderation.example.com")
	}
	if s.FeedbackBytes <= 0 {
		return errors.New("perspective.feedback_bytes must be above zero")
	}
	return nil
}

func isAttribute(name string) bool {
	return name != "" && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}

// Signal gives the score of m that stands for an attribute, or nil.
func (s Settings) Signal(m *roster.Live, attribute string) *workflow.Signal {
	if label := s.Attributes[attribute].Label; label != "" {
		if scale, fitted := m.Model.Perspective[attribute]; fitted && !m.Signals.Same(scale.Score, label) {
			return nil // the scale would be ignored in silence
		}
		return m.Signals.Find(label)
	} else if scale, fitted := m.Model.Perspective[attribute]; fitted {
		return m.Signals.Find(scale.Score)
	} else if !isAttribute(attribute) {
		return nil
	}
	return m.Signals.ForAttribute(attribute)
}

// Routes gives the API's operations. server answers the requests that a batch holds.
func (s Settings) Routes(server http.Handler) ([]api.Route, error) {
	notes, err := s.openFeedback()
	methods := []api.Route{
		{Method: http.MethodPost, Path: "/" + version + "/comments:analyze", Handle: s.analyze, Dialect: dialect,
			ID: "analyze", Summary: "Score a comment, as Perspective did",
			Request: reflect.TypeFor[AnalyzeCommentRequest](), Response: reflect.TypeFor[AnalyzeCommentResponse]()},
		{Method: http.MethodPost, Path: "/" + version + "/comments:suggestscore", Handle: notes.suggest, Dialect: dialect,
			ID: "suggestscore", Summary: "Suggest scores, which are stored only if the server has a feedback file",
			Request: reflect.TypeFor[SuggestCommentScoreRequest](), Response: reflect.TypeFor[SuggestCommentScoreResponse]()},
	}
	return slices.Concat(methods, []api.Route{
		{Method: http.MethodGet, Path: "/$discovery/rest", Handle: s.discovery(methods), Dialect: dialect, Access: api.Public,
			ID: "discover", Summary: "Describe the two methods to Google's client libraries",
			Query: map[string]string{"version": version}, Gives: "application/json"},
		{Method: http.MethodPost, Path: "/" + batchPath, Handle: batch(server, methods), Dialect: dialect, Inner: firstRequest,
			ID: "batch", Summary: "Answer a batch from Google's client libraries, which may put the key in each part",
			Takes: "multipart/mixed", Gives: "multipart/mixed"},
	}), err
}
