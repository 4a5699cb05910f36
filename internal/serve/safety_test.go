package serve

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/tameez/tameez/internal/serve/api"
)

func TestSettingsThatCannotWork(t *testing.T) {
	for yaml, says := range map[string]string{
		"addr: ':0'":                           "needs an API key",
		"hosts: ['a:80']":                      "no scheme or port",
		"addr: 8080":                           "not HOST:PORT",
		"\nlimits: {bach: 3}":                  "line 2",
		"limits: {batch: 0}":                   "limits.batch must be above zero",
		"drain: 1s\n---\ndrain: 2s":            "more than one document",
		"key_file: " + write(t, "# none yet"):  "holds no key",
		"key_file: " + write(t, "secret"):      "key 1 of the key file is shorter",
		"key_file: secret-given-by-mistake":    "cannot be read",
		"keys: [secret-that-does-not-go-here]": "keys",
		"models: [{name: a, path: builtin}, {name: a, path: builtin}]":                  "two models",
		"models: [{name: a, path: builtin, policy: {abuse: {}}}]":                       "its scores are abusive, clean",
		"models: [{name: a, path: builtin, policy: {risk: {review: 0.8, block: 0.5}}}]": "below review",
		"models: [{name: a, path: builtin, policy: {risk: {block: 90}}}]":               "at most 1",
		"perspective: {attributes: {SPAM: {}}}":                                         "no score for perspective.attributes.SPAM",
		"perspective: {attributes: {SPAM: {model: spam}}}":                              "not served",
		"perspective: {attributes: {toxicity: {}}}":                                     "like TOXICITY",
		"perspective: {feedback: " + t.TempDir() + "}":                                  "the feedback file",
		"openai: {categories: {spam: {label: insult}}}":                                 "no category",
	} {
		if _, err := listen(t, yaml); err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gave %v, want %q", yaml, err, says)
		}
	}
	t.Setenv(KeysVariable, "")
	if _, err := listen(t, ""); err == nil {
		t.Error("an empty variable opened the server")
	}
}

func TestKeys(t *testing.T) {
	const second, third = "another-made-up-key", "a-third-made-up-key"
	t.Setenv(KeysVariable, testKey)
	file := write(t, "# ours\n"+second+"\r\n")
	s := start(t, "key_file: "+file)
	for path, route := range s.routes {
		open := path == "/" || strings.HasPrefix(path, "/assets/") || strings.HasSuffix(path, "z") || path == "/openapi.json" || path == "/$discovery/rest"
		if got := s.call(route.Method, path+"?key=wrong", "", "Authorization", "Bearer "+testKey+"x"); (got.StatusCode == 401) == open {
			t.Errorf("%s gave %d without a key", path, got.StatusCode)
		}
	}
	body := texts(kind)
	s.post(scorePath+"?key="+testKey, body).is(200)
	s.post(scorePath, body, "Authorization", "bearer "+second).is(200)
	s.post(scorePath, body, "X-Api-Key", second, "Host", "any.example").is(200)
	if r := s.post(scorePath, body, "X-Goog-Api-Key", testKey, "Origin", "https://forum.example").is(200); r.Header.Get("Access-Control-Allow-Origin") != "*" {
		t.Error("a page with a key could not read its answer")
	}
	s.call(http.MethodOptions, analyzePath, "", "Origin", "https://forum.example").is(204)
	s.get("/openapi.json").has("paths./v1/score.post.security.0", `{"bearer":[]}`, "paths./healthz.get.security", "")

	must(t, os.WriteFile(file, nil, 0o600))
	s.reload <- syscall.SIGHUP
	s.await("the bad keys to be refused", func() bool { return strings.Contains(s.logs(), "the old ones stay") })
	s.post(scorePath, body, "X-Api-Key", second).is(200)
	must(t, os.WriteFile(file, []byte(third), 0o600))
	s.reload <- syscall.SIGHUP
	s.await("the new key", func() bool { return s.post(scorePath, body, "X-Api-Key", third).StatusCode == 200 })
	s.post(scorePath, body, "X-Api-Key", second).is(401)
}

func TestAKeylessServerRefusesOtherSites(t *testing.T) {
	s, body := start(t, "hosts: [tameez]"), texts(kind)
	for _, headers := range [][]string{{"Host", "LOCALHOST:1"}, {"Host", "[::1]:80"}, {"Host", "tameez:8080"}, {"Origin", s.URL()},
		{"Sec-Fetch-Site", "same-origin"}, {"Authorization", "Bearer a-key-for-the-old-service"}} {
		s.post(scorePath, body, headers...).is(200)
	}
	for _, headers := range [][]string{{"Host", "other.example"}, {"Host", "127.0.0.1.other.example"}, {"Origin", "https://other.example"},
		{"Origin", "null"}, {"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}} {
		for _, r := range []reply{s.post(scorePath, body, headers...), s.post(suggestPath, body, headers...), s.get("/v1/models", headers...)} {
			if r.is(403).Header.Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("%v could read the answer", headers)
			}
		}
	}
	s.get("/", "Host", "other.example").is(403)
	s.get("/healthz", "Host", "other.example").is(200)
	if page := s.get("/", "Sec-Fetch-Site", "cross-site").is(200); !strings.HasPrefix(page.Header.Get("Content-Security-Policy"), "default-src 'none'") ||
		!strings.HasPrefix(page.Header.Get("Content-Type"), "text/html") {
		t.Errorf("the page has the headers %v", page.Header)
	}
}

