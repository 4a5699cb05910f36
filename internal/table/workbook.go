package table

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/xuri/excelize/v2"
)

var errBigWorkbook = fmt.Errorf("the workbook unpacks to more than the limit of %d MiB; save the sheet as CSV", maxUnpacked>>20)

func damagedWorkbook(err error) error {
	return fmt.Errorf("the workbook is cut short or damaged (%w); save it again, or as CSV", err)
}

func openWorkbook(content io.Reader, o Options) (_ source, err error) {
	defer recoverAs(damagedWorkbook, &err)
	data, err := readUpToLimit(content, errBigWorkbook)
	if err != nil {
		return nil, err
	}
	if err := checkWorkbook(data); err != nil {
		return nil, err
	}
	// With both limits equal, excelize leaves no comments in temporary files, and needs no Close.
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxUnpacked})
	if err != nil {
		return nil, damagedWorkbook(err)
	}
	chosen, others, err := chooseSheet(book, o)
	if err != nil {
		return nil, err
	}
	g := newGrid(chosen, chosen.heading)
	if len(others) > 0 {
		g.remarks = append(g.remarks, fmt.Sprintf("read the sheet %s; --sheet chooses another: %s", quoteName(chosen.name), quoteNames(others)))
	}
	return g, nil
}

// checkWorkbook refuses a big workbook before anything is unpacked, and a
// malformed sheet, which excelize would end at the fault without a word.
func checkWorkbook(data []byte) error {
	parts, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return damagedWorkbook(err)
	}
	var size uint64
	var sheets []*zip.File
	for _, part := range parts.File {
		if size += min(part.UncompressedSize64, maxUnpacked+1); size > maxUnpacked {
			return errBigWorkbook
		}
		if isSheet, _ := path.Match("xl/worksheets/*.xml", strings.ReplaceAll(part.Name, `\`, "/")); isSheet {
			sheets = append(sheets, part)
		}
	}
	if len(sheets) == 0 {
		return errors.New("is a zip archive but no .xlsx workbook; unpack it, or save the sheet as .xlsx or CSV")
	}
	for _, part := range sheets {
		if !isWellFormed(part) {
			return damagedWorkbook(fmt.Errorf("%s is not valid XML", quoteName(part.Name)))
		}
	}
	return nil
}

func isWellFormed(part *zip.File) bool {
	r, err := part.Open()
	if err != nil {
		return false
	}
	defer r.Close()
	for d := xml.NewDecoder(r); err == nil; {
		_, err = d.Token()
	}
	return errors.Is(err, io.EOF)
}

// chooseSheet takes the sheet that was asked for, or else the first visible one
// that names a text column, or else the longest. It also returns those left unread.
func chooseSheet(book *excelize.File, o Options) (chosen *sheet, others []string, err error) {
	names := book.GetSheetList()
	if o.Sheet != "" {
		i := slices.Index(names, o.Sheet) // a sheet may be called 2
		if i < 0 {
			i = lookUp(names, o.Sheet)
		}
		if i < 0 {
			return nil, nil, fmt.Errorf("has no sheet %s for --sheet; its sheets are %s", quoteName(o.Sheet), quoteNames(names))
		}
		chosen, err = openSheet(book, names[i], o)
		return chosen, nil, err
	}
	for _, name := range names {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		others = append(others, name)
		if chosen != nil && chosen.namesText(o.Want) {
			continue
		}
		s, err := openSheet(book, name, o)
		if err != nil {
			return nil, nil, err
		}
		if chosen == nil || s.namesText(o.Want) || len(s.ahead) > len(chosen.ahead) {
			chosen = s
		}
	}
	if chosen == nil {
		return nil, nil, fmt.Errorf("has no visible sheet; choose one of %s with --sheet", quoteNames(names))
	}
	return chosen, slices.DeleteFunc(others, func(name string) bool { return name == chosen.name }), nil
}

// sheet yields the rows of a worksheet. It reads them twice over: as stored,
// which keeps every digit, and as shown, which alone tells a date from a number.
type sheet struct {
	name          string
	heading       heading
	stored, shown *excelize.Rows
	from1904      bool
	ahead         [][]string
	row           int
}

func openSheet(book *excelize.File, name string, o Options) (*sheet, error) {
	stored, err1 := book.Rows(name)
	shown, err2 := book.Rows(name)
	props, err3 := book.GetWorkbookProps()
	if err := cmp.Or(err1, err2, err3); err != nil {
		return nil, damagedWorkbook(err)
	}
	s := &sheet{name: name, stored: stored, shown: shown, from1904: props.Date1904 != nil && *props.Date1904}
	var rows [][]string
	width := 0
	for len(rows) < sniffLines && len(rows)*width < sampleBytes/16 {
		cells, err := s.read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		rows, width = append(rows, cells), max(width, len(cells))
	}
	for i, cells := range rows {
		rows[i] = append(cells, make([]string, width-len(cells))...)
	}
	s.heading = findHeading(rows, o)
	s.heading.ragged = true
	s.row, s.ahead = s.heading.rows, rows[s.heading.rows:]
	s.heading.dropEmptyLastColumns(s.ahead)
	return s, nil
}

func (s *sheet) namesText(want Want) bool {
	return len(s.ahead) > 0 && slices.ContainsFunc(s.heading.names, func(name string) bool {
		return namesText(name) || hasName(want.Text, name)
	})
}

func (s *sheet) place() string { return "sheet row " + strconv.Itoa(s.row) }

func (s *sheet) record() ([]string, error) {
	s.row++
	if len(s.ahead) == 0 {
		return s.read()
	}
	cells := s.ahead[0]
	s.ahead = s.ahead[1:]
	return cells, nil
}

func (s *sheet) read() (_ []string, err error) {
	defer recoverAs(damagedWorkbook, &err)
	if !s.stored.Next() || !s.shown.Next() {
		if err := s.stored.Error(); err != nil {
			return nil, damagedWorkbook(err)
		}
		return nil, io.EOF
	}
	cells, err1 := s.stored.Columns(excelize.Options{RawCellValue: true})
	shown, err2 := s.shown.Columns()
	if err := cmp.Or(err1, err2); err != nil {
		return nil, damagedWorkbook(err)
	}
	for i := range min(len(cells), len(shown)) {
		cells[i] = s.cell(cells[i], shown[i])
	}
	return cells, nil
}

// cell returns a date in ISO 8601, and a number in full whatever its format.
func (s *sheet) cell(stored, shown string) string {
	if stored == shown && !strings.Contains(stored, "E+") {
		return stored
	}
	x, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil:
		return stored
	case shown == "TRUE", shown == "FALSE":
		return shown
	case showsDate().MatchString(shown):
		if t, err := excelize.ExcelDateToTime(x, s.from1904); err == nil {
			return spreadsheetTime(t.Round(time.Second), x < 1)
		}
	case allDigits(strings.TrimPrefix(stored, "-")):
		return stored
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

var showsDate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\b|\d:\d\d|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`)
})

func spreadsheetTime(t time.Time, timeOnly bool) string {
	if timeOnly {
		return t.Format(time.TimeOnly)
	}
	return strings.TrimSuffix(t.Format(time.DateTime), " 00:00:00")
}
