package perspective

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestLooseJSON(t *testing.T) {
	for loose, want := range map[string]string{
		`{a: {b_2 :"c: d,}"}, e: [true,],}`:   `{"a": {"b_2" :"c: d,}"}, "e": [true]}`,
		`{'a': 'it\'s "so"', "b": "it's \\"}`: `{"a": "it's \"so\"", "b": "it's \\"}`,
		"{\"a\": \"one\ntwo\"}":               `{"a": "one\u000atwo"}`,
	} {
		if got := tighten([]byte(loose)); string(got) != want {
			t.Errorf("%s became %s", loose, got)
		}
	}
}

func FuzzTightenKeepsJSON(f *testing.F) {
	f.Add([]byte(`{"a":[1e-3,"\\'",{"b":null}]}`))
	f.Add([]byte(`{a:'\`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if got := tighten(text); json.Valid(text) && !bytes.Equal(got, text) {
			t.Errorf("%q became %q", text, got)
		}
	})
}

func TestSentences(t *testing.T) {
	want := []string{"\n😀 3.5 stars!! ", `he said "go." `, "कुत्ता। ", "one\n\n", "two "}
	var got []string
	for _, s := range spansOf(strings.Join(want, ""), true) {
		got = append(got, s.text)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestSpansCoverATextInUTF16Units(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Repeat(rapid.StringOfN(rapid.RuneFrom([]rune("a😀क. \n\"")), 1, 20, -1).Draw(t, "text"), rapid.IntRange(1, 150).Draw(t, "times"))
		spans, joined := spansOf(text, true), ""
		for _, s := range spans {
			if part, _ := between(text, s.begin, s.end); part != s.text || part == "" {
				t.Fatalf("%+v bounds %q", s, part)
			}
			joined += s.text
		}
		if joined != text || len(spans) > mostSpans {
			t.Fatalf("%d spans cover %q", len(spans), joined)
		}
	})
}