func TestLogsAndMetricsHoldNothingOfAClients(t *testing.T) {
	const private = "private"
	s := start(t, "key_file: "+write(t, testKey), func(s *Server) {
		s.routes[filePath].Handle = func(c *api.Call) error { panic(string(c.Body)) }
	})
	key := "?key=" + testKey
	s.post(filePath+key, private).is(500)
	s.post(scorePath+key, texts(private, bengali)).is(200)
	s.post(scorePath+key, `{"texts":["`+private).is(400)
	s.post(scorePath+key+";"+private, texts(private)).is(401)
	s.post(scorePath+key, `{"texts":[],"model":"`+private+`"}`).is(404)
	s.call(strings.ToUpper(private), "/"+private+key, "").is(404)
	metrics := s.get("/metrics"+key).is(200, `tameez_requests_total{route="/v1/score/file",status="500"} 1`, `tameez_requests_total{route="other",status="404"} 1`,
		`tameez_comments_total{action="review",model="default"} 1`, `tameez_warnings_total{model="default",warning="unknown_script"} 1`, "tameez_model_info", "go_goroutines")
	if all := strings.ToLower(s.logs() + metrics.body); strings.Contains(all, private) || strings.Contains(all, testKey) || !strings.Contains(all, "safety_test.go") {
		t.Errorf("the log is\n%s", s.logs())
	}
}

func TestOverloadIsToldToComeBack(t *testing.T) {
	for yaml, status := range map[string]int{"limits: {memory_bytes: 10000}": 429, "limits: {connections: 1}": 503} {
		s := start(t, yaml)
		finish := s.stall(texts(strings.Repeat("a ", 10_000)))
		s.await("the first request", func() bool { return s.budget.Held() > 40_000 })
		for _, path := range []string{scorePath, analyzePath, moderationsPath} {
			if s.post(path, "{}").is(status).Header.Get("Retry-After") == "" {
				t.Error("there is no Retry-After")
			}
		}
		s.get("/healthz").is(200)
		finish("}").is(200)
		s.await("room", func() bool { return s.post(scorePath, texts(kind)).StatusCode == 200 })
	}
}

func TestASlowClientIsCutOff(t *testing.T) {
	start(t, "limits: {slow_client: 500ms}").stall(texts(kind))("").is(408)
}

func TestStoppingFinishesTheRequestsInHand(t *testing.T) {
	s := start(t, "")
	s.get("/readyz").is(200)
	finish := s.stall(texts(kind))
	s.await("the request", func() bool { return s.budget.Held() > 0 })
	s.stop()
	s.await("the stop", s.stopping.Load)
	for path, want := range map[string]int{"/readyz": 503, "/healthz": 200} {
		probe := httptest.NewRecorder()
		if s.ServeHTTP(probe, httptest.NewRequest(http.MethodGet, path, nil)); probe.Code != want {
			t.Errorf("%s gave %d", path, probe.Code)
		}
	}
	finish("}").is(200)
	s.stopped.Wait()
}

func TestTheDocumentListsEveryOperation(t *testing.T) {
	s := start(t, "")
	var document struct {
		Paths map[string]map[string]json.RawMessage
	}
	must(t, json.Unmarshal([]byte(s.get("/openapi.json").is(200).body), &document))
	for path, route := range s.routes {
		if page := path == "/" || strings.HasPrefix(path, "/assets/"); page == (document.Paths[path][strings.ToLower(route.Method)] != nil) {
			t.Errorf("%s is wrongly listed, or missing", path)
		}
		if status := s.call(route.Method, path, "").StatusCode; status != 200 && status != 400 {
			t.Errorf("%s gave %d", path, status)
		}
	}
	if s.conform("POST", scorePath, "requestBody", []byte(`{"text":"a"}`)) == nil ||
		s.conform("POST", scorePath, "responses/200", []byte(`{"model":"","results":[{"label":"","scores":{},"more":1}]}`)) == nil {
		t.Error("the document allows fields that it does not list")
	}
}

func FuzzNoBodyFailsTheServer(f *testing.F) {
	s := start(f, "limits: {body_bytes: 4000}")
	paths := []string{scorePath, analyzePath, suggestPath, moderationsPath, filePath, "/batch"}
	for i, body := range []string{`{"comments":[{"text":"f u c k &amp; #GoHome","meta":{"a":1}}],"include":["explanation","matches","normalized"]}`,
		analysis("a. b", toxicity, `,spanAnnotations:true`), suggestion("ab", `"THREAT":{"spanScores":[{"begin":0,"end":1,"score":{"value":1}}]}`),
		`{"input":[{"type":"text","text":"a"}]}`, "text,id\na,1\n", "--b\n\nPOST " + analyzePath + " HTTP/1.1\n\n{}\n--b--\n"} {
		f.Add(uint8(i), body)
	}
	f.Fuzz(func(t *testing.T, route uint8, body string) {
		path := paths[int(route)%len(paths)]
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, s.URL()+path, strings.NewReader(body))
		r.Header.Set("Content-Type", "multipart/mixed; boundary=b")
		if s.ServeHTTP(w, r); w.Code >= 500 || path != "/batch" && !json.Valid(w.Body.Bytes()) || s.budget.Held() != 0 {
			t.Errorf("got %d %s, holding %d bytes; the log is\n%s", w.Code, w.Body, s.budget.Held(), s.logs())
		}
	})
}
