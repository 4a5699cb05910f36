package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const utf8BOM = "\xef\xbb\xbf"

var errNotUTF8 = errors.New("the text is not UTF-8; name its encoding, as in --encoding windows-1252 (--encoding utf-8 replaces the bad bytes)")

// Decode returns the text of a small file, such as a word list, as UTF-8
// without a byte-order mark. With no mark and no encoding named, anything but
// UTF-8 is an error that gives the line and the flag.
func Decode(r io.Reader, encoding string) (io.Reader, error) {
	decoded, err := decode(bufio.NewReader(r), encoding)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	for w := newWindow(decoded); ; {
		end, err := w.lineEnd(0)
		if errors.Is(err, io.EOF) {
			return strings.NewReader(text.String()), nil
		}
		if err == nil && !utf8.ValidString(w.text[:end]) {
			err = errNotUTF8
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", w.line, err)
		}
		text.WriteString(w.text[:end])
		w.consume(end)
	}
}

// decode converts r to UTF-8. Text that should be UTF-8 already passes
// unchecked: the parsers check it, since they know the row.
func decode(r *bufio.Reader, name string) (io.Reader, error) {
	enc, err := lookUpEncoding(name)
	switch {
	case err != nil:
		return nil, err
	case startsWith(r, "\xff\xfe"), startsWith(r, "\xfe\xff"):
		enc = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	case startsWith(r, utf8BOM):
		if enc != nil {
			enc = unicode.UTF8
		}
		_, err = r.Discard(len(utf8BOM))
	}
	if enc == nil {
		return r, err
	}
	return transform.NewReader(r, enc.NewDecoder()), err
}

// lookUpEncoding returns nil for no name.
func lookUpEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	enc, err := htmlindex.Get(name)
	if err != nil || enc == encoding.Replacement {
		return nil, fmt.Errorf("unknown --encoding %q; use a name such as windows-1252, latin1, utf-16le or utf-8", name)
	}
	return enc, nil
}
