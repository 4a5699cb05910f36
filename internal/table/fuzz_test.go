package table

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// FuzzOpen holds that any bytes give valid rows or one line of error, however they are timed.
func FuzzOpen(f *testing.F) {
	for _, seed := range []string{
		header + body, body, "Title\r\rid;text\r1;\"a\rb\"", "id\ttext\n1\t\"a\n2\tb\"\n", "sep=|\ntext|x\na|b", "hello, you\n\n",
		`[{"text":"a\u0915","c":["x"],"n":-1e3},"b"]`, `{"items":[{"text":"a"}]}`, "\xff\xfet\x00\n\x00", gzipped(f, header+body),
	} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, content string, labelled bool) {
		o := Options{Want: Want{MayHaveLabels: labelled}}
		got := load(t, "-", content, o)
		if slow := loadPipe(t, iotest.OneByteReader(strings.NewReader(content)), o); !reflect.DeepEqual(got, slow) {
			t.Errorf("at once: %+v\nbyte by byte: %+v", got, slow)
		}
		got.checkSound(t)
	})
}

func (r result) checkSound(t *testing.T) {
	t.Helper()
	if strings.ContainsAny(r.Err, "\n\x1b") || r.Err == "" && len(r.Rows) == 0 {
		t.Errorf("%d rows and the error %q", len(r.Rows), r.Err)
	}
	for i, row := range r.Rows {
		if !utf8.ValidString(strings.Join(row, " ")) || !json.Valid([]byte("["+r.JSON[i]+"]")) {
			t.Errorf("row %q, as JSON %s", row, r.JSON[i])
		}
	}
}

// FuzzJSON holds that a value which encoding/json accepts comes out the same.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`"a\\\"\ud83d\ude00"`, `-1.5e3`, `[ "a", "]" ]`, `{"a":{"b":[null]}}`} {
		f.Add(seed)
	}
	decode := func(text string) (value any, err error) {
		d := json.NewDecoder(strings.NewReader(text))
		d.UseNumber()
		return value, d.Decode(&value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if !json.Valid([]byte(value)) || !utf8.ValidString(value) || strings.Count(value, "[")+strings.Count(value, "{") >= maxNesting {
			t.Skip()
		}
		got := load(t, "-", `{"text":"a","v":`+value+"}", Options{Want: Want{Extra: []string{"v"}}})
		if strings.Contains(got.Err, "stands twice") {
			t.Skip()
		} else if got.Err != "" {
			t.Fatal(got.Err)
		}
		want, _ := decode(`["a",` + value + "]")
		if kept, err := decode("[" + got.JSON[0] + "]"); err != nil || !reflect.DeepEqual(kept.([]any)[:2], want) {
			t.Errorf("%s came out as %s", value, got.JSON[0])
		}
	})
}

func awkwardRows(t *rapid.T) cells {
	cell := rapid.StringOfN(rapid.RuneFrom([]rune("ab1 ,;|\t\n\"'क😀")), 0, 12, -1)
	row := rapid.SliceOfN(cell, 2, 2).Filter(func(row []string) bool { return !allBlank(row) })
	return append(cells{{"text", "note"}}, rapid.SliceOfN(row, 1, 8).Draw(t, "rows")...)
}

func TestReadsWhatEncodingCSVWrites(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		rows := awkwardRows(rt)
		var b bytes.Buffer
		w := csv.NewWriter(&b)
		w.Comma = rapid.SampledFrom([]rune(",;|\t")).Draw(rt, "separator")
		if err := w.WriteAll(rows); err != nil {
			rt.Fatal(err)
		}
		if got := loadPipe(t, &b, Options{Format: "csv"}); !reflect.DeepEqual(got.Rows, rows[1:]) {
			rt.Fatalf("got %q, %s", got.Rows, got.Err)
		}
	})
}

func TestEncodingCSVReadsWhatIsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := awkwardRows(t)
		var out []byte
		for _, row := range rows {
			out, _ = AppendCSV(out, row)
		}
		if got, err := csv.NewReader(bytes.NewReader(out)).ReadAll(); !reflect.DeepEqual(got, rows) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

// FuzzPacked holds that a damaged workbook or Parquet file gives rows or one line of error.
func FuzzPacked(f *testing.F) {
	for _, name := range []string{"arrow.parquet", "int96.parquet", "comments.xlsx"} {
		f.Add(fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, content string) {
		load(t, "-", content, Options{}).checkSound(t)
	})
}
