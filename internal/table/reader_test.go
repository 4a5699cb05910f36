package table

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

const (
	header = "text,label\n"
	body   = "\"kya haal, bhai\",clean\nतुम पागल हो,abusive\n\"say \"\"hi\"\" now\",clean\nbahut accha laga,clean\n"
)

var bodyRows = cells{{"kya haal, bhai", "clean"}, {"तुम पागल हो", "abusive"}, {`say "hi" now`, "clean"}, {"bahut accha laga", "clean"}}

// withSeparator rewrites the commas that stand between cells.
func withSeparator(table, sep string) string {
	return strings.NewReplacer(", ", ", ", ",", sep).Replace(table)
}

func TestWaysToSaveOneTable(t *testing.T) {
	table := header + body
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(withSeparator(table, "\t"))
	utf16be, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(table)
	ends := func(end string) string { return strings.ReplaceAll(table, "\n", end) }
	for name, c := range map[string]struct{ content, note string }{
		"plain":               {table, ""},
		"CRLF":                {ends("\r\n"), ""},
		"CR":                  {ends("\r"), ""},
		"CR CR LF":            {ends("\r\r\n"), ""},
		"no last newline":     {strings.TrimSpace(table), ""},
		"BOM":                 {utf8BOM + table, ""},
		"UTF-16 with tabs":    {utf16, ""},
		"UTF-16 big-endian":   {utf16be, ""},
		"gzip":                {gzipped(t, table), ""},
		"gzip in two parts":   {gzipped(t, header) + gzipped(t, body), ""},
		"zstd":                {zstded(t, table), ""},
		"semicolons":          {withSeparator(table, ";"), ""},
		"bars":                {withSeparator(table, "|"), ""},
		"tabs":                {withSeparator(table, "\t"), ""},
		"space after comma":   {withSeparator(table, ", "), ""},
		"sep line":            {"sep=^\n" + withSeparator(table, "^"), ""},
		"empty last column":   {ends(",\n"), ""},
		"commas end the rows": {header + strings.ReplaceAll(body, "\n", ",\n"), ""},
		"header case":         {" Text ,LABEL\n" + body, ""},
		"blank rows":          {"\n" + ends("\n\n") + ",\n  \n", "blank rows"},
		"title":               {"Comments\n\n" + table, "1 title row"},
		"padded title":        {"Comments,\n" + table, "1 title row"},
		"export details":      {"Source,forum\nDate,2024-01-31\n" + table, "2 title rows"},
		"header repeated":     {header + strings.Replace(body, "\n", "\n"+utf8BOM+header, 1), "repeats of the header"},
		"no header":           {body, "no header"},
		"no header, tabs":     {strings.ReplaceAll(withSeparator(body, "\t"), "\n", "\t\n"), "no header"},
		"no header, a title":  {"My comments\n\n" + body, "1 title row"},
		"no header, remarks":  {"# Exported today\n" + body, "1 title row"},
		"no header, padded":   {withSeparator(body, ", "), "no header"},
		"unfamiliar header":   {"vaakya,nirnay\n" + body, ""},
		"numbered header":     {"0,1\n" + body, ""},
	} {
		for _, file := range []string{"a.csv", "a.TSV", "a.txt", "-"} {
			t.Run(name+"/"+file, func(t *testing.T) {
				got := load(t, file, c.content, Options{Want: Want{NeedLabels: true}})
				got.wantRows(t, bodyRows)
				if got.Layout.Text != 0 || !slices.Equal(got.Layout.Labels, []int{1}) {
					t.Errorf("chose %s", got.Describe)
				}
				if !strings.Contains(got.Notes, c.note) || c.note == "" && got.Notes != "" {
					t.Errorf("the notes are %q, want %q", got.Notes, c.note)
				}
			})
		}
	}
}

