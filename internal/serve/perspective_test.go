package serve

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/table"
)

func analysis(text, attributes, more string) string {
	return fmt.Sprintf(`{"comment":{"text":%q},"requestedAttributes":{%s}%s}`, text, attributes, more)
}

const toxicity, toxicityValue = `"TOXICITY":{}`, "attributeScores.TOXICITY.summaryScore.value"

func TestAnalyze(t *testing.T) {
	s := start(t, "")
	own := s.ask(scorePath, texts("tu bilkul gadha hai"))
	r := s.ask(analyzePath, analysis("tu bilkul gadha hai", toxicity+`,"IDENTITY_ATTACK_EXPERIMENTAL":{},"THREAT":{"scoreThreshold":0.9}`,
		`,"languages":["en"],"clientToken":"t","doNotStore":true`)).has("languages", `["en"]`, "detectedLanguages", `["hi-Latn"]`, "clientToken", `"t"`,
		"attributeScores.TOXICITY.spanScores.0.begin", "0", "attributeScores.TOXICITY.spanScores.0.end", "19", "attributeScores.THREAT", "")
	if r.number(toxicityValue) != own.number("results.0.scores.abusive") ||
		r.number("attributeScores.IDENTITY_ATTACK_EXPERIMENTAL.summaryScore.value") != own.number("results.0.scores.identity_hate") {
		t.Errorf("got %s for %s", r.body, own.body)
	}
	for _, loose := range []string{
		`{comment: {text: 'tu bilkul gadha hai'}, languages: "hi", requestedAttributes: {TOXICITY:{},} }`,
		`{"comment":{"text":"tu bilkul gadha hai","type":1},"requested_attributes":{"TOXICITY":{"score_threshold":"0.1"}},"do_not_store":"true","session_id":7,"context":null}`,
	} {
		s.post(analyzePath, loose).is(200).has(toxicityValue, r.at(toxicityValue))
	}

	r = s.ask(analyzePath, analysis("😀 "+kind+". "+abuse+". "+bengali, toxicity, `,"spanAnnotations":true`)).has(
		"attributeScores.TOXICITY.spanScores.1.begin", "27", "attributeScores.TOXICITY.spanScores.1.end", "49", "attributeScores.TOXICITY.spanScores.2", "")
	if r.number("attributeScores.TOXICITY.spanScores.0.score.value") > 0.2 || r.number("attributeScores.TOXICITY.spanScores.1.score.value") < 0.9 {
		t.Errorf("the spans are %s", r.body)
	}
	s.ask(analyzePath, analysis(strings.Repeat("a", 20480), toxicity, ""))
	s.ask(analyzePath, analysis(kind, toxicity+`,"FLIRTATION":{}`, `,"dropUnsupportedAttributes":true`)).has("attributeScores.FLIRTATION", "")
	s.ask(analyzePath, analysis(bengali, toxicity, `,"dropUnsupportedAttributes":true`)).has("attributeScores", "")
}

func TestPerspectivesErrors(t *testing.T) {
	s := start(t, "limits: {body_bytes: 30000}")
	for _, c := range [][3]string{
		{analysis("", toxicity, ""), "COMMENT_EMPTY", "non-empty"},
		{analysis(strings.Repeat("क", 6827), toxicity, ""), "COMMENT_TOO_LONG", "Value (20481) exceeded limit (20480)"},
		{analysis(strings.Repeat("a", 30000), toxicity, ""), "INVALID_REQUEST", "30000 bytes"},
		{analysis(kind, "", ""), "NO_REQUESTED_ATTRIBUTES", "Missing requested_attributes"},
		{analysis(kind, toxicity+`,"SEVERE_TOXICITY":{}`, ""), "INVALID_REQUEST", "Unknown requested attribute: SEVERE_TOXICITY"},
		{analysis(kind, `"TOXICTY":{}`, `,"dropUnsupportedAttributes":true`), "INVALID_REQUEST", "Unknown requested attribute"},
		{analysis(kind, `"TOXICITY":{"scoreType":"RAW"}`, ""), "INVALID_REQUEST", "score type RAW"},
		{analysis(bengali, toxicity, `,"languages":["en"]`), "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE", `"detectedLanguages":["und-Beng"],"attribute":"TOXICITY"`},
		{analysis("bonjour", toxicity, `,"languages":["fr"]`), "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE", `"requestedLanguages":["fr"]`},
		{analysis(kind, toxicity, `,"context":{"entries":[{"text":"a"}],"articleAndParentComment":{}}`), "INVALID_REQUEST", "both fields"},
		{analysis(kind, toxicity, `,"spanAnnotations":"maybe"`), "INVALID_REQUEST", "true or false"},
		{`{"comment":{"text":"a","type":"HTML"}}`, "INVALID_REQUEST", "PLAIN_TEXT"},
		{`{comment`, "INVALID_REQUEST", "not valid JSON"},
	} {
		s.post(analyzePath, c[0]).is(400, c[2]).has("error.code", "400", "error.status", `"INVALID_ARGUMENT"`, "error.details.0.errorType", `"`+c[1]+`"`)
	}
}

func TestAbuseBesideAnUnknownScriptIsScored(t *testing.T) {
	r := start(t, "").ask(analyzePath, analysis("fucking idiot "+strings.Repeat(bengali, 2), toxicity, `,"languages":["en_US"],"dropUnsupportedAttributes":true`))
	if r.number(toxicityValue) < 0.5 {
		t.Errorf("it scores %v", r.number(toxicityValue))
	}
}

