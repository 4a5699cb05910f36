// Package report makes the HTML page, the plots and the tables of compare, train, eval and inspect.
package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/lab/inspect"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/workflow"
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
	// Evaluation, if there is one entry, adds its baseline, prevalence, thresholds, groups and audit.
	Evaluation *workflow.Report
	// By names the column that the evaluation's groups come from.
	By string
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
	if err := b.measure(ctx); err != nil {
		return Output{}, err
	}
	steps := []func(context.Context) error{b.results, b.groups, b.training, b.curves, b.thresholds, b.confusion, b.audit,
		b.orWarn(b.atlas), b.orWarn(b.mistakes), b.orWarn(b.strongest)}
	// The data comes after the models, if there are any.
	for _, step := range slices.Insert(steps, choose(len(b.Entries) == 0, 1, len(steps)), b.data) {
		if err := step(ctx); err != nil || ctx.Err() != nil {
			return Output{}, cmp.Or(ctx.Err(), err)
		}
	}
	if b.section("method", "Method"); len(p.Method) > 0 {
		b.add(block{List: p.Method})
	}
	html, err := b.render()
	return Output{html, b.files}, err
}

// orWarn is for the steps that run a model, whose failure should not cost the page its figures.
func (b *builder) orWarn(step func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		if err := step(ctx); err != nil {
			b.Warnings = append(slices.Clip(b.Warnings), "a section is missing, after a failure in "+err.Error())
		}
		return nil
	}
}
