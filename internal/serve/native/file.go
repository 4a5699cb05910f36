package native

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/serve/api"
	"github.com/tameez/tameez/internal/serve/roster"
	"github.com/tameez/tameez/internal/table"
)

var fileQuery = map[string]string{
	"model":           "A model's name. The default is the first.",
	"text_column":     "The column of the comments, by name or number from 1. The default is found by content.",
	"context_column":  "The column of the comment that each one answers.",
	"language_column": "The column of the language.",
	"input_format":    "csv, tsv, json, jsonl or lines. The default is found by content.",
	"separator":       "The character between cells, or tab.",
	"header":          "Whether the first row names the columns: yes or no.",
	"encoding":        "Such as windows-1252. The default is UTF-8.",
	"sheet":           "A workbook's sheet, by name or number from 1.",
}

// Table is a file as it was read.
type Table struct {
	Columns       []string   `json:"columns" nullable:"false"`
	TextColumn    string     `json:"text_column"`
	ContextColumn string     `json:"context_column,omitempty"`
	Notes         []string   `json:"notes" nullable:"false" doc:"Remarks on how the file was read."`
	Rows          [][]string `json:"rows" nullable:"false" doc:"Every cell is a string, so that a long number keeps its digits."`
}

// FileResponse has a result for each row.
type FileResponse struct {
	Table
	ScoreResponse
}

// unpackedGrowth is how many times the limit on a body a packed file may come to.
const unpackedGrowth = 8

// files reads one file at a time, as a reader takes memory that is not counted.
type files chan struct{}

func newFiles() files { return make(files, 1) }

func (f files) score(c *api.Call) error {
	query := c.Request.URL.Query()
	for name := range query {
		if _, known := fileQuery[name]; !known && name != "key" { // a misspelt one would have another column scored
			return api.Invalid(fmt.Sprintf("there is no parameter %.40q: use %s", name, strings.Join(slices.Sorted(maps.Keys(fileQuery)), ", ")))
		}
	}
	m, err := findModel(c, query.Get("model"))
	if err != nil {
		return err
	}
	t, comments, err := f.read(c, optionsOf(query, m))
	if err != nil {
		return err
	}
	verdicts, err := c.Judge(m, comments, "row")
	if err != nil {
		return err
	}
	if err := api.Append(c, &t); err != nil {
		return err
	}
	c.Out[len(c.Out)-1] = ',' // in place of its closing brace
	return appendResults(c, m, verdicts, nil)
}

func optionsOf(query url.Values, m *roster.Live) table.Options {
	return table.Options{Encoding: query.Get("encoding"), Sheet: query.Get("sheet"), Format: query.Get("input_format"),
		Separator: query.Get("separator"), Header: query.Get("header"),
		Want: table.Want{Text: query["text_column"], Context: query["context_column"], Language: query["language_column"],
			FindContext: m.Model.ContextColumn != "", Features: m.Model.Recipe.FeatureColumns()}}
}

func (f files) read(c *api.Call, o table.Options) (t Table, comments []model.Comment, err error) {
	select {
	case f <- struct{}{}:
		defer func() { <-f }()
	case <-time.After(c.Limits.Wait):
		return t, nil, api.Busy
	}
	most := unpackedGrowth * c.Limits.BodyBytes
	if err := unpack(c, most); err != nil {
		return t, nil, err
	}
	r, err := open(c.Body, o)
	if err != nil {
		return t, nil, unopened(c.Body, o, err)
	}
	defer r.Close()
	layout := r.Layout()
	for size := 0; c.Request.Context().Err() == nil; {
		row, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return t, nil, badFile(err)
		}
		const perCell = 16
		cells := 0
		for _, cell := range row.Cells {
			cells += len(cell) + perCell
		}
		if size += cells; size > most {
			return t, nil, api.TooLarge("the file's content", most, "bytes")
		} else if len(t.Rows) == c.Limits.FileRows {
			return t, nil, api.TooLarge("the file", c.Limits.FileRows, "rows")
		} else if err := c.Hold(cells); err != nil {
			return t, nil, err
		}
		t.Rows, comments = append(t.Rows, row.Cells), append(comments, layout.Comment(row))
	}
	if t.Columns, t.TextColumn = r.Columns(), r.Columns()[layout.Text]; layout.Context >= 0 {
		t.ContextColumn = t.Columns[layout.Context]
	}
	for _, note := range r.Notes() {
		t.Notes = append(t.Notes, reword(note))
	}
	return t, comments, c.Request.Context().Err()
}

// open asks for labels, as only then is a stream looked into as a file is. The labels' own faults do not matter.
func open(file []byte, o table.Options) (*table.Reader, error) {
	o.Stdin, o.Want.MayHaveLabels = bytes.NewReader(file), true
	r, err := table.Open("-", o)
	if err != nil && strings.Contains(err.Error(), "--label-column") {
		o.Stdin, o.Want.MayHaveLabels = bytes.NewReader(file), false
		return table.Open("-", o)
	}
	return r, err
}

// unpack leaves a body whose size is known, and refuses the formats that could grow past most unseen.
func unpack(c *api.Call, most int) error {
	const gzip, zstd, zstdSkipped, parquet = "\x1f\x8b", "\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18", "PAR1\x15"
	startsWith := func(magic string) bool { return bytes.HasPrefix(c.Body, []byte(magic)) }
	if startsWith(gzip) {
		if err := c.Gunzip(most); err != nil {
			return err
		}
	}
	if startsWith(gzip) || startsWith(zstd) || startsWith(zstdSkipped) || startsWith(parquet) {
		return api.Invalid(`the server reads no Parquet, zstd or twice packed file: save it as CSV, or use "tameez score"`)
	}
	if book, _ := zip.NewReader(bytes.NewReader(c.Body), int64(len(c.Body))); book != nil {
		left := uint64(most)
		for _, part := range book.File {
			if part.UncompressedSize64 > left {
				return api.TooLarge("the unpacked workbook", most, "bytes")
			}
			left -= part.UncompressedSize64
		}
	}
	return nil
}

func badFile(err error) *api.Problem { return api.Invalid(reword(err.Error())) }

// columnChoice is the columns of a file whose text was not found.
type columnChoice []string

func (columnChoice) Error() string { return "the text column must be chosen" }

// unopened adds the file's columns to an error that a choice among them would mend.
func unopened(file []byte, o table.Options, err error) error {
	p := badFile(err)
	if strings.Contains(err.Error(), "--text-column") {
		o.Want = table.Want{Text: []string{"1"}}
		if r, err := open(file, o); err == nil {
			defer r.Close()
			p.Cause = columnChoice(r.Columns())
		}
	}
	return p
}

// reword turns what a reader says to the command line into the terms of this API.
func reword(message string) string {
	pairs := []string{"standard input", "the file"}
	for name := range fileQuery {
		pairs = append(pairs, "--"+strings.ReplaceAll(name, "_", "-"), name)
	}
	return strings.NewReplacer(pairs...).Replace(message)
}
