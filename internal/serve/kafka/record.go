package kafka

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/table"
)

const (
	maxDepth = 64
	// resultKey is the field that is added to a record, with a number after it if the record has one already.
	resultKey = "tameez"
	jsonSpace = " \t\r\n"
)

var (
	errNotObject = errors.New("it is not a JSON object")
	errDeep      = fmt.Errorf("it is nested deeper than the limit of %d", maxDepth)
)

// layout says which fields of a record make a comment. Each list holds indexes of paths.
type layout struct {
	paths                             []string
	text, context, language, features []int
	maxBytes                          int
	errNoText                         error
}

func newLayout(f Fields, features []string, maxBytes int) *layout {
	l := &layout{maxBytes: maxBytes,
		errNoText: fmt.Errorf("it has no text in the field %s; --text-column names the field", dataset.Quoted(f.Text...))}
	index := func(names []string) (at []int) {
		for _, name := range names {
			if !slices.Contains(l.paths, name) {
				l.paths = append(l.paths, name)
			}
			at = append(at, slices.Index(l.paths, name))
		}
		return at
	}
	l.text, l.context, l.language, l.features = index(f.Text), index(f.Context), index(f.Language), index(features)
	return l
}

// cell is what one record has at one of the layout's paths.
type cell struct {
	text string
	// seen is true even of null.
	seen, filled bool
}

// parser reads one record after another. Its errors never quote one.
type parser struct {
	*layout
	source  bytes.Buffer
	decoder jsontext.Decoder
	// path is that of the field being read, with dots between its keys.
	path, unquoted []byte
	cells          []cell
	// taken lists the record's own keys that the result's might collide with.
	taken []string
}

// parse gives a record's comment, and the key for its result.
func (p *parser) parse(value []byte) (c model.Comment, key string, err error) {
	if len(value) > p.maxBytes {
		return c, "", fmt.Errorf("it has %d bytes, and --max-record-bytes is %d", len(value), p.maxBytes)
	}
	p.source = *bytes.NewBuffer(value) // which the decoder reads without a copy
	// Half an emoji, from a text cut to length, must not keep a comment from being scored.
	p.decoder.Reset(&p.source, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	p.cells, p.path, p.taken = append(p.cells[:0], make([]cell, len(p.paths))...), p.path[:0], p.taken[:0]
	if p.decoder.PeekKind() != '{' {
		return c, "", errNotObject
	}
	if err := p.readNested(true); err != nil {
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			err = fmt.Errorf("it is not valid JSON at byte %d", syntax.ByteOffset)
		}
		return c, "", err
	}
	if len(bytes.TrimLeft(value[p.decoder.InputOffset():], jsonSpace)) > 0 {
		return c, "", errors.New("there is more after its JSON object; send one object in each record")
	}
	text := p.first(p.text)
	if !text.filled {
		return c, "", p.errNoText
	}
	c = model.Comment{Text: text.text, Context: p.first(p.context).text, Language: p.first(p.language).text}
	if len(p.features) > 0 {
		c.Meta = make(map[string]string, len(p.features))
		for _, at := range p.features {
			c.Meta[p.paths[at]] = p.cells[at].text
		}
	}
	if len(p.taken) > 0 {
		return c, table.UniqueNames(p.taken, []string{resultKey})[0], nil
	}
	return c, resultKey, nil
}

func (p *parser) first(alternatives []int) cell {
	for _, at := range alternatives {
		if p.cells[at].filled {
			return p.cells[at]
		}
	}
	return cell{}
}

// readNested reads an object or a list. No path leads into a list, so nothing there is searched.
func (p *parser) readNested(search bool) error {
	opening, err := p.decoder.ReadToken()
	if err != nil {
		return err
	} else if p.decoder.StackDepth() > maxDepth {
		return errDeep
	}
	search = search && opening.Kind() == '{'
	for kind := p.decoder.PeekKind(); kind != '}' && kind != ']'; kind = p.decoder.PeekKind() {
		if search {
			err = p.readMember()
		} else {
			err = p.skip(false)
		}
		if err != nil {
			return err
		}
	}
	_, err = p.decoder.ReadToken()
	return err
}

func (p *parser) skip(search bool) error {
	if kind := p.decoder.PeekKind(); kind == '{' || kind == '[' {
		return p.readNested(search)
	}
	_, err := p.decoder.ReadValue()
	return err
}

func (p *parser) readMember() error {
	key, err := p.decoder.ReadValue()
	if err != nil {
		return err
	}
	outer := len(p.path)
	defer func() { p.path = p.path[:outer] }()
	p.path = append(p.path, p.unquote(key)...)
	if outer == 0 && len(p.path) >= len(resultKey) && bytes.EqualFold(p.path[:len(resultKey)], []byte(resultKey)) {
		p.taken = append(p.taken, string(p.path))
	}
	for at, path := range p.paths {
		if path == string(p.path) && p.decoder.PeekKind() != '{' {
			return p.readCell(&p.cells[at])
		}
	}
	p.path = append(p.path, '.')
	return p.skip(true)
}

// readCell takes a value as a file's cell is taken: a number as it is written, and a list of strings as lines.
func (p *parser) readCell(c *cell) error {
	if c.seen { // the worker could score one value while a reader shows the other
		return fmt.Errorf("the field %q stands twice", p.path)
	}
	if c.seen = true; p.decoder.PeekKind() == '[' {
		return p.readLines(c)
	}
	value, err := p.decoder.ReadValue()
	switch kind := value.Kind(); {
	case err != nil || kind == 'n':
	case kind == '"':
		c.text, c.filled = string(p.unquote(value)), true
	default:
		c.text, c.filled = string(value), true
	}
	return err
}

func (p *parser) readLines(c *cell) error {
	var lines []string
	_, err := p.decoder.ReadToken()
	for err == nil {
		var token jsontext.Token
		switch token, err = p.decoder.ReadToken(); {
		case err != nil:
		case token.Kind() == '"':
			lines = append(lines, token.String())
		case token.Kind() == ']':
			c.text, c.filled = strings.Join(lines, "\n"), true
			return nil
		default:
			return fmt.Errorf("the field %q is a list of other things than strings", p.path)
		}
	}
	return err
}

// unquote gives bytes that last until its next call.
func (p *parser) unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	p.unquoted, _ = jsontext.AppendUnquote(p.unquoted[:0], quoted) // the only error is that invalid UTF-8 was replaced
	return p.unquoted
}
