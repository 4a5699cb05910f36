package tokenize_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/tameez/tameez/internal/text/tokenize"
	"github.com/tameez/tameez/internal/text/tokenize/reference"
)

// The files in testdata, but for texts.json, are written by bench/reference/tokens_tiny.py.

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readTestdata(t testing.TB, path ...string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", filepath.Join(path...)))
	must(t, err)
	return data
}

func awkwardTexts(t testing.TB) (texts []string) {
	must(t, json.Unmarshal(readTestdata(t, "texts.json"), &texts))
	return texts
}

type checkpoint struct {
	name  string
	files fstest.MapFS
}

func tinyCheckpoints(t testing.TB) (all []checkpoint) {
	for line := range bytes.Lines(readTestdata(t, "checkpoints.jsonl")) {
		var listed struct {
			Name  string
			Files map[string]json.RawMessage
		}
		must(t, json.Unmarshal(line, &listed))
		files := fstest.MapFS{}
		for name, content := range listed.Files {
			var shared string
			if json.Unmarshal(content, &shared) == nil {
				content = readTestdata(t, "vocab", shared)
			}
			files[name] = &fstest.MapFile{Data: content}
		}
		all = append(all, checkpoint{listed.Name, files})
	}
	return all
}

func tinyCheckpoint(t testing.TB, name string) checkpoint {
	for _, c := range tinyCheckpoints(t) {
		if c.name == name {
			return c
		}
	}
	t.Fatalf("no checkpoint %s", name)
	return checkpoint{}
}

func (c checkpoint) load(t testing.TB) *tokenize.Tokenizer {
	tokenizer, err := reference.Load(c.files)
	if err != nil {
		t.Fatalf("%s: %v", c.name, err)
	}
	return tokenizer
}

// with gives the files with one replaced, or removed if content is nil.
func (c checkpoint) with(name string, content []byte) fstest.MapFS {
	files := maps.Clone(c.files)
	if files[name] = (&fstest.MapFile{Data: content}); content == nil {
		delete(files, name)
	}
	return files
}
