package modeltest

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tameez/tameez/internal/model"
)

// testdata is written by bench/reference/pipeline.py.
//
//go:embed testdata
var testdata embed.FS

// Checkpoint is the files of a tiny BERT that knows the words of Rows, and reads 16 tokens at once.
type Checkpoint fstest.MapFS

// TwoClasses answers clean or abusive.
func TwoClasses() Checkpoint { return checkpoint("testdata/two/") }

// ManyClasses answers threat, clean or insult, and gives vectors of length one.
func ManyClasses() Checkpoint { return checkpoint("testdata/many/") }

// SeveralLabels is ManyClasses with a sigmoid for each label.
func SeveralLabels() Checkpoint {
	return ManyClasses().With("config.json", "problem_type", `"multi_label_classification"`)
}

func checkpoint(dir string) Checkpoint {
	c := Checkpoint{}
	_ = fs.WalkDir(testdata, "testdata", func(name string, _ fs.DirEntry, _ error) error { // it is embedded
		if data, err := testdata.ReadFile(name); err == nil && strings.HasPrefix(name, dir) {
			c[name[len(dir):]] = &fstest.MapFile{Data: data}
		}
		return nil
	})
	return c
}

// Open implements fs.FS.
func (c Checkpoint) Open(name string) (fs.File, error) { return fstest.MapFS(c).Open(name) }

// With sets a key of one of the JSON files, and returns c.
func (c Checkpoint) With(file, key, value string) Checkpoint {
	var object map[string]json.RawMessage
	err := json.Unmarshal(c[file].Data, &object)
	if object[key] = json.RawMessage(value); err == nil {
		c[file].Data, err = json.Marshal(object)
	}
	if err != nil {
		panic(err)
	}
	return c
}

// WithNaN spoils the last weight of the file, one of the head's, and returns c.
func (c Checkpoint) WithNaN() Checkpoint {
	weights := c["model.safetensors"].Data
	binary.LittleEndian.PutUint32(weights[len(weights)-4:], math.Float32bits(float32(math.NaN())))
	return c
}

// Answers is what transformers' pipeline and sentence-transformers make of some comments.
type Answers struct {
	Comments           []model.Comment
	Two, Many, Several []map[string]float64
	Vectors            [][]float32
}

// Reference gives the answers for the tiny checkpoints, with long texts cut.
func Reference(t testing.TB) (a Answers) {
	data, err := testdata.ReadFile("testdata/answers.json")
	if err == nil {
		err = json.Unmarshal(data, &a)
	}
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// Commit is the only commit of each model on a Hub.
const Commit = "0123456789abcdef0123456789abcdef01234567"

// Hub serves checkpoints by id until the test ends, and returns its address for HF_ENDPOINT.
func Hub(t testing.TB, models map[string]Checkpoint) string {
	routes := http.NewServeMux()
	routes.HandleFunc("/{org}/{name}/resolve/{revision}/{file...}", func(w http.ResponseWriter, r *http.Request) {
		missing := func(code string) {
			w.Header().Set("X-Error-Code", code)
			w.WriteHeader(http.StatusNotFound)
		}
		w.Header().Set("X-Repo-Commit", Commit)
		c, revision := models[r.PathValue("org")+"/"+r.PathValue("name")], r.PathValue("revision")
		switch file := c[r.PathValue("file")]; {
		case c == nil:
			missing("RepoNotFound")
		case revision != "main" && revision != Commit:
			missing("RevisionNotFound")
		case file == nil:
			missing("EntryNotFound")
		default:
			w.Header().Set("Etag", fmt.Sprintf(`"%x"`, sha256.Sum256(file.Data)))
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(file.Data))
		}
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL
}
