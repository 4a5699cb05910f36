package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// sniffLines is how much of a file decides its separator and header.
const sniffLines = 1000

// foreignFormats are files that people try, and that would fail as bad text.
var foreignFormats = []struct{ magic, name string }{
	{"\xd0\xcf\x11\xe0", "an old .xls workbook, or one with a password; save it as .xlsx or CSV"},
	{"%PDF-", "a PDF; export the comments as CSV"},
	{"SQLite format 3\x00", "an SQLite database; export the table as CSV"},
	{"\xfd7zXZ", "compressed with xz; unpack it first"},
	{"BZh91AY&SY", "compressed with bzip2; unpack it first"},
	{"\x89PNG", "an image, not a file of comments"},
	{"\xff\xd8\xff", "an image, not a file of comments"},
}

// openSource finds the format, from the content first and the extension second.
// When live, it waits for no more than the first line.
func openSource(in *input, o Options, live bool) (source, error) {
	content, err := in.unpacked()
	if err != nil {
		return nil, err
	}
	switch {
	case startsWith(content, "PK\x03\x04"):
		return openWorkbook(content, o)
	case startsWith(content, "PAR1\x15"): // the mark, and the first byte of a page or the footer
		return openParquet(in, content)
	}
	for _, f := range foreignFormats {
		if startsWith(content, f.magic) {
			return nil, errors.New("is " + f.name)
		}
	}
	text, err := decode(content, o.Encoding)
	if err != nil {
		return nil, err
	}
	return openText(newWindow(text), in.extension, o, live)
}

func openText(w *window, extension string, o Options, live bool) (source, error) {
	if !w.has(0) {
		if errors.Is(w.err, io.EOF) {
			return nil, errors.New("is empty")
		}
		return nil, w.err
	}
	mayBeJSON := o.Format == "" || strings.HasPrefix(o.Format, "json")
	if mayBeJSON && startsLikeJSON(w, live) { // before looking for a line end, which an array may lack
		return openJSON(w, o.Want, live), nil
	}
	first, err := w.head(1)
	s := sniffer{Options: o, extension: extension}
	namedJSON := mayBeJSON && (o.Format != "" || slices.Contains([]string{".json", ".jsonl", ".ndjson"}, extension))
	fence, fenced := strings.CutPrefix(strings.TrimSpace(first), "```")
	switch {
	case errors.Is(err, errLongRecord):
		return nil, fmt.Errorf("line 1: %w", err)
	case err != nil:
		return nil, err
	case isBinary(first):
		return nil, errors.New("is not text, a workbook or Parquet; if it is UTF-16 without a byte-order mark, pass --encoding utf-16le")
	case o.Format == "lines":
		return &lineSource{w: w}, nil
	case fenced && (namedJSON || s.expectsTable() || slices.Contains([]string{"csv", "tsv", "json", "jsonl"}, fence)):
		return nil, errors.New("line 1 is a Markdown code fence; remove the ``` lines around the data")
	case namedJSON:
		return openJSON(w, o.Want, live), nil
	}
	return openTableOrLines(w, s, first, live)
}

func openTableOrLines(w *window, s sniffer, first string, live bool) (source, error) {
	if sep, ok := strings.CutPrefix(strings.Trim(trimLineEnd(first), `"`), "sep="); ok && len(sep) == 1 {
		w.consume(len(first)) // Excel's way to name the separator
		s.Separator = sep
	}
	head, err := s.sample(w, live)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !live && isBlank(head) && !w.has(len(head)) {
		return nil, errors.New("is empty but for blank lines")
	}
	if plan, ok := s.sniff(w.over(head)); ok {
		return openDelimited(w, plan)
	}
	lines := &lineSource{w: w}
	if live {
		lines.doubt = &s
	}
	return lines, nil
}

// startsLikeJSON tells JSON from comments such as "[deleted]" or "{hugs}".
func startsLikeJSON(w *window, live bool) bool {
	var open byte
	for i := 0; i < 100 && w.has(i); i++ {
		switch c := w.text[i]; {
		case c == ' ', c == '\t', (c == '\r' || c == '\n') && open == 0 && !live:
		case open != 0:
			return c == '"' || c == '\r' || c == '\n' || open == '[' && c == '{'
		case c == '{', c == '[':
			open = c
		default:
			return false
		}
	}
	return false
}

// isBinary allows a comment its odd control character.
func isBinary(line string) bool {
	line = line[:min(len(line), 1024)]
	controls := 0
	for _, c := range []byte(line) {
		if c < '\t' || c > '\r' && c < '\x1b' {
			controls++
		}
	}
	return controls > 1 && (controls*4 > len(line) || controls*20 > len(line) && !utf8.ValidString(line))
}

func isBlank(s string) bool {
	return s == "" || (s[0] <= ' ' || s[0] >= utf8.RuneSelf) && strings.TrimSpace(s) == ""
}
