package serve

import (
	"fmt"
	"testing"

	"github.com/tameez/tameez/internal/model/modeltest"
)

func TestModerations(t *testing.T) {
	s := start(t, "")
	risk := s.ask(scorePath, texts(abuse)).at("results.0.risk")
	s.ask(moderationsPath, `{"input":"`+abuse+`"}`).has("model", `"omni-moderation-latest"`,
		"results.0.flagged", "true", "results.0.categories.harassment", "true", "results.0.category_scores.harassment", risk,
		"results.0.category_applied_input_types.hate", `["text"]`, "results.0.category_applied_input_types.self-harm", "[]",
		"unscored_categories.0", `"hate/threatening"`, "unscored_categories.9", `"violence/graphic"`)
	s.ask(moderationsPath, fmt.Sprintf(`{"model":"text-moderation-stable","input":[%q,%q,%q]}`, kind, abuse, bengali)).has(
		"model", `"text-moderation-stable"`, "results.0.flagged", "false", "results.0.categories.harassment", "false", "results.1.flagged", "true",
		"results.2.flagged", "true", "results.2.warning", `"unknown_script"`, "results.2.category_scores.hate", "0.500000",
		"results.2.category_applied_input_types.hate", "[]")
	s.ask(moderationsPath, fmt.Sprintf(`{"input":[{"type":"text","text":%q},{"type":"text","text":%q},{"type":"text","text":%[1]q}]}`, kind, abuse)).has(
		"results.0.flagged", "true", "results.0.category_scores.harassment", risk, "results.1", "")

	s.post(moderationsPath, `{"input":[{"type":"text","text":"a"},{"type":"image_url","image_url":{"url":"data:,"}}]}`).is(400, "no images")
	s.post(moderationsPath, `{"input":"a","model":"gpt"}`).is(400, `"code":"model_not_found"`)
	for _, input := range []string{`null`, `[]`, `3`, `[3]`, `["a",{"type":"text","text":"b"}]`, `[{"type":"text"}]`, `[{"type":"text","text":"b"},"a"]`, `["a"`} {
		s.post(moderationsPath, `{"input":`+input+`}`).is(400, `"type":"invalid_request_error"`)
	}
}

func TestACategoryFromAnotherModel(t *testing.T) {
	s := start(t, fmt.Sprintf(`
models: [{name: main, path: builtin}, {name: other, path: %q, policy: {threat: {review: 0.000001}}}]
openai: {categories: {violence: {model: other, label: threat}}}`, folder(t, modeltest.ManyClasses())))
	want := s.ask(scorePath, `{"model":"other","texts":["nice video"]}`).at("results.0.scores.threat")
	s.ask(moderationsPath, `{"input":"nice video"}`).has("results.0.category_scores.violence", want,
		"results.0.categories.violence", "true", "results.0.flagged", "true", "results.0.categories.harassment", "false")
}
