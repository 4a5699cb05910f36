package hub

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func wantMissing(t *testing.T, name string) {
	t.Helper()
	if _, err := read(t, testID, name, Options{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%s: got %v, want it to be missing", name, err)
	}
}

// wantFailure expects one line with a remedy and no secret, which cannot pass for a missing file.
func wantFailure(t *testing.T, id, name, want string) {
	t.Helper()
	_, err := read(t, id, name, Options{})
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%s: got %v, want %q", name, err, want)
	} else if line := err.Error(); !strings.Contains(line, want) || !strings.Contains(line, "; ") ||
		strings.Contains(line, "\n") || strings.Contains(line, testToken) || strings.Contains(line, "secret") {
		t.Errorf("got %q, want %q", line, want)
	}
}

func TestIsID(t *testing.T) {
	for _, id := range []string{"a/b", "Org_1/model-v2.1", "a/b@main", "a/b@refs/pr/7", "a/b@" + testCommit} {
		if !IsID(id) {
			t.Errorf("%q is an id", id)
		}
	}
	for _, id := range []string{"", "a", "a/", "/a", "./a", "../a", "a/b/c", "a/b--c", "a/b.git", "a/b c", `a\b/c`, "~/a", "a/b@", "a/b@../c", "a/b@/c", "a/b@.", "a/b@c\n"} {
		if IsID(id) {
			t.Errorf("%q is not an id", id)
		}
	}
}

func TestWritesTheStandardLayoutAndThenNeedsNoNetwork(t *testing.T) {
	w := newWorld(t)
	useAll := func() {
		for name := range testFiles {
			wantFile(t, name)
		}
		wantMissing(t, "sub/absent.json")
	}
	useAll()
	for path, want := range map[string]string{
		"refs/main":                    testCommit,
		"blobs/" + weightsHash:         testWeights,
		"blobs/" + gitHash(testConfig): testConfig,
		"snapshots/" + testCommit + "/1_Pooling/a b#.json":      "{}",
		".no_exist/" + testCommit + "/sub/absent.json":          "",
		"../.locks/models--org--model/" + weightsHash + ".lock": "",
	} {
		if got, err := os.ReadFile(w.path(path)); err != nil || string(got) != want {
			t.Errorf("%s: got %d bytes, %v", path, len(got), err)
		}
	}
	if target, _ := os.Readlink(w.path("snapshots/" + testCommit + "/" + weightsName)); target != filepath.FromSlash("../../blobs/"+weightsHash) {
		t.Errorf("the weights link to %q", target)
	}
	w.hub.seen("")
	useAll()
	if n := len(w.hub.seen("")); n > 0 {
		t.Errorf("%d requests for a cached model", n)
	}
}

func TestRevisions(t *testing.T) {
	w := newWorld(t)
	for _, revision := range []string{testCommit, "v1.0", "refs/pr/7"} {
		repo, err := Open(t.Context(), testID+"@"+revision, Options{})
		if err != nil || repo.ID != testID || repo.Commit != testCommit || exists(w.path("refs/"+revision)) == (revision == testCommit) {
			t.Errorf("%s: got %+v, %v", revision, repo, err)
		}
	}
	wantFailure(t, testID+"@v2", "config.json", "no such revision")
	wantFailure(t, "org/other", "config.json", "no such model")
	wantFailure(t, "model", "config.json", "ORG/NAME")
}

