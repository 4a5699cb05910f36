package hub

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	testID      = "org/model"
	testCommit  = "0123456789abcdef0123456789abcdef01234567"
	testToken   = "hf_not_a_real_token"
	weightsName = "model.safetensors"
	testConfig  = `{"architectures":["BertModel"]}`
)

var (
	testWeights = strings.Repeat("weights, ", 100_000)
	weightsHash = fmt.Sprintf("%x", sha256.Sum256([]byte(testWeights)))
	testFiles   = map[string]string{"config.json": testConfig, "1_Pooling/a b#.json": "{}", "empty": "", weightsName: testWeights}
)

func gitHash(contents string) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(contents), contents)))
}

// fault may answer a request in place of a server, and says whether it did.
type fault func(w http.ResponseWriter, r *http.Request) bool

// server records its requests.
type server struct {
	*httptest.Server
	mutex    sync.Mutex
	requests []*http.Request
	fault    fault
}

func newServer(t *testing.T, handle http.HandlerFunc) *server {
	s := &server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		s.requests = append(s.requests, r)
		fault := s.fault
		s.mutex.Unlock()
		if fault == nil || !fault(w, r) {
			handle(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *server) fail(f fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.fault = f
}

// seen returns one header of each request since the last call.
func (s *server) seen(header string) (values []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, r := range s.requests {
		values = append(values, r.Header.Get(header))
	}
	s.requests = nil
	return values
}

// world is a hub, the storage on another port to which it redirects for weights, and an empty home.
type world struct {
	hub, storage *server
	home         string
}

func newWorld(t *testing.T) *world {
	w := &world{home: emptyHome(t)}
	w.storage = newServer(t, func(answer http.ResponseWriter, r *http.Request) { serve(answer, r, testWeights) })
	w.hub = newServer(t, w.resolve)
	t.Setenv("HF_ENDPOINT", w.hub.URL+"/")
	t.Setenv("HF_HUB_ETAG_TIMEOUT", "")
	t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "")
	before := firstPause
	firstPause = time.Millisecond
	t.Cleanup(func() { firstPause = before })
	return w
}

// emptyHome keeps a test away from the user's own cache, token and choices.
func emptyHome(t *testing.T) string {
	for name := range strings.FieldsSeq(`HF_HUB_CACHE HUGGINGFACE_HUB_CACHE XDG_CACHE_HOME HF_TOKEN HUGGING_FACE_HUB_TOKEN HF_TOKEN_PATH
		HF_HUB_OFFLINE TRANSFORMERS_OFFLINE HF_HUB_DISABLE_IMPLICIT_TOKEN HF_HUB_DISABLE_PROGRESS_BARS HF_HUB_DISABLE_SYMLINKS`) {
		t.Setenv(name, "")
		os.Unsetenv(name)
	}
	home := t.TempDir()
	t.Setenv("HF_HOME", home)
	return home
}

func serve(w http.ResponseWriter, r *http.Request, contents string) {
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(contents))
}

// answerWith is a fault that gives a status, with pairs of a header and its value.
func answerWith(status int, headers ...string) fault {
	return func(w http.ResponseWriter, _ *http.Request) bool {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		return true
	}
}

func (w *world) resolve(answer http.ResponseWriter, r *http.Request) {
	rest, isModel := strings.CutPrefix(r.URL.EscapedPath(), "/"+testID+"/resolve/")
	revision, _, _ := strings.Cut(rest, "/")
	name := strings.TrimPrefix(r.URL.Path, "/"+testID+"/resolve/"+strings.ReplaceAll(revision, "%2F", "/")+"/")
	contents, isFile := testFiles[name]
	switch {
	case !isModel:
		answerWith(http.StatusUnauthorized, "X-Error-Code", "RepoNotFound")(answer, r)
	case !slices.Contains([]string{"main", "v1.0", "refs%2Fpr%2F7", testCommit}, revision):
		answerWith(http.StatusNotFound, "X-Error-Code", "RevisionNotFound")(answer, r)
	case !isFile:
		answerWith(http.StatusNotFound, "X-Error-Code", "EntryNotFound", "X-Repo-Commit", testCommit)(answer, r)
	case name == weightsName:
		answerWith(http.StatusFound, "X-Repo-Commit", testCommit, "X-Linked-Etag", `"`+weightsHash+`"`,
			"X-Linked-Size", fmt.Sprint(len(contents)), "Location", w.storage.URL+"/blob?signature=secret")(answer, r)
	default:
		answer.Header().Set("X-Repo-Commit", testCommit)
		answer.Header().Set("Etag", `W/"`+gitHash(contents)+`"`)
		serve(answer, r, contents)
	}
}

func (w *world) path(name string) string {
	return filepath.Join(w.home, "hub", "models--org--model", name)
}

func put(t *testing.T, path, contents string) {
	if err := writeFile(path, strings.NewReader(contents)); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, id, name string, o Options) (string, error) {
	repo, err := Open(t.Context(), id, o)
	if err != nil {
		return "", err
	}
	data, err := fs.ReadFile(repo, name)
	return string(data), err
}

func wantFile(t *testing.T, name string) {
	t.Helper()
	if got, err := read(t, testID, name, Options{}); err != nil || got != testFiles[name] {
		t.Errorf("%s: got %d bytes, %v", name, len(got), err)
	}
}
