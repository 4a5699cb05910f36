package table

import (
	"slices"
	"strings"
	"testing"
)

func TestDataDoesNotDisplaceTheHeader(t *testing.T) {
	for _, c := range []struct{ content, header, columns string }{
		{"sender,type,message\nuser,text,kya haal hai\nuser,text,sab theek hai\n", "", "sender type message"},
		{"role,type,content\nbot,image,kya haal hai\nuser,text,sab theek hai\n", "", "role type content"},
		{"source,type,baat\ncomment,reply,kya haal hai\ncomment,reply,sab theek hai\n", "", "source type baat"},
		{"kaun,kism,baat\nuser,text,kya haal hai\nbot,image,sab theek hai\n", "yes", "kaun kism baat"},
		{"Export,Monday\nid,text\n1,kya haal hai\n2,sab theek hai\n", "", "id text"},
		{"0\nkya haal hai\nsab theek hai\n", "", "0"},
		{",0\n0,kya haal hai\n1,sab theek hai\n", "", "column 1 0"},
	} {
		got := load(t, "a.csv", c.content, Options{Header: c.header})
		if strings.Join(got.Columns, " ") != c.columns || len(got.Rows) != 2 || got.Rows[0][got.Layout.Text] != "kya haal hai" {
			t.Errorf("%q: got columns %q, rows %q, %s%s", c.content, got.Columns, got.Rows, got.Describe, got.Err)
		}
	}
}

func TestNestedJSON(t *testing.T) {
	for _, c := range []struct{ name, content, column, note string }{
		{"nested fields", `{"s":{"top":{"textOriginal":"a b","textDisplay":"a<br>b"}}} {"s":{"top":{"textOriginal":"c"}}}`, "s.top.textOriginal", ""},
		{"found by content", `[{"d":{"n":1,"baat":"a b"}},{"d":{"n":2,"baat":"c"}}]`, "d.baat", ""},
		{"nested list", `{"message":"ok","data":{"children":[{"data":{"body":"a b"}},{"data":{"body":"c"}}]}}`, "data.body", `under "data.children"`},
		{"longest list", `{"who":[{"n":1}],"all":[{"baat":"a b"},{"baat":"c"}]}`, "baat", `under "all"`},
		{"list with a text", `{"formats":[{"n":1},{"n":2},{"n":3}],"comments":[{"text":"a b"},{"text":"c"}]}`, "text", `under "comments"`},
		{"styled pieces", `[{"text":["a ",{"type":"bold","text":"b"}]},{"text":[{"type":"link","text":"c"}]}]`, "text", ""},
		{"pandas by columns", `{"n":{"7":2,"3":1},"text":{"3":"c","7":"a b"}}`, "text", "pandas"},
		{"pandas by index", `{"0":{"text":"a b"},"1":{"text":"c"}}`, "text", "pandas"},
		{"replies", `[{"text":"a b","replies":{"comments":[{"text":"d"}]}},{"text":"c"}]`, "text", `under "replies.comments" are not rows`},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := load(t, "a.json", c.content, Options{})
			var texts []string
			for _, row := range got.Rows {
				texts = append(texts, row[got.Layout.Text])
			}
			if got.Err != "" || !slices.Equal(texts, []string{"a b", "c"}) || got.Columns[got.Layout.Text] != c.column {
				t.Errorf("got %q, %s%s", texts, got.Describe, got.Err)
			}
			wantParts(t, got.Notes, c.note)
		})
	}
}

func TestOneRecordIsNotTakenForAWrapper(t *testing.T) {
	load(t, "a.json", `{"body":"a","meta":{"tags":[{"n":1}]}}`, Options{}).wantRows(t, cells{{"a", `[{"n":1}]`}})
}

func TestTextThatTurnsIntoAnObjectIsRefused(t *testing.T) {
	load(t, "a.jsonl", `{"text":"a"} {"text":{"raw":"b"}}`, Options{}).wantError(t, "row 2", "holds a list or an object")
}
