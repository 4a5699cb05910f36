package table

import (
	"errors"
	"io"
	"strings"
	"unicode/utf8"
)

// doubtLines is how many lines of a pipe show whether it was a table after all.
const doubtLines = 20

var errPipedTable = fileError{errors.New("looks like a table or JSON, but its first line names no text column; " +
	"give the file by name, or pass --text-column (or --input-format lines if each line is a comment)")}

// lineSource reads one comment from each line.
type lineSource struct {
	w     *window
	cells slab

	// A pipe is taken for lines on its first line alone. While doubt is set,
	// seen collects the lines for a second look.
	doubt *sniffer
	seen  []byte
}

func (s *lineSource) next() (Row, error) {
	end, err := s.w.lineEnd(0)
	if s.doubt != nil && s.wasTable(end, errors.Is(err, io.EOF)) {
		return Row{}, errPipedTable
	}
	if err != nil {
		return Row{}, err
	}
	line := trimLineEnd(s.w.text[:end])
	if !utf8.ValidString(line) {
		return Row{}, errNotUTF8
	}
	s.w.consume(end)
	cells := s.cells.take(1)
	cells[0] = line
	return Row{Cells: cells}, nil
}

func (s *lineSource) wasTable(end int, last bool) bool {
	s.seen = append(s.seen, s.w.text[:end]...)
	if !last && s.w.line < doubtLines && len(s.seen) < maxField {
		return false
	}
	seen := string(s.seen)
	plan, isTable := s.doubt.sniff(s.w.over(seen))
	s.doubt, s.seen = nil, nil
	isJSON := strings.Count(seen, "\n{\"")*2 >= strings.Count(seen, "\n")+1
	return isJSON || isTable && plan.separator != oneColumn
}

func (s *lineSource) columns() []string { return []string{"text"} }
func (s *lineSource) place() string     { return "" }
func (s *lineSource) notes() []string   { return nil }