func TestRows(t *testing.T) {
	for _, c := range []struct {
		name, file, content string
		options             Options
		want                cells
	}{
		{name: "comments with commas", file: "a.txt", content: "nice, post\nhello, you\n\nwell, well\n", want: cells{{"nice, post"}, {"hello, you"}, {""}, {"well, well"}}},
		{name: "commas without spaces", file: "a.txt", content: "bhai,kya baat\nsahi hai,mast video\nwah,wah re\n", want: cells{{"bhai,kya baat"}, {"sahi hai,mast video"}, {"wah,wah re"}}},
		{name: "a first comment like a name", file: "a.txt", content: "comment\n\"hi\" there\n", want: cells{{"comment"}, {`"hi" there`}}},
		{name: "brackets are not JSON", file: "a.txt", content: "[deleted]\n{hugs}\n", want: cells{{"[deleted]"}, {"{hugs}"}}},
		{name: "a CR inside a line", file: "a.txt", content: "one\ntwo\rmore\n", want: cells{{"one"}, {"two\rmore"}}},
		{name: "one column", file: "a.csv", content: "text\nhello, you\n\n\"a\nb\"\n\"\"\n\n\n", want: cells{{"hello, you"}, {""}, {"a\nb"}, {""}}},
		{name: "one column under remarks", file: "a.csv", content: "# From the forum\ntext\nhello\n", want: cells{{"hello"}}},
		{name: "one column, no header", file: "a.csv", content: "hello, you\nfine\npost\nok, ok, ok\n", want: cells{{"hello, you"}, {"fine"}, {"post"}, {"ok, ok, ok"}}},
		{name: "a late comment like a name", file: "a.csv", content: "go away now,abusive\npost,clean\nwhat a nice day,clean\n", want: cells{{"go away now", "abusive"}, {"post", "clean"}, {"what a nice day", "clean"}}},
		{name: "no text", file: "a.csv", content: header + ",clean\nhi\n", want: cells{{"", "clean"}, {"hi", ""}}},
		{name: "quotes as typed", file: "a.csv", content: header + "a 5\" nail,clean\n\"Sorry\" is not enough,clean\n", want: cells{{`a 5" nail`, "clean"}, {`"Sorry" is not enough`, "clean"}}},
		{name: "commas on each line of a cell", file: "a.csv", content: header + "\"hello, you\nthere\",clean\n", want: cells{{"hello, you\nthere", "clean"}}},
		{name: "commas on each line of a last cell", file: "a.csv", content: "label,text\nclean,Yes\nclean,\"hi, you\nYes, you\"\n", want: cells{{"clean", "Yes"}, {"clean", "hi, you\nYes, you"}}},
		{name: "literal quotes in piped TSV", file: "-", content: "id\ttext\n1\ta 5\" nail\n2\t\"whole\"\n", want: cells{{"1", `a 5" nail`}, {"2", `"whole"`}}},
		{name: "labels of two words", file: "a.txt", content: "one two;not rude\nthree four;not rude\nfive six;very rude\n", want: cells{{"one two", "not rude"}, {"three four", "not rude"}, {"five six", "very rude"}}},
		{name: "literal quotes in TSV", file: "a.tsv", content: "text\tlabel\n\"open\ta\n\"whole\"\tb\nhe said \"no\"\ta\nshut\"\tb\n", want: cells{{`"open`, "a"}, {`"whole"`, "b"}, {`he said "no"`, "a"}, {`shut"`, "b"}}},
		{name: "stray quotes that pair up in TSV", file: "-", content: "id\ttext\n1\t\"open\n2\tplain\n3\tshut\"\n", want: cells{{"1", `"open`}, {"2", "plain"}, {"3", `shut"`}}},
		{name: "stray quotes across TSV cells", file: "-", content: "text\tnote\n\"open\tshut\"\n", want: cells{{`"open`, `shut"`}}},
		{name: "TSV from a spreadsheet", file: "a.tsv", content: "id\ttext\n1\t\"say \"\"hi\"\"\"\n2\t\"two\n\tlines\"\n", want: cells{{"1", `say "hi"`}, {"2", "two\n\tlines"}}},
		{name: "quoted TSV in a pipe", file: "-", content: "id\ttext\n1\t\"two\nlines\"\n", want: cells{{"1", "two\nlines"}}},
		{name: "--input-format csv", file: "a", content: header + "\"a,clean\nb\",clean\nc,clean\n", options: Options{Format: "csv"}, want: cells{{"a,clean\nb", "clean"}, {"c", "clean"}}},
		{name: "--input-format lines", file: "a.csv", content: header, options: Options{Format: "lines"}, want: cells{{"text,label"}}},
		{name: "--header no", file: "a.csv", content: "text\nhi\n", options: Options{Header: "no"}, want: cells{{"text"}, {"hi"}}},
		{name: "--header yes", file: "a.txt", content: "What do you think?\nhi\n", options: Options{Header: "yes"}, want: cells{{"hi"}}},
		{name: "--separator", file: "a", content: "id~text\n1~a, b\n", options: Options{Separator: "~"}, want: cells{{"1", "a, b"}}},
		{name: "--encoding", file: "a.csv", content: "text\ncaf\xe9\n", options: Options{Encoding: "windows-1252"}, want: cells{{"café"}}},
		{name: "--encoding utf-8", file: "a.csv", content: "text\ncaf\xe9\n", options: Options{Encoding: "utf-8"}, want: cells{{"caf\ufffd"}}},
		{name: "a BOM beats --encoding", file: "a.csv", content: utf8BOM + "text\ncafé\n", options: Options{Encoding: "latin1"}, want: cells{{"café"}}},
		{name: "a piped table by number", file: "-", content: "7,\"two\nlines\",x\n8,b,y\n", options: Options{Want: Want{Text: []string{"2"}}}, want: cells{{"7", "two\nlines", "x"}, {"8", "b", "y"}}},
		{name: "JSON Lines under any name", file: "a.csv", content: "\n{\"text\":\"a\"}\n\n{\"id\":2,\"text\":null}", want: cells{{"a", ""}, {"", "2"}}},
		{name: "JSON array", file: "a.json", content: "[\n {\"text\": \"a\\\\\", \"context\": [\"old\", \"new\"]},\n {\"context\": [], \"text\": \"\\u0915\\ud83d\"},\n]", want: cells{{`a\`, "old\nnew"}, {"क\ufffd", ""}}},
		{name: "JSON strings", file: "-", content: `["a", "b"]`, want: cells{{"a"}, {"b"}}},
		{name: "JSON in a wrapper", file: "-", content: `{"page": 1, "items": [{"text": "a"}, {"text": "b"}]}`, want: cells{{"a"}, {"b"}}},
		{name: "JSON with a list beside its text", file: "a.json", content: `{"text": "a", "tags": [{"n": 1}]}`, want: cells{{"a", `[{"n":1}]`}}},
	} {
		t.Run(c.name, func(t *testing.T) { load(t, c.file, c.content, c.options).wantRows(t, c.want) })
	}
}

func TestBadInput(t *testing.T) {
	long := strings.Repeat("a", maxField+1)
	packed := gzipped(t, header+strings.Repeat(body, 1000))
	for _, c := range []struct {
		name, file, content string
		want                []string
	}{
		{"empty", "a.csv", "", []string{"a.csv: is empty"}},
		{"empty pipe", "-", "", []string{"standard input: is empty"}},
		{"blank", "a.csv", "\n \n", []string{"is empty"}},
		{"header only", "a.csv", header, []string{"a header but no rows"}},
		{"empty array", "a.json", "[]", []string{"has no rows"}},
		{"binary", "a.csv", "\x7fELF\x02\x01\x01\x00\x00\x00\x00", []string{"is not text"}},
		{"UTF-16 without a BOM", "a.csv", "t\x00e\x00x\x00t\x00\n\x00", []string{"--encoding utf-16le"}},
		{"xls", "a.xls", "\xd0\xcf\x11\xe0\xa1\xb1", []string{"save it as .xlsx"}},
		{"code fence", "-", "```csv\n" + header, []string{"code fence"}},
		{"cut gzip", "a.csv.gz", packed[:len(packed)/2], []string{"cut short"}},
		{"gzip cut in its header", "a.csv.gz", packed[:5], []string{"cut short"}},
		{"cut zstd", "a.zst", zstded(t, header+body)[:30], []string{"cut short"}},
		{"not UTF-8", "a.csv", header + body + "secret\xe9,clean\n", []string{"row 5 (line 6)", "--encoding"}},
		{"header not UTF-8", "a.csv", "text,cat\xe9gorie\na,b\n", []string{"header", "--encoding"}},
		{"line not UTF-8", "a.txt", "a\nsecret\xe9\n", []string{"row 2", "--encoding"}},
		{"JSON not UTF-8", "a.jsonl", "{\"text\":\"secret\\n\xe9\"}", []string{"row 1", "--encoding"}},
		{"open quote", "a.csv", header + "a,clean\n\"secret,clean\nb,clean\n", []string{"row 2 (line 3)", "not closed", "twice"}},
		{"open quote before a quoted cell", "a.csv", header + "\"secret,clean\n" + body, []string{"row 1 (line 2)", "not closed"}},
		{"stray quotes that pair up", "a.csv", header + body + "\"secret,clean\nb\",clean\n", []string{"row 5", "following rows"}},
		{"stray quotes in a pipe", "-", header + "\"secret,clean\nb,abusive\nc\",clean\n", []string{"row 1", "following rows"}},
		{"stray quotes after ids", "-", "id,text\n1,\"secret\n2,b\n3,c\"\n", []string{"row 1", "following rows"}},
		{"too many cells", "a.csv", header + "secret, b,clean\n", []string{"row 1", "3 cells", "header has 2", "quotes"}},
		{"a cell pushed out", "a.csv", header + "secret, and more,\n", []string{"row 1", "3 cells"}},
		{"too many cells, no header", "a.csv", body + "secret, b,clean\n", []string{"row 5", "most rows have 2"}},
		{"broken JSON", "a.jsonl", "{\"text\":\"a\"}\n{\"text\":\"secret}\n{\"text\":\"c\"}\n", []string{"row 2 (line 2)", "not closed"}},
		{"bare word in JSON", "a.jsonl", `{"text":secret}`, []string{"row 1", "not valid JSON"}},
		{"bad escape", "a.jsonl", `{"text":"secret\q"}`, []string{"row 1", "escape"}},
		{"cut array", "a.json", `[{"text":"a"},{"text":"secret"}`, []string{"row 3", "cut short"}},
		{"repeated key", "a.jsonl", `{"text":"secret","text":"b"}`, []string{`"text" stands twice`}},
		{"JSON by columns", "a.json", `{"text":["secret","b"]}`, []string{"one record for each comment"}},
		{"JSON rows as lists", "a.json", `[["secret",1]]`, []string{`orient="records"`}},
		{"JSON split by pandas", "a.json", `{"columns":["text"],"index":[0],"data":[["secret words here"]]}`, []string{`orient="records"`}},
		{"piped table, strange header", "-", "id,vaakya,nirnay\n", []string{"no text column", `"vaakya"`, "--text-column"}},
		{"piped table, no header", "-", "secret words\tno\nmore words\tyes\n", []string{"looks like a table", "--text-column"}},
		{"piped table, title", "-", "My export\n" + header + strings.Repeat(body, 10), []string{"looks like a table"}},
		{"piped JSON, title", "-", "// export\n{\"text\":\"secret\"}\n{\"text\":\"b\"}\n", []string{"looks like a table or JSON"}},
		{"long cell", "a.csv", header + long + ",clean\n", []string{"row 1", "4 MiB"}},
		{"long quoted cell", "a.csv", header + `"` + long + "\",clean\n", []string{"row 1", "4 MiB"}},
		{"many columns", "a.csv", header + strings.Repeat("a,", maxColumns+1), []string{"row 1", "16384"}},
		{"deep JSON", "a.json", `{"text":` + strings.Repeat("[", maxNesting), []string{"row 1", "nested deeper"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := load(t, c.file, c.content, Options{})
			got.wantError(t, c.want...)
			if strings.Contains(got.Err, "secret") {
				t.Errorf("%q quotes a comment", got.Err)
			}
		})
	}
	loadPath(t, t.TempDir(), Options{}).wantError(t, "is a folder")
	loadPath(t, filepath.Join(t.TempDir(), "typo.csv"), Options{}).wantError(t, "typo.csv: ")
}

func TestBadOptions(t *testing.T) {
	for flag, o := range map[string]Options{
		"--input-format": {Format: "xml"}, "--header": {Header: "maybe"}, "--separator": {Separator: "::"}, "--encoding": {Encoding: "klingon"},
	} {
		load(t, "-", header+body, o).wantError(t, flag)
	}
}

// endless repeats a byte for ever.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestEndlessInputIsRefused(t *testing.T) {
	for _, c := range []struct {
		start string
		fill  endless
		want  string
	}{
		{"", 'a', "16 MiB"},
		{"hello\n", 'a', "16 MiB"},
		{`{"text":"`, 'a', "16 MiB"},
		{`[{"text":"a"},`, ' ', "16 MiB"},
		{header + `"`, '\n', "not closed"},
	} {
		loadPipe(t, io.MultiReader(strings.NewReader(c.start), c.fill), Options{}).wantError(t, c.want)
	}
}

// lockstep hands out one line for each read, as a slow writer would.
type lockstep struct {
	lines []string
	given int
}

func (p *lockstep) Read(b []byte) (int, error) {
	if p.given == len(p.lines) {
		return 0, io.EOF
	}
	p.given++
	return copy(b, p.lines[p.given-1]+"\n"), nil
}

func TestPipeIsAnsweredLineByLine(t *testing.T) {
	for _, c := range []struct{ lines, texts []string }{
		{[]string{"hello, you", "", "a,b"}, []string{"hello, you", "", "a,b"}},
		{[]string{"P", "("}, []string{"P", "("}},
		{[]string{"", "hi"}, []string{"", "hi"}},
		{[]string{"nice, post", "b"}, []string{"nice, post", "b"}},
		{[]string{"text", "a, b", "c"}, []string{"a, b", "c"}},
		{[]string{"id,user_comment", `1,"a, b"`, "2,c"}, []string{"a, b", "c"}},
		{[]string{"id\ttext\r", "1\ta\r", "2\tb\r"}, []string{"a", "b"}},
		{[]string{`{"text":"a","tags":[{"n":1}]}`, `{"text":"b"}`}, []string{"a", "b"}},
	} {
		pipe := &lockstep{lines: c.lines}
		r, err := Open("-", Options{Stdin: pipe})
		if err != nil || pipe.given != 1 {
			t.Fatalf("%q: Open took %d lines and returned %v", c.lines, pipe.given, err)
		}
		announced := 1
		r.OnWait(func() { announced = pipe.given + 1 })
		for i, text := range c.texts {
			row, err := r.Read()
			due := len(c.lines) - len(c.texts) + i + 1
			if err != nil || row.Cells[r.Layout().Text] != text || pipe.given != due || announced != due {
				t.Fatalf("%q: got %q, %v after %d reads, %d announced; want %q after %d", c.lines, row.Cells, err, pipe.given, announced, text, due)
			}
		}
	}
}

func TestJSONKeepsItsTypes(t *testing.T) {
	got := load(t, "a.jsonl", `{"text":"a\tb","id":1234567890123456789,"x":1.50,"ok":true,"n":NaN,"list":[ "a",`+"\n"+`"b" ]}{"text":"7"}`, Options{})
	want := []string{`"a\tb",1234567890123456789,1.50,true,null,["a","b"]`, `"7",null,null,null,null,null`}
	if !slices.Equal(got.JSON, want) {
		t.Errorf("got %q, %s; want %q", got.JSON, got.Err, want)
	}
}

func TestLateJSONKeys(t *testing.T) {
	const stream = "{\"text\":\"a\"}\n{\"text\":\"b\",\"parent\":\"c\"}\n"
	wantParts(t, load(t, "-", stream, Options{}).Notes, `"parent" first appears at line 2`)
	load(t, "-", stream, Options{Want: Want{Context: []string{"parent"}}}).wantRows(t, cells{{"a", ""}, {"b", "c"}})
	load(t, "-", stream, Options{Want: Want{Extra: []string{"id"}}}).wantError(t, `no record has the key "id"`)
}

func TestProgressReachesTheFileSize(t *testing.T) {
	path, content := filepath.Join(t.TempDir(), "a.csv"), header+strings.Repeat(body, 5000)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := Open(path, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	r.OnWait(func() { t.Error("a regular file announced a wait") })
	first, _ := r.Progress()
	for err == nil {
		_, err = r.Read()
	}
	if done, total := r.Progress(); first >= done || done != total || total != int64(len(content)) {
		t.Errorf("progress went from %d to %d of %d, for %d bytes", first, done, total, len(content))
	}
}

func TestDecode(t *testing.T) {
	for encoding, content := range map[string]string{"": utf8BOM + "a\r\ncafé", "windows-1252": "a\r\ncaf\xe9"} {
		r, err := Decode(strings.NewReader(content), encoding)
		if err != nil {
			t.Fatal(err)
		}
		if err := iotest.TestReader(r, []byte("a\r\ncafé")); err != nil {
			t.Error(err)
		}
	}
	_, err := Decode(strings.NewReader("a\ncaf\xe9"), "")
	if err == nil {
		t.Fatal("Windows-1252 passed for UTF-8")
	}
	wantParts(t, err.Error(), "line 2", "--encoding")
}
