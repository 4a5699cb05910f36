package table

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

type cells = [][]string

// result is all that a caller learns from a file.
type result struct {
	Columns  []string
	Rows     cells
	JSON     []string // each row's cells as JSON, joined by commas
	Layout   Layout
	Describe string
	Notes    string
	Err      string
}

// load reads content from a file called name, or from a pipe if name is "-".
func load(t testing.TB, name, content string, o Options) result {
	t.Helper()
	if name == "-" {
		return loadPipe(t, strings.NewReader(content), o)
	}
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return loadPath(t, path, o)
}

func loadPipe(t testing.TB, pipe io.Reader, o Options) result {
	t.Helper()
	o.Stdin = pipe
	return loadPath(t, "-", o)
}

func loadPath(t testing.TB, path string, o Options) (got result) {
	t.Helper()
	r, err := Open(path, o)
	if err != nil {
		return result{Err: err.Error()}
	}
	defer r.Close()
	got = result{Columns: r.Columns(), Layout: r.Layout(), Describe: r.Describe()}
	for {
		row, err := r.Read()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				got.Err = err.Error()
			}
			got.Notes = strings.Join(r.Notes(), "\n")
			return got
		}
		if row.Number != len(got.Rows)+1 || len(row.Cells) != len(got.Columns) {
			t.Fatalf("row %d has the number %d, and %d cells for %d columns", len(got.Rows)+1, row.Number, len(row.Cells), len(got.Columns))
		}
		var values []byte
		for i := range row.Cells {
			values = append(row.AppendJSON(values, i), ',')
		}
		got.Rows, got.JSON = append(got.Rows, row.Cells), append(got.JSON, string(values[:len(values)-1]))
	}
}

func (r result) wantRows(t *testing.T, want cells) {
	t.Helper()
	if r.Err != "" || !reflect.DeepEqual(r.Rows, want) {
		t.Errorf("got rows %q and error %q, want rows %q", r.Rows, r.Err, want)
	}
}

func (r result) wantError(t *testing.T, parts ...string) {
	t.Helper()
	wantParts(t, r.Err, parts...)
	if strings.Contains(r.Err, "\n") {
		t.Errorf("the error %q is more than one line", r.Err)
	}
}

func wantParts(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q lacks %q", got, part)
		}
	}
}

func gzipped(t testing.TB, content string) string {
	t.Helper()
	var b bytes.Buffer
	return written(t, &b, gzip.NewWriter(&b), content)
}

func zstded(t testing.TB, content string) string {
	t.Helper()
	var b bytes.Buffer
	z, err := zstd.NewWriter(&b)
	if err != nil {
		t.Fatal(err)
	}
	return written(t, &b, z, content)
}

func written(t testing.TB, b *bytes.Buffer, w io.WriteCloser, content string) string {
	t.Helper()
	_, err := io.WriteString(w, content)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
