package table

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// field is a member of an object, with its value as JSON.
type field struct{ key, value string }

// inside returns a scanner just past the opening bracket of a nested value.
func inside(nested string) jsonScanner {
	return jsonScanner{w: &window{text: nested, err: io.EOF}, at: 1}
}

// fieldsOf returns the members of an object, and none for other values.
func fieldsOf(value string) ([]field, error) {
	if value[0] != '{' {
		return nil, nil
	}
	s := inside(value)
	return s.fields()
}

// fields reads the object that the cursor is in.
func (s *jsonScanner) fields() (all []field, err error) {
	for {
		key, value, err := s.member(len(all) == 0)
		if err != nil || value == "" {
			return all, err
		}
		all = append(all, field{key, value})
	}
}

// itemsOf returns the values of a list, as far as it is well formed.
func itemsOf(list string) (items []string) {
	for s := inside(list); ; s.skip(',') {
		item, err := s.value()
		if err != nil {
			return items
		}
		items = append(items, item)
	}
}

func isRecords(value string) bool {
	return value[0] == '[' && strings.HasPrefix(strings.TrimSpace(value[1:]), "{")
}

// unwrap turns to the records of a document such as {"page": 1, "items": [{...}]}.
// Only the end of the input shows that it is one document, so a live stream is
// unwrapped only if nothing else in its first object could be a comment.
func (s *jsonSource) unwrap(want Want, live bool) {
	if !s.skip('{') {
		return
	}
	fields, err := s.fields()
	if err != nil {
		return
	}
	list, remark := pandasRecords(fields), "read the object as a table that pandas wrote"
	if list == "" {
		search := recordSearch{text: want.Text, live: live}
		if !search.visit("", fields) || search.hasComment && !search.best.hasText {
			return
		}
		list, remark = search.best.list, "read the records under "+quoteName(search.best.name)
	}
	if list != "" && s.peek() == 0 && !s.w.has(s.at) && errors.Is(s.w.err, io.EOF) {
		s.w.consume(max(0, strings.Index(s.w.text, list))) // keeps line numbers true
		s.w.text = list
		s.remarks = append(s.remarks, remark)
	}
}

// recordSearch looks through a document for its list of records: the longest
// of those that name a text, or else the longest.
type recordSearch struct {
	text       []string // the user's names for it
	live       bool
	hasComment bool // whether a string outside the lists is named like a comment
	best       recordList
}

type recordList struct {
	name, list string
	length     int
	hasText    bool
}

// visit reports false if the document is itself a record.
func (r *recordSearch) visit(prefix string, fields []field) bool {
	for _, f := range fields {
		name := prefix + f.key
		switch {
		case contextNames.names(f.key) && isNested(f.value):
		case isRecords(f.value):
			items := itemsOf(f.value)
			found := recordList{name, f.value, len(items), slices.ContainsFunc(items, r.hasText)}
			if found.hasText && !r.best.hasText || found.hasText == r.best.hasText && found.length > r.best.length {
				r.best = found
			}
		case f.value[0] == '{' && len(name) <= maxNameBytes:
			inner, err := fieldsOf(f.value)
			if err != nil || !r.visit(name+".", inner) {
				return false
			}
		case textRank(name) == 2, hasName(r.text, name),
			r.live && (namesText(f.key) || f.value[0] == '"' && strings.Contains(f.value, " ")):
			return false
		case f.value[0] == '"' && namesText(f.key):
			r.hasComment = true
		}
	}
	return true
}

// hasText reports whether a record has, at any depth, a key that names a text.
func (r *recordSearch) hasText(record string) bool {
	fields, _ := fieldsOf(record) // a fault is reported when the record is read
	return slices.ContainsFunc(fields, func(f field) bool {
		isAsked := slices.ContainsFunc(r.text, func(name string) bool { return nameKey(lastPart(name)) == nameKey(f.key) })
		return isAsked || namesText(f.key) || r.hasText(f.value)
	})
}

// pandasRecords turns {"text": {"0": "a"}}, which to_json writes by default, and
// {"0": {"text": "a"}} into a list of records. It returns "" for other objects.
func pandasRecords(outer []field) string {
	var records [][]byte
	rowOf := map[string]int{}
	for _, o := range outer {
		inner, err := fieldsOf(o.value)
		if err != nil || len(inner) == 0 {
			return ""
		}
		for _, f := range inner {
			index, column := f.key, o.key
			if !allDigits(index) {
				index, column = column, index
			}
			if !allDigits(index) {
				return ""
			}
			row, seen := rowOf[index]
			if !seen {
				row, rowOf[index], records = len(records), len(records), append(records, nil)
			}
			records[row] = append(append(append(AppendJSONString(records[row], column), ':'), f.value...), ',')
		}
	}
	var list strings.Builder
	for _, members := range records {
		list.WriteString("{" + string(members[:len(members)-1]) + "}")
	}
	return list.String()
}

// joinPieces turns Telegram's ["see ", {"type": "link", "text": "this"}] into one
// JSON string. It returns other lists as they are.
func joinPieces(list string) string {
	var joined strings.Builder
	styled := false
	for _, piece := range itemsOf(list) {
		fields, _ := fieldsOf(piece)
		if len(fields) > 1 && fields[0].key == "type" && fields[1].key == "text" {
			piece, styled = fields[1].value, true
		}
		if piece[0] != '"' {
			return list
		}
		joined.WriteString(piece[1 : len(piece)-1])
	}
	if !styled || !jsontext.Value(list).IsValid(jsontext.AllowInvalidUTF8(true)) {
		return list
	}
	return `"` + joined.String() + `"`
}
