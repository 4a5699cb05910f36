package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxLateKeys   = 10   // keys that came too late for a column, and are named
	maxNestedKeys = 1000 // columns past which nested keys get none, since they may be ids
)

// oneRecordEach is the remedy for JSON of a shape that is not read.
const oneRecordEach = `save one record for each comment (in pandas, with orient="records")`

// jsonSource reads records that follow one another or stand in arrays. A
// record is an object, whose keys are the columns, or a string. The keys of a
// nested object are columns too, such as user.id.
type jsonSource struct {
	jsonScanner
	inArray bool
	started bool // whether the array has had a record
	line    int  // where the latest record began

	keys    []string
	index   map[string]int
	settled bool     // the columns are fixed
	awaited []string // keys that the user named and no record has had yet
	late    []string // keys that came after the columns were fixed
	remarks []string
	named   []string // by the user

	saidReplies bool

	cells slab
}

func openJSON(w *window, want Want, live bool) *jsonSource {
	s := &jsonSource{jsonScanner: jsonScanner{w: w}, index: map[string]int{}, named: want.named()}
	s.unwrap(want, live)
	s.at = 0
	return s
}

func (s *jsonSource) next() (Row, error) {
	err := s.seekRecord()
	s.w.consume(s.at)
	s.at, s.line = 0, s.w.line
	if err != nil {
		if errors.Is(err, io.EOF) && len(s.awaited) > 0 {
			err = fileError{fmt.Errorf("no record has the key %s", quoteNames(s.awaited))}
		}
		return Row{}, err
	}
	width := len(s.keys)
	row := Row{Cells: s.cells.take(width), literals: s.cells.take(width)}
	for i := range row.literals {
		row.literals[i] = "null"
	}
	if s.skip('{') {
		err = s.readObject(&row)
	} else {
		err = s.readString(&row)
	}
	if !utf8.ValidString(s.w.text[:s.at]) && err == nil {
		err = errNotUTF8
	}
	return row, err
}

// seekRecord moves past the brackets and commas between records.
func (s *jsonSource) seekRecord() error {
	for {
		separated := s.skip(',')
		switch {
		case !s.inArray && s.skip('['):
			s.inArray, s.started = true, false
		case s.inArray && s.skip(']'):
			s.inArray = false
		case !s.inArray && !s.w.has(s.at):
			return s.w.err
		case s.inArray && s.started && !separated:
			return s.expected("a comma or ]")
		case s.peek() == '/':
			return invalidJSON("it allows no // comments")
		case s.peek() == '[':
			return errors.New("the record is a list, whose values have no names; " + oneRecordEach)
		case s.peek() != '{' && s.peek() != '"':
			return s.expected(`a record such as {"text": "..."}`)
		default:
			s.started = true
			return nil
		}
	}
}

func (s *jsonSource) readObject(row *Row) error {
	for i := 0; ; i++ {
		key, value, err := s.member(i == 0)
		if err != nil || value == "" {
			return err
		}
		if isNested(value) {
			err = s.store(row, key, value, i)
		} else {
			err = s.set(row, key, value, i) // most values, spared a call
		}
		if err != nil {
			return err
		}
	}
}

// store sets the column of key, or those of the fields of an object.
func (s *jsonSource) store(row *Row, key, value string, position int) error {
	if value[0] == '[' {
		return s.storeList(row, key, value, position)
	}
	if value[0] != '{' || len(key) > maxNameBytes {
		return s.set(row, key, value, position)
	}
	fields, err := fieldsOf(value)
	if err != nil {
		return err
	}
	if _, isColumn := s.index[key]; isColumn || hasName(s.named, key) {
		if err := s.set(row, key, value, position); err != nil {
			return err
		}
	}
	for _, f := range fields {
		if err := s.store(row, key+"."+f.key, f.value, len(s.keys)); err != nil {
			return err
		}
	}
	return nil
}

func (s *jsonSource) storeList(row *Row, key, list string, position int) error {
	const replyNames vocabulary = " replies comments children "
	if !s.saidReplies && isRecords(list) && replyNames.names(lastPart(key)) {
		s.saidReplies = true
		s.remarks = append(s.remarks, fmt.Sprintf("the records nested under %s are not rows (first at %s); to read them, %s", quoteName(key), s.place(), oneRecordEach))
	}
	if key == "text" {
		list = joinPieces(list)
	}
	return s.set(row, key, list, position)
}

func (s *jsonSource) readString(row *Row) error {
	value, err := s.value()
	if err != nil {
		return err
	}
	return s.set(row, "text", value, 0)
}

// set stores a value. Keys mostly come in one order, so position is tried first.
func (s *jsonSource) set(row *Row, key, value string, position int) error {
	cell, literal, err := jsonCell(value)
	if err != nil {
		return err
	}
	column := position
	if column >= len(s.keys) || s.keys[column] != key {
		if column = s.column(key); column < 0 {
			return nil
		}
		if column >= maxColumns {
			return errManyColumns
		}
		row.widen(column + 1)
	}
	if row.literals[column] != "null" {
		return fmt.Errorf("the key %s stands twice in one record; remove one", quoteName(key))
	}
	if len(s.awaited) > 0 {
		s.awaited = slices.DeleteFunc(s.awaited, func(name string) bool { return name == key })
	}
	row.Cells[column], row.literals[column] = cell, literal
	return nil
}

// column returns the column of a key, or -1 if the key came too late for one.
func (s *jsonSource) column(key string) int {
	if column, ok := s.index[key]; ok {
		return column
	}
	key = strings.Clone(key)
	if !s.settled && (len(s.keys) < maxNestedKeys || lastPart(key) == key || hasName(s.named, key)) {
		s.index[key], s.keys = len(s.keys), append(s.keys, key)
		return len(s.keys) - 1
	}
	if len(s.late) < maxLateKeys && !slices.Contains(s.late, key) {
		s.late = append(s.late, key)
		s.remarks = append(s.remarks, fmt.Sprintf("the key %s first appears at %s and is not read; name it with --keep or a column flag, or add it to the first record",
			quoteName(key), s.place()))
	}
	return -1
}

// await adds columns for keys that the user named and the first records lack.
func (s *jsonSource) await(want Want) {
	groups := [][]string{want.Context, want.Language, want.Group, want.Time, want.Labels}
	for _, name := range slices.Concat(want.Extra, want.Features) {
		groups = append(groups, []string{name})
	}
	for _, names := range groups {
		known := func(name string) bool { return isNumber(name) || lookUp(s.keys, name) >= 0 }
		if len(names) > 0 && !slices.ContainsFunc(names, known) {
			s.column(names[0])
			s.awaited = append(s.awaited, names[0])
			s.remarks = append(s.remarks, "no record so far has the key "+quoteName(names[0]))
		}
	}
}

func (s *jsonSource) columns() []string {
	s.settled = true
	return s.keys
}

func (s *jsonSource) place() string   { return lineName(s.line) }
func (s *jsonSource) notes() []string { return s.remarks }