func TestAttributesFollowTheSettingsAndTheModelsScales(t *testing.T) {
	m, err := catalog.LoadFS(modeltest.TwoClasses())
	must(t, err)
	halved := catalog.OldScale{Score: "risk", Cuts: []float64{0, 1, 1}}
	m.Perspective = map[string]catalog.OldScale{"SEVERE_TOXICITY": halved}
	dir := filepath.Join(t.TempDir(), "m")
	must(t, m.Save(dir))
	s := start(t, fmt.Sprintf(`
models: [{name: fitted, path: %q}, {name: other, path: builtin}]
perspective: {attributes: {SEXUALLY_EXPLICIT: {model: other, label: obscene}, INSULT: {model: other}}}`, dir))
	other := s.ask(scorePath, `{"model":"other","texts":["idiot yaar"]}`)
	r := s.ask(analyzePath, analysis("idiot yaar", toxicity+`,"SEVERE_TOXICITY":{},"SEXUALLY_EXPLICIT":{},"INSULT":{}`, ""))
	for attribute, want := range map[string]float64{"SEVERE_TOXICITY": r.number(toxicityValue) / 2,
		"SEXUALLY_EXPLICIT": other.number("results.0.scores.obscene"), "INSULT": other.number("results.0.scores.insult")} {
		if got := r.number("attributeScores." + attribute + ".summaryScore.value"); math.Abs(got-want) > 2e-6 {
			t.Errorf("%s is %v, want %v", attribute, got, want)
		}
	}
}

func suggestion(text, scores string) string {
	return fmt.Sprintf(`{"comment":{"text":%q},"attributeScores":{%s},"clientToken":"t","communityId":"films"}`, text, scores)
}

func TestSuggestionsAreStoredForTraining(t *testing.T) {
	start(t, "").ask(suggestPath, suggestion(kind, `"TOXICITY":{"summaryScore":{"value":0}}`)).has("clientToken", `"t"`)

	path := filepath.Join(t.TempDir(), "feedback.jsonl")
	s := start(t, fmt.Sprintf("perspective: {feedback: %q, feedback_bytes: 1000}", path))
	s.ask(suggestPath, suggestion(kind, `"INSULT":{"summaryScore":{"value":0}}`))
	s.ask(suggestPath, suggestion("😀 ok. idiot", `"TOXICITY":{"summaryScore":{"value":0.8},"spanScores":[{"begin":7,"end":12,"score":{"value":1}}]}`))
	for _, bad := range []string{``, `"TOXICITY":{}`, `"text":{"summaryScore":{"value":1}}`, `"TOXICITY":{"summaryScore":{"value":2}}`,
		`"TOXICITY":{"spanScores":[{"begin":1,"end":99,"score":{"value":1}}]}`,
		`"TOXICITY":{"summaryScore":{"score":1}}`, `"TOXICITY":{"spanScores":[{"begin":0,"end":2}]}`} {
		s.post(suggestPath, suggestion(kind, bad)).is(400)
	}
	s.post(suggestPath, suggestion(strings.Repeat("a", 1000), `"TOXICITY":{"summaryScore":{"value":0}}`)).is(507)

	stored, err := table.Load(t.Context(), []string{path}, table.Options{Want: table.Want{Labels: []string{"TOXICITY"}}}, func(string) {})
	must(t, err)
	task, _, err := dataset.Infer(stored, dataset.Choices{})
	must(t, err)
	set, _, err := dataset.Bind(stored, task, nil, nil)
	must(t, err)
	if got := fmt.Sprint(task.Labels[0], set.Targets.Data, set.Comments[0].Text, set.Len()); got != "TOXICITY[1 0.8]idiot2" {
		t.Errorf("train would read %s", got)
	}
	if info, err := os.Stat(path); err != nil || os.PathSeparator == '/' && info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
}

func TestDiscoveryPointsAtThisServer(t *testing.T) {
	const path = "/$discovery/rest?version=v1alpha1"
	s := start(t, "hosts: [mod.example]")
	s.get(path).is(200).has("rootUrl", `"`+s.URL()+`/"`, "resources.comments.methods.analyze.path", `"v1alpha1/comments:analyze"`,
		"schemas.AnalyzeCommentRequest.properties.comment.$ref", `"TextEntry"`)
	s.get(path, "Host", "mod.example", "X-Forwarded-Proto", "https").has("rootUrl", `"https://mod.example/"`)
	s.get(path + "2").is(404)
	start(t, "perspective: {url: 'https://mod.example/p'}").get(path).has("rootUrl", `"https://mod.example/p/"`)
}

func TestEachPartOfABatchIsGuardedAndAnswered(t *testing.T) {
	s := start(t, "key_file: "+write(t, testKey))
	part := func(id int, target, text string) string {
		return fmt.Sprintf("--b\nContent-Type: application/http\nContent-ID: <x + %d>\n\nPOST %s HTTP/1.1\n\n%s\n", id, target, analysis(text, toxicity, ""))
	}
	send := func(parts ...string) reply {
		return s.post("/batch", strings.Join(parts, "")+"--b--\n", "Content-Type", "multipart/mixed; boundary=b")
	}
	keyed := analyzePath + "?key=" + testKey
	send(part(1, keyed, strings.Repeat("ठीक ", 1000)), part(2, keyed, ""), part(3, analyzePath, kind)).is(200,
		"<response-x + 3>", "HTTP/1.1 200 OK", `"end":4000`, "COMMENT_EMPTY", "HTTP/1.1 401")
	send(part(1, analyzePath, kind)).is(401)
	send(part(1, keyed, kind), part(2, "/batch", kind)).is(400)
}
