//go:build checkpoints

package hub

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const realID = "cross-encoder/ms-marco-MiniLM-L6-v2"

var realFiles = []string{"config.json", "tokenizer.json", weightsName}

// pythonDigests runs huggingface_hub on the cache, and returns the commit and SHA-256 of each file.
func pythonDigests(t *testing.T) string {
	command := exec.CommandContext(t.Context(), os.Getenv("TAMEEZ_PYTHON"),
		append([]string{"../../bench/reference/checkpoints_cache.py", realID}, realFiles...)...)
	command.Stderr = t.Output()
	out, err := command.Output()
	if err != nil {
		t.Fatalf("TAMEEZ_PYTHON must be a Python with huggingface_hub: %v", err)
	}
	return string(out)
}

func ourDigests(t *testing.T) string {
	repo, err := Open(t.Context(), realID, Options{})
	if err != nil {
		t.Fatal(err)
	}
	var digests strings.Builder
	for _, name := range realFiles {
		data, err := fs.ReadFile(repo, name)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&digests, "%s %x\n", repo.Commit, sha256.Sum256(data))
	}
	if _, err := repo.Open("modules.json"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("modules.json: got %v", err)
	}
	return digests.String()
}

func TestSharesTheCacheWithPython(t *testing.T) {
	for name, users := range map[string][2]func(*testing.T) string{
		"Python reads ours": {ourDigests, pythonDigests},
		"we read Python's":  {pythonDigests, ourDigests},
	} {
		t.Run(name, func(t *testing.T) {
			emptyHome(t)
			downloaded := users[0](t)
			t.Setenv("HF_HUB_OFFLINE", "1")
			if cached := users[1](t); cached != downloaded {
				t.Errorf("downloaded\n%s\nand then read\n%s", downloaded, cached)
			}
		})
	}
}
