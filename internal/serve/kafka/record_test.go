package kafka

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tameez/tameez/internal/model"
)

func nested(depth int) string {
	return `{"text":"a","x":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
}

var goodRecords = map[string]model.Comment{
	`{"text":"a"}`:                                    {Text: "a"},
	`{"t\u0065xt":"a\n\ud83d"}`:                       {Text: "a\n\ufffd"},
	`{"text":420,"parent":["b","c"],"lang":"hi"}`:     {Text: "420", Context: "b\nc", Language: "hi"},
	`{"text":null,"data":{"id":1,"body":"b"}}`:        {Text: "b"},
	`{"data.body":"b","text":"a","parent":null}`:      {Text: "a"},
	`{"x":[{"text":"no"}],"y":{"text":1},"text":""}`:  {},
	`{"id":1,"id":2,"text":"a","parent":{"text":""}}`: {Text: "a"},
	nested(maxDepth):                                  {Text: "a"},
}

var badRecords = map[string]string{
	``:                               "not a JSON object",
	`["text"]`:                       "not a JSON object",
	`{}`:                             "no text",
	`{"text":null}`:                  "no text",
	`{"text":{"bilkul":1}}`:          "no text",
	`{"text":"a",}`:                  "not valid JSON",
	`{"text":"a","bilkul":bilkul}`:   "not valid JSON at byte 21",
	`{"text":"a","x":[1}}`:           "not valid JSON",
	`{"text":["a"`:                   "not valid JSON",
	`{"text":"a"}{"text":"b"}`:       "more after",
	`{"text":"a","t\u0065xt":"b"}`:   `"text" stands twice`,
	`{"text":["bilkul",1]}`:          "other things than strings",
	nested(maxDepth + 1):             "nested deeper",
	strings.Repeat(`{"a":`, 100_000): "nested deeper",
}

func TestParse(t *testing.T) {
	fields := Fields{Text: []string{"text", "data.body"}, Context: []string{"parent"}, Language: []string{"lang"}}
	p := &parser{layout: newLayout(fields, nil, DefaultMaxRecordBytes)}
	for record, want := range badRecords {
		_, _, err := p.parse([]byte(record))
		if wantError(t, err, want); err != nil && strings.Contains(err.Error(), secret) {
			t.Errorf("%v quotes the record", err)
		}
	}
	for record, want := range goodRecords {
		if got, _, err := p.parse([]byte(record)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v and %v", record, got, err)
		}
	}
}

// A record that is scored is one that encoding/json reads alike, and it gains one field.
func FuzzRecord(f *testing.F) {
	for record := range goodRecords {
		f.Add([]byte(record))
	}
	f.Add([]byte(`{"text":"a","tameez":1,"tameez_2":"}"} `))
	s := newScorer(builtin(f), Settings{Threads: 1}.withDefaults(), newJournal(func(string) {}))
	f.Fuzz(func(t *testing.T, record []byte) {
		sent := string(record)
		j := &job{in: &kgo.Record{Value: record}}
		s.read([]*job{j})
		_, err := s.step(t.Context(), []*job{j})
		must(t, err)
		if string(record) != sent {
			t.Fatal("the record was changed")
		}
		if j.outcome != scored {
			if strings.Contains(j.reason, "valid JSON") && json.Valid(record) {
				t.Fatal(j.reason)
			}
			return
		}
		var before, after map[string]json.RawMessage
		must(t, json.Unmarshal(record, &before))
		must(t, json.Unmarshal(j.out.Value, &after))
		var text string
		if json.Unmarshal(before["text"], &text) == nil && utf8.Valid(record) && text != j.comment.Text {
			t.Errorf("read %q for %q", j.comment.Text, text)
		}
		result := after[j.key]
		if delete(after, j.key); result == nil || !reflect.DeepEqual(before, after) {
			t.Errorf("became %s", j.out.Value)
		}
	})
}
