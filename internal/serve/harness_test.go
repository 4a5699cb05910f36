package serve

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/serve/roster"
)

const (
	abuse   = "what a fucking idiot"
	kind    = "thank you, lovely song"
	bengali = "আমি ভাল আছি"
	testKey = "a-key-made-up-for-these-tests"

	scorePath, filePath, moderationsPath = "/v1/score", "/v1/score/file", "/v1/moderations"
	analyzePath, suggestPath             = "/v1alpha1/comments:analyze", "/v1alpha1/comments:suggestscore"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func folder(t testing.TB, c modeltest.Checkpoint) string {
	dir := filepath.Join(t.TempDir(), "tiny")
	must(t, os.CopyFS(dir, c))
	return dir
}

// running is a server on loopback. Each of its JSON answers is checked against its own OpenAPI document.
type running struct {
	*Server
	t       testing.TB
	reload  chan os.Signal
	stop    context.CancelFunc
	stopped sync.WaitGroup
	schemas *jsonschema.Compiler

	mu     sync.Mutex
	logged bytes.Buffer
}

func (r *running) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.logged.Write(line)
}

func (r *running) logs() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.logged.String()
}

func open(ctx context.Context, spec roster.Spec) (*catalog.Model, error) {
	if spec.Path == catalog.BuiltinName {
		return catalog.Builtin()
	}
	return catalog.Open(ctx, spec.Path, catalog.Options{})
}

func listen(t testing.TB, yaml string) (r *running, err error) {
	settings := DefaultSettings()
	settings.Addr, settings.Models = "127.0.0.1:0", []roster.Spec{{Name: "default", Path: catalog.BuiltinName}}
	if err := settings.Read(write(t, yaml)); err != nil {
		return nil, err
	} else if err := settings.Validate(); err != nil {
		return nil, err
	}
	r = &running{t: t, reload: make(chan os.Signal)}
	r.Server, err = Listen(t.Context(), settings, Options{Open: open, Log: slog.New(slog.NewTextHandler(r, nil)), Reload: r.reload})
	return r, err
}

// start serves with the given settings. prepare may change the server first.
func start(t testing.TB, yaml string, prepare ...func(*Server)) *running {
	t.Helper()
	r, err := listen(t, yaml)
	must(t, err)
	for _, change := range prepare {
		change(r.Server)
	}
	ctx, stop := context.WithCancel(t.Context())
	r.stop = stop
	r.stopped.Go(func() {
		if err := r.Serve(ctx); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(r.stopped.Wait)
	described, err := r.openAPI()
	must(t, err)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(described))
	must(t, err)
	r.schemas = jsonschema.NewCompiler()
	must(t, r.schemas.AddResource("urn:openapi", document))
	return r
}

// conform checks a body against the schema at a place within an operation.
func (r *running) conform(method, path, place string, body []byte) error {
	schema, err := r.schemas.Compile(fmt.Sprintf("urn:openapi#/paths/%s/%s/%s/content/application~1json/schema",
		strings.ReplaceAll(path, "/", "~1"), strings.ToLower(method), place))
	must(r.t, err)
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(body))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

type reply struct {
	t testing.TB
	*http.Response
	body string
}

var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// call sends a request, with headers given as names and values in turn.
func (r *running) call(method, target, body string, headers ...string) reply {
	r.t.Helper()
	request, err := http.NewRequest(method, r.URL()+target, strings.NewReader(body))
	must(r.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := client.Do(request)
	must(r.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(r.t, err)
	if route := r.routes[request.URL.Path]; route != nil && route.Method == method && route.ID != "" {
		if response.StatusCode != http.StatusOK {
			must(r.t, r.conform(method, route.Path, "responses/default", answer))
		} else if route.Response != nil {
			must(r.t, r.conform(method, route.Path, "responses/200", answer))
		}
	}
	return reply{r.t, response, string(answer)}
}

func (r *running) get(target string, headers ...string) reply {
	r.t.Helper()
	return r.call(http.MethodGet, target, "", headers...)
}

func (r *running) post(target, body string, headers ...string) reply {
	r.t.Helper()
	return r.call(http.MethodPost, target, body, headers...)
}

// ask posts a request that the document must allow, and that must succeed.
func (r *running) ask(path, body string) reply {
	r.t.Helper()
	must(r.t, r.conform(http.MethodPost, path, "requestBody", []byte(body)))
	return r.post(path, body).is(http.StatusOK)
}

// is checks the status, and that the body holds each of parts.
func (r reply) is(status int, parts ...string) reply {
	r.t.Helper()
	for _, part := range append(parts, "") {
		if r.StatusCode != status || !strings.Contains(r.body, part) {
			r.t.Fatalf("got %d %.2000s\nwant %d with %s", r.StatusCode, r.body, status, part)
		}
	}
	return r
}

// at gives the JSON at a path such as results.0.label, or "".
func (r reply) at(path string) string {
	value := json.RawMessage(r.body)
	for key := range strings.SplitSeq(path, ".") {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		if i, err := strconv.Atoi(key); err == nil && json.Unmarshal(value, &list) == nil && i < len(list) {
			value = list[i]
		} else if json.Unmarshal(value, &object) == nil {
			value = object[key]
		} else {
			return ""
		}
	}
	return string(value)
}

func (r reply) number(path string) float64 {
	r.t.Helper()
	n, err := strconv.ParseFloat(r.at(path), 64)
	must(r.t, err)
	return n
}

// has checks paths and their JSON, given in turn.
func (r reply) has(pairs ...string) reply {
	r.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := r.at(pairs[i]); got != pairs[i+1] {
			r.t.Errorf("%s is %s, want %s, in %.2000s", pairs[i], got, pairs[i+1], r.body)
		}
	}
	return r
}

// stall sends a request for scores but for its last byte. finish sends the given end, and reads the answer.
func (r *running) stall(body string) (finish func(end string) reply) {
	conn, err := net.Dial("tcp", r.listener.Addr().String())
	must(r.t, err)
	r.t.Cleanup(func() { conn.Close() })
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", scorePath, len(body), body[:len(body)-1])
	must(r.t, err)
	return func(end string) reply {
		defer conn.Close()
		_, err := io.WriteString(conn, end)
		must(r.t, err)
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		must(r.t, err)
		answer, err := io.ReadAll(response.Body)
		must(r.t, err)
		return reply{r.t, response, string(answer)}
	}
}

func (r *running) await(what string, holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("waited in vain for %s; the log is\n%s", what, r.logs())
		}
	}
}

func texts(all ...string) string {
	list, _ := json.Marshal(all)
	return `{"texts":` + string(list) + `}`
}
