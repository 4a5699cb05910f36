package table

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

var (
	errJSONCut  = errors.New("the JSON ends in the middle of a value; the file may be cut short")
	errJSONDeep = fmt.Errorf("the JSON is nested deeper than the limit of %d; flatten the records", maxNesting)
)

func invalidJSON(cause string) error {
	return fmt.Errorf("not valid JSON: %s; repair it, or pass --input-format if the file is not JSON", cause)
}

// jsonScanner finds where JSON values end, so that plain strings, which most
// cells are, can be cut from the window without a copy.
type jsonScanner struct {
	w  *window
	at int
}

// more reports whether there is a byte at the cursor, within the limit.
func (s *jsonScanner) more() bool { return s.at <= maxRecord && s.w.has(s.at) }

// stopped says why there is no more inside a value.
func (s *jsonScanner) stopped() error {
	switch {
	case s.at > maxRecord:
		return errLongRecord
	case errors.Is(s.w.err, io.EOF):
		return errJSONCut
	}
	return s.w.err
}

// peek skips white space and returns the next byte, or 0 if there is no more.
func (s *jsonScanner) peek() byte {
	for text := s.w.text; ; text = s.w.text {
		for ; s.at < len(text); s.at++ {
			if c := text[s.at]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
				return c
			}
		}
		if !s.more() {
			return 0
		}
	}
}

// skip takes the next byte if it is c.
func (s *jsonScanner) skip(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

func (s *jsonScanner) expected(what string) error {
	if !s.more() {
		return s.stopped()
	}
	return invalidJSON("expected " + what)
}

// value returns the text of the next value, unchecked but for its extent.
func (s *jsonScanner) value() (raw string, err error) {
	first := s.peek()
	start := s.at
	switch first {
	case '"':
		err = s.skipString()
	case '{', '[':
		err = s.skipNested()
	default:
		for s.more() && s.w.text[s.at] > ' ' && s.w.text[s.at] != ',' && s.w.text[s.at] != '}' && s.w.text[s.at] != ']' {
			s.at++
		}
		if s.at == start {
			err = s.expected("a value")
		}
	}
	return s.w.text[start:s.at], err
}

func (s *jsonScanner) skipString() error {
	for s.at++; s.more(); {
		rest := s.w.text[s.at:]
		quote := strings.IndexByte(rest, '"')
		if quote >= 0 {
			rest = rest[:quote+1]
		}
		if strings.IndexByte(rest, '\n') >= 0 {
			return invalidJSON("a string is not closed on its line")
		}
		if s.at += len(rest); quote < 0 {
			continue
		}
		backslashes := 0
		for s.w.text[s.at-2-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return nil
		}
	}
	return s.stopped()
}

func (s *jsonScanner) skipNested() error {
	for depth := 0; s.more(); {
		switch s.w.text[s.at] {
		case '"':
			if err := s.skipString(); err != nil {
				return err
			}
			continue
		case '{', '[':
			if depth++; depth >= maxNesting {
				return errJSONDeep
			}
		case '}', ']':
			depth--
		}
		if s.at++; depth == 0 {
			return nil
		}
	}
	return s.stopped()
}

// member returns the next key and raw value of the object that the cursor is
// in, and no value after the last.
func (s *jsonScanner) member(first bool) (key, value string, err error) {
	separated := first || s.skip(',')
	switch next := s.peek(); {
	case next == '}':
		s.at++
		return "", "", nil
	case !separated:
		return "", "", s.expected("a comma or }")
	case next != '"':
		return "", "", s.expected("a key in double quotes")
	}
	if key, err = s.value(); err != nil {
		return "", "", err
	}
	if key, err = unquote(key); err != nil {
		return "", "", err
	}
	if !s.skip(':') {
		return "", "", s.expected("a colon")
	}
	value, err = s.value()
	return key, value, err
}

// jsonCell returns the text of a value and, unless it is a string, its JSON.
func jsonCell(raw string) (cell, literal string, err error) {
	switch {
	case raw[0] == '"':
		cell, err = unquote(raw)
		return cell, "", err
	case isNested(raw):
		return nestedCell(raw)
	case raw == "null", raw == "NaN", raw == "Infinity", raw == "-Infinity": // Python writes all four
		return "", "null", nil
	case raw == "true", raw == "false", isJSONNumber(raw):
		return raw, raw, nil
	}
	return "", "", invalidJSON("a value is neither quoted nor a number")
}

// nestedCell joins a list of strings with newlines, and leaves other values as JSON.
func nestedCell(raw string) (cell, literal string, err error) {
	value := jsontext.Value(raw)
	if value.Compact() != nil {
		return "", "", invalidJSON("a list or an object is malformed")
	}
	literal = string(value)
	var items []string
	s := inside(literal)
	for s.peek() == '"' {
		item, _ := s.value() // Compact has checked it
		item, _ = unquote(item)
		items = append(items, item)
		s.skip(',')
	}
	if s.skip(']') {
		return strings.Join(items, "\n"), literal, nil
	}
	return literal, literal, nil
}

func isNested(literal string) bool {
	return literal != "" && (literal[0] == '[' || literal[0] == '{')
}

func isJSONNumber(raw string) bool {
	if allDigits(raw) {
		return raw[0] != '0' || len(raw) == 1
	}
	return jsontext.Value(raw).IsValid()
}

func unquote(raw string) (string, error) {
	if strings.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1], nil
	}
	var small [256]byte // stays on the stack
	text, err := jsontext.AppendUnquote(small[:0], raw)
	// Half an emoji, from a text cut to length, is replaced but still reported.
	if err != nil && !jsontext.Value(raw).IsValid(jsontext.AllowInvalidUTF8(true)) {
		return "", invalidJSON("a string holds a bad escape or a control character")
	}
	return string(text), nil
}
