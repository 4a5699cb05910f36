// Package report makes the HTML page, the plots and the tables of compare, train, eval and inspect.
package report

import (
	"cmp"
	"context"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/lab/inspect"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
)

// Page is what a report is made from. A section whose input is missing is left out.
type Page struct {
	Title string
	// Verdict is the sentences that open the page, and Method those that say how its figures came about.
	Verdict, Method []string
	Warnings        []string
	// Tables come first, in order.
	Tables []Table

	Task model.Task
	// Rows is what the entries were measured on, and Part its name, such as "test".
	Rows dataset.Set
	Part string
	// Entries has the best first. There may be dozens.
	Entries []Entry
	// Data is the look at the data set.
	Data *inspect.Report

	Threads int
	// Progress may be nil.
	Progress func(stage string, done, total int)
}

// Entry is one model's answers on the page's rows.
type Entry struct {
	Name     string
	Decision model.Decision
	Scores   model.Matrix
	// Intervals is by the name of a figure, as metric.Names has them.
	Intervals map[string]metric.Interval
	History   []model.Trial
	// Model may be nil. The first entry that has one gives the map, the worst mistakes and the strongest words.
	Model *catalog.Model
}

// Table is cells of plain text, under a header.
type Table struct {
	// Name is that of its files, without their endings.
	Name, Title, Caption string
	Header               []string
	Rows                 [][]string
}

// Output is a finished report.
type Output struct {
	// HTML is the page, which needs no other file.
	HTML []byte
	// Files holds each table as tables/NAME.csv, .md and .tex, and each plot as plots/NAME.svg.
	Files model.Files
}

// Build measures, draws and lays out the report. The same page always gives the same bytes.
func (p Page) Build(ctx context.Context) (Output, error) {
	b := &builder{Page: p, files: model.Files{}}
	b.section("results", "Results")
	for _, t := range p.Tables {
		b.table(t)
	}
	html, err := b.render()
	return Output{html, b.files}, cmp.Or(ctx.Err(), err)
}
