package table

import (
	"errors"
	"io"
	"strconv"
	"strings"
)

// window shows the unread part of a stream as one string that grows on demand.
// Parsers look ahead by offset and cut cells from it, which costs one
// allocation for a chunk of rows.
type window struct {
	text string
	line int   // the line that text begins in
	err  error // why text can grow no further

	src     io.Reader
	store   strings.Builder // text is its tail
	scratch []byte
	ending  byte // of the first line, once seen: '\n', or '\r' in a file from an old Mac
}

func newWindow(src io.Reader) *window {
	return &window{src: src, line: 1, scratch: make([]byte, chunkSize)}
}

// over returns a window on text alone, with the same line ends as w.
func (w *window) over(text string) *window {
	return &window{text: text, line: 1, err: io.EOF, ending: w.ending}
}

// fill reads once more and reports whether text grew.
func (w *window) fill() bool {
	n := 0
	for n == 0 && w.err == nil {
		n, w.err = w.src.Read(w.scratch)
	}
	if n == 0 {
		return false
	}
	if w.store.Cap()-w.store.Len() < n {
		w.store.Reset()
		w.store.Grow(2*len(w.text) + chunkSize)
		w.store.WriteString(w.text)
	}
	w.store.Write(w.scratch[:n])
	w.text = w.store.String()[w.store.Len()-len(w.text)-n:]
	return true
}

// has reports whether text has a byte at offset i, reading on if need be.
func (w *window) has(i int) bool {
	return i < len(w.text) || w.reach(i)
}

func (w *window) reach(i int) bool {
	for i >= len(w.text) {
		if !w.fill() {
			return false
		}
	}
	return true
}

// lineEnd returns the offset just past the line that starts at from. A lone CR
// ends a line only if one ended the first; elsewhere it is part of a comment.
func (w *window) lineEnd(from int) (int, error) {
	for searched := from; ; {
		var i int
		if w.ending == '\n' {
			i = strings.IndexByte(w.text[searched:], '\n')
		} else {
			i = strings.IndexAny(w.text[searched:], "\r\n")
		}
		if i >= 0 {
			searched += i
		} else {
			searched = len(w.text)
		}
		switch {
		case searched-from > maxRecord:
			return 0, errLongRecord
		case i >= 0:
			searched = w.lastOfLineEnd(searched)
			if w.ending == 0 {
				w.ending = w.text[searched]
			}
			return searched + 1, nil
		case w.fill():
		case searched > from && errors.Is(w.err, io.EOF):
			return searched, nil
		default:
			return 0, w.err
		}
	}
}

// lastOfLineEnd moves from a CR to its LF. Python on Windows can write CR CR LF.
func (w *window) lastOfLineEnd(at int) int {
	for i := at; i < at+2 && w.text[i] == '\r' && w.has(i+1); i++ {
		if w.text[i+1] == '\n' {
			return i + 1
		}
	}
	return at
}

// consume drops the first n bytes of text.
func (w *window) consume(n int) {
	if w.ending == '\r' {
		w.line += strings.Count(w.text[:n], "\r")
	} else {
		w.line += strings.Count(w.text[:n], "\n")
	}
	w.text = w.text[n:]
}

// head returns the first lines without consuming them. An error past the first
// line is left for the parser to meet, in its row.
func (w *window) head(lines int) (string, error) {
	const enough = 1 << 20
	end, err := w.lineEnd(0)
	if err != nil {
		return "", err
	}
	for ; lines > 1 && end < enough && err == nil; lines-- {
		var next int
		next, err = w.lineEnd(end)
		end = max(end, next)
	}
	return w.text[:end], nil
}

func trimLineEnd(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), "\r")
}

func lineName(n int) string { return "line " + strconv.Itoa(n) }
