package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const partSize = 100_000

// sendPart promises the rest of the weights, and sends only some.
func sendPart(w http.ResponseWriter, r *http.Request) {
	var from int
	w.Header().Set("Content-Length", fmt.Sprint(len(testWeights)))
	if _, err := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-", &from); err == nil {
		w.Header().Set("Content-Length", fmt.Sprint(len(testWeights)-from))
		w.Header().Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", from, len(testWeights)-1, len(testWeights)))
		w.WriteHeader(http.StatusPartialContent)
	}
	_, _ = io.WriteString(w, testWeights[from:from+partSize])
	w.(http.Flusher).Flush()
}

func breakOff(w http.ResponseWriter, r *http.Request) bool {
	sendPart(w, r)
	return true
}

func stall(w http.ResponseWriter, r *http.Request) bool {
	sendPart(w, r)
	<-r.Context().Done()
	return true
}

func once(f fault) fault {
	var isSpent atomic.Bool
	return func(w http.ResponseWriter, r *http.Request) bool { return !isSpent.Swap(true) && f(w, r) }
}

func corrupt(w http.ResponseWriter, r *http.Request) bool {
	serve(w, r, strings.ToUpper(testWeights))
	return true
}

func TestDownloadsSurvive(t *testing.T) {
	ignoreRange := func(w http.ResponseWriter, _ *http.Request) bool {
		_, _ = io.WriteString(w, testWeights)
		return true
	}
	for name, c := range map[string]struct {
		left     string
		fault    fault
		requests int
	}{
		"a connection that breaks again and again": {"", breakOff, len(testWeights) / partSize},
		"a stalled connection":                     {"", once(stall), 2},
		"a busy server":                            {"", once(answerWith(http.StatusTooManyRequests)), 2},
		"one corrupt answer":                       {"", once(corrupt), 2},
		"a server without ranges":                  {testWeights[:9], ignoreRange, 1},
		"a server with wrong ranges":               {testWeights[:9], once(answerWith(http.StatusPartialContent)), 2},
		"a corrupt part":                           {"rubbish", nil, 2},
		"a part that is too long":                  {testWeights + "!", nil, 1},
		"a part that is whole":                     {testWeights, nil, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "1")
			put(t, w.path("blobs/"+weightsHash+".incomplete"), c.left)
			w.storage.fail(c.fault)
			wantFile(t, weightsName)
			if got := w.storage.seen("Range"); len(got) != c.requests {
				t.Errorf("asked for %q", got)
			}
		})
	}
}

func TestAFailedDownloadLeavesNoFile(t *testing.T) {
	w := newWorld(t)
	for want, fault := range map[string]fault{
		"checksum":     corrupt,
		"busy or down": answerWith(http.StatusBadGateway),
		"no such":      answerWith(http.StatusNotFound),
		"connection to": func(w http.ResponseWriter, r *http.Request) bool { // never gets further
			r.Header.Del("Range")
			return breakOff(w, r)
		},
	} {
		w.storage.fail(fault)
		wantFailure(t, testID, weightsName, want)
		if exists(w.path("blobs/"+weightsHash)) || exists(w.path("snapshots")) || exists(w.path(".no_exist")) {
			t.Errorf("%s: the cache took it for an answer", want)
		}
	}
}

func TestRepairsALinkToADeletedBlob(t *testing.T) {
	w := newWorld(t)
	wantFile(t, weightsName)
	os.Remove(w.path("blobs/" + weightsHash))
	wantFile(t, weightsName)
}

func TestCopiesInPlaceOfLinks(t *testing.T) {
	w := newWorld(t)
	t.Setenv("HF_HUB_DISABLE_SYMLINKS", "true")
	put(t, w.path("blobs/"+gitHash(testConfig)), testConfig)
	for name, isOld := range map[string]bool{"config.json": true, weightsName: false} {
		wantFile(t, name)
		if info, err := os.Lstat(w.path("snapshots/" + testCommit + "/" + name)); err != nil || !info.Mode().IsRegular() {
			t.Errorf("%s (its blob was cached: %v): got %v, %v", name, isOld, info, err)
		}
	}
	if !exists(w.path("blobs/"+gitHash(testConfig))) || exists(w.path("blobs/"+weightsHash)) {
		t.Error("an old blob must stay, and a new one must not be kept twice")
	}
}

func TestReportsProgressUnlessToldNotTo(t *testing.T) {
	for quiet, wantsReports := range map[string]bool{"": true, "1": false} {
		newWorld(t)
		t.Setenv("HF_HUB_DISABLE_PROGRESS_BARS", quiet)
		var left []int64
		_, err := read(t, testID, weightsName, Options{Progress: func(_ string, done, total int64) { left = append(left, total-done) }})
		slices.Reverse(left)
		if err != nil || (len(left) > 2) != wantsReports || wantsReports && (left[0] != 0 || left[1] == 0 || !slices.IsSorted(left)) {
			t.Errorf("got %v, %v", left, err)
		}
	}
}

func TestCancellingStopsADownload(t *testing.T) {
	newWorld(t).storage.fail(stall)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	repo, err := Open(ctx, testID, Options{Progress: func(string, int64, int64) { cancel() }})
	if err == nil {
		_, err = repo.Open(weightsName)
	}
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

const childVariable = "HUB_TEST_CHILD"

// TestMain lets the test binary act as another process that downloads the weights.
func TestMain(m *testing.M) {
	if os.Getenv(childVariable) == "" {
		os.Exit(m.Run())
	}
	repo, err := Open(context.Background(), testID, Options{})
	if err == nil {
		_, err = repo.Open(weightsName)
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func child(t *testing.T, wrapper ...string) *exec.Cmd {
	line := slices.Concat(wrapper, os.Args[:1])
	command := exec.CommandContext(t.Context(), line[0], line[1:]...)
	command.Env = append(os.Environ(), childVariable+"=1")
	return command
}

func TestTwoProcessesDownloadOnce(t *testing.T) {
	for _, isKilled := range []bool{false, true} {
		w, weWait := newWorld(t), make(chan struct{})
		w.storage.fail(once(func(answer http.ResponseWriter, r *http.Request) bool {
			sendPart(answer, r)
			select {
			case <-weWait:
				_, _ = io.WriteString(answer, testWeights[partSize:])
			case <-r.Context().Done():
			}
			return true
		}))
		other := child(t)
		if err := other.Start(); err != nil {
			t.Fatal(err)
		}
		waitForSize(t, w.path("blobs/"+weightsHash+".incomplete"), partSize)
		act, want := func() { close(weWait) }, []string{""}
		if isKilled {
			act, want = func() { _ = other.Process.Kill() }, []string{"", fmt.Sprintf("bytes=%d-", partSize)}
		}
		got, err := read(t, testID, weightsName, Options{Note: func(string) { act() }})
		if ranges := w.storage.seen("Range"); err != nil || got != testWeights || !slices.Equal(ranges, want) || (other.Wait() != nil) != isKilled {
			t.Errorf("killed %v: got %d bytes from %q, %v", isKilled, len(got), ranges, err)
		}
	}
}

func waitForSize(t *testing.T, path string, size int64) {
	for range 6000 {
		if info, err := os.Stat(path); err == nil && info.Size() == size {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatalf("%s never reached %d bytes", path, size)
}