func TestFollowsARenamedModelWithTheToken(t *testing.T) {
	w := newWorld(t)
	t.Setenv("HF_TOKEN", testToken)
	w.hub.fail(func(answer http.ResponseWriter, r *http.Request) bool {
		rest, isOld := strings.CutPrefix(r.URL.Path, "/old/name/")
		return isOld && answerWith(http.StatusTemporaryRedirect, "Location", "/"+testID+"/"+rest)(answer, r)
	})
	if got, err := read(t, "old/name", "config.json", Options{}); err != nil || got != testConfig || slices.Contains(w.hub.seen("Authorization"), "") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTheTokenGoesOnlyToTheHub(t *testing.T) {
	for name, c := range map[string]struct{ variable, value, want string }{
		"variable":  {"HF_TOKEN", testToken, "Bearer " + testToken},
		"file":      {"HF_TOKEN", "", "Bearer saved"},
		"no file":   {"HF_TOKEN_PATH", "testdata/none", ""},
		"anonymous": {"HF_HUB_DISABLE_IMPLICIT_TOKEN", "yes", ""},
	} {
		w := newWorld(t)
		put(t, filepath.Join(w.home, "token"), "saved\r\n")
		t.Setenv(c.variable, c.value)
		wantFile(t, weightsName)
		atHub, atStorage := slices.Compact(w.hub.seen("Authorization")), w.storage.seen("Authorization")
		if !slices.Equal(atHub, []string{c.want}) || !slices.Equal(atStorage, []string{""}) {
			t.Errorf("%s: the hub saw %q and the storage %q", name, atHub, atStorage)
		}
	}
}

func TestExplainsRefusals(t *testing.T) {
	w := newWorld(t)
	t.Setenv("HF_TOKEN", testToken)
	t.Setenv("HF_HUB_ETAG_TIMEOUT", "0.05")
	w.hub.fail(func(_ http.ResponseWriter, r *http.Request) bool { <-r.Context().Done(); return true })
	wantFailure(t, testID, "config.json", "no answer in 50ms")
	t.Setenv("HF_HUB_ETAG_TIMEOUT", "")
	for want, fault := range map[string]fault{
		"accept its terms":     answerWith(http.StatusForbidden, "X-Error-Code", "GatedRepo"),
		"your token is valid":  answerWith(http.StatusUnauthorized, "X-Error-Message", testToken),
		"refuses access":       answerWith(http.StatusForbidden),
		"busy or down":         answerWith(http.StatusServiceUnavailable),
		"as a hub does":        answerWith(http.StatusOK),
		"did not answer with":  answerWith(http.StatusOK, "X-Repo-Commit", "../../"+testCommit[6:]),
		"a hash and a size":    answerWith(http.StatusOK, "X-Repo-Commit", testCommit, "Content-Length", "2", "Etag", "../../"+weightsHash[6:]),
		"too many redirects":   answerWith(http.StatusFound, "Location", "/again?secret"),
		"failed to parse Loca": answerWith(http.StatusFound, "Location", "/%zz"+testToken),
	} {
		w.hub.fail(fault)
		wantFailure(t, testID, "config.json", want)
	}
	w.hub.Close()
	wantFailure(t, testID, "config.json", "check the network")
	t.Setenv("HF_HUB_OFFLINE", "1")
	wantFailure(t, testID, "config.json", "HF_HUB_OFFLINE is set")
}

func TestOfflineUsesTheCacheAndAsksNothing(t *testing.T) {
	w := newWorld(t)
	wantFile(t, "config.json")
	w.hub.fail(func(http.ResponseWriter, *http.Request) bool { t.Error("a request was made"); return true })
	for _, c := range []struct {
		id, file string
		want     error
	}{{testID, "config.json", nil}, {testID, "model.safetensors", ErrNotCached}, {testID + "@other", "config.json", ErrNotCached}} {
		if _, err := read(t, c.id, c.file, Options{Offline: true}); !errors.Is(err, c.want) {
			t.Errorf("%s of %s: got %v", c.file, c.id, err)
		}
	}
}

func TestNamesStayInsideTheSnapshot(t *testing.T) {
	newWorld(t)
	for _, name := range []string{"../../refs/main", "/config.json", `..\config.json`, ".", ""} {
		if _, err := read(t, testID, name, Options{}); !errors.Is(err, fs.ErrInvalid) {
			t.Errorf("%q: got %v", name, err)
		}
	}
}

func TestBelievesABare404OnlyFromAMirrorThatHasTheCommit(t *testing.T) {
	w := newWorld(t)
	wantFile(t, "config.json")
	w.hub.fail(answerWith(http.StatusNotFound))
	wantFailure(t, testID, "modules.json", "no such model")
	w.hub.fail(func(answer http.ResponseWriter, r *http.Request) bool {
		return strings.HasSuffix(r.URL.Path, "modules.json") && answerWith(http.StatusNotFound)(answer, r)
	})
	wantMissing(t, "modules.json")
}

func TestACacheOfUnknownCompleteness(t *testing.T) {
	const classifier = `{"architectures":["BertForSequenceClassification"]}`
	for name, c := range map[string]struct {
		config, cached, listed string
		missing, unknown       string
	}{
		"a classifier that transformers fetched": {
			config: classifier, cached: "pytorch_model.bin tokenizer.json",
			missing: "model.safetensors model.safetensors.index.json vocab.txt added_tokens.json modules.json model.json", unknown: "tokenizer_config.json",
		},
		"an encoder that transformers fetched": {
			config: testConfig, cached: "model.safetensors vocab.txt",
			missing: "tokenizer.json", unknown: "modules.json added_tokens.json sentence_bert_config.json",
		},
		"a word list that leaves no room for added tokens": {
			config: `{"vocab_size":1}`, cached: "vocab.txt",
			missing: "added_tokens.json special_tokens_map.json",
		},
		"an encoder that sentence-transformers fetched": {
			config: testConfig, cached: "modules.json 1_Pooling/config.json",
			missing: "config_sentence_transformers.json 2_Normalize/config.json", unknown: "2_Dense/config.json",
		},
		"a whole model, which is no adapter": {
			config: classifier, cached: "model.safetensors",
			missing: "adapter_config.json", unknown: "adapter_model.safetensors",
		},
		"an adapter that PEFT fetched": {
			config: testConfig, cached: "adapter_config.json adapter_model.bin",
			missing: "adapter_model.safetensors adapter_model.safetensors.index.json model.json",
		},
		"an interrupted download": {
			config: testConfig, cached: "modules.json",
			unknown: "model.safetensors tokenizer.json 1_Pooling/config.json config_sentence_transformers.json",
		},
		"a download with a listing": {
			config: classifier, cached: "pytorch_model.bin", listed: `"modules.json":{"size":1},"model.safetensors":{}`,
			missing: "tokenizer_config.json model.safetensors", unknown: "modules.json",
		},
	} {
		for _, offline := range []string{"1", ""} {
			t.Run(name, func(t *testing.T) {
				w := newWorld(t)
				w.hub.fail(answerWith(http.StatusBadGateway))
				t.Setenv("HF_HUB_OFFLINE", offline)
				put(t, w.path("refs/main"), testCommit)
				put(t, w.path("trees/"+testCommit+".json"), `{"format_version":1,"files":{`+c.listed+`}}`)
				for name := range strings.FieldsSeq("config.json " + c.cached) {
					put(t, w.path("snapshots/"+testCommit+"/"+name), c.config)
				}
				for name := range strings.FieldsSeq(c.missing) {
					wantMissing(t, name)
				}
				for name := range strings.FieldsSeq(c.unknown) {
					wantFailure(t, testID, name, name)
				}
				if exists(w.path(".no_exist")) || offline != "" && w.hub.seen("") != nil {
					t.Error("a guess was saved, or a request made offline")
				}
			})
		}
	}
}

func TestACacheThatCannotBeWritten(t *testing.T) {
	w := newWorld(t)
	wantFile(t, "config.json")
	for _, folder := range []string{"../.locks", ".no_exist", "refs/refs"} { // files in their way stop even root
		os.RemoveAll(w.path(folder))
		put(t, w.path(folder), "")
	}
	if got, err := read(t, testID+"@refs/pr/7", "config.json", Options{}); err != nil || got != testConfig {
		t.Errorf("got %q, %v", got, err)
	}
	wantMissing(t, "modules.json")
	wantFailure(t, testID, weightsName, "set HF_HUB_CACHE")
}

func TestFindsTheCacheAsPythonDoes(t *testing.T) {
	home := emptyHome(t)
	t.Setenv("USERPROFILE", home)
	t.Setenv("HF_HOME", "")
	for _, c := range []struct{ variable, value, want string }{ // each outranks those before it
		{"HOME", home, ".cache/huggingface/hub"},
		{"XDG_CACHE_HOME", home + "/xdg", "xdg/huggingface/hub"},
		{"HF_HOME", "~/hf", "hf/hub"},
		{"HUGGINGFACE_HUB_CACHE", "$HOME/old", "old"},
		{"HF_HUB_CACHE", home + "/$NOT_SET_HERE", "$NOT_SET_HERE"},
	} {
		t.Setenv(c.variable, c.value)
		if s, err := readSettings(); err != nil || filepath.Clean(s.cacheDir) != filepath.Join(home, c.want) {
			t.Errorf("%s: got %q, %v", c.variable, s.cacheDir, err)
		}
	}
}
