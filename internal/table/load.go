package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

// SourceColumn holds each row's file name, where several files pool into one table.
const SourceColumn = "source"

// Comment reads a row's comment from the chosen columns.
func (l Layout) Comment(row Row) model.Comment {
	return model.Comment{Text: row.Cells[l.Text], Context: row.cell(l.Context), Language: row.cell(l.Language), Meta: l.meta(row)}
}

func (r Row) cell(column int) string {
	if column < 0 {
		return ""
	}
	return r.Cells[column]
}

// File describes one of the files in a pooled table.
type File struct {
	Name string
	// From and To bound its rows in the table.
	From, To int
	// The names of the chosen columns; empty for none.
	TextColumn, ContextColumn, LanguageColumn string
	LabelColumns                              []string
	// Metadata holds the columns that have none of these roles.
	Metadata []Column
}

// Column is one column's cells, a cell for each row of its file.
type Column struct {
	Name  string
	Cells []string
}

// Load pools files into one table in memory, and passes on each remark about them.
// The first column of o.Want.Extra, if any, fills each row's By.
func Load(ctx context.Context, paths []string, o Options, note func(string)) (dataset.Table, error) {
	return new(pool).load(ctx, paths, o, note)
}

// LoadWhole is Load, and also describes each file and keeps its other columns.
func LoadWhole(ctx context.Context, paths []string, o Options, note func(string)) (dataset.Table, []File, error) {
	p := pool{keepMetadata: true}
	t, err := p.load(ctx, paths, o, note)
	return t, p.files, err
}

type pool struct {
	dataset.Table
	files                                 []File
	bySource, groupBySource, keepMetadata bool
}

func (p *pool) load(ctx context.Context, paths []string, o Options, note func(string)) (dataset.Table, error) {
	isSource := func(names []string) bool {
		return len(paths) > 1 && len(names) == 1 && strings.EqualFold(names[0], SourceColumn)
	}
	if p.bySource = isSource(o.Want.Extra); p.bySource {
		o.Want.Extra = nil
	}
	if p.groupBySource = isSource(o.Want.Group); p.groupBySource {
		o.Want.Group = nil
	}
	for _, path := range paths {
		if err := p.add(ctx, path, o, note); err != nil {
			return dataset.Table{}, err
		}
	}
	err := p.alignLabels(len(o.Want.Labels) > 0)
	return p.Table, err
}

func (p *pool) add(ctx context.Context, path string, o Options, note func(string)) error {
	r, err := Open(path, o)
	if err != nil {
		return err
	}
	defer r.Close()
	name, layout, from := r.Name(), r.Layout(), len(p.Rows)
	ownSource := slices.IndexFunc(r.Columns(), func(column string) bool { return strings.EqualFold(column, SourceColumn) })
	header := Row{Cells: r.Columns()}
	file := File{Name: name, From: from, TextColumn: header.cell(layout.Text), ContextColumn: header.cell(layout.Context),
		LanguageColumn: header.cell(layout.Language), LabelColumns: model.Pick(header.Cells, layout.Labels)}
	var kept []int
	for i, column := range header.Cells {
		if p.keepMetadata && i != layout.Text && i != layout.Context && i != layout.Language && !slices.Contains(layout.Labels, i) {
			kept, file.Metadata = append(kept, i), append(file.Metadata, Column{Name: column})
		}
	}
	for ctx.Err() == nil {
		row, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		pooled := dataset.Row{Comment: layout.Comment(row), Labels: model.Pick(row.Cells, layout.Labels),
			Group: row.cell(layout.Group), Time: row.cell(layout.Time), File: name, Number: row.Number}
		source := name
		if ownSource >= 0 {
			source = row.Cells[ownSource]
		}
		if p.groupBySource {
			pooled.Group = source
		}
		if p.bySource {
			pooled.By = source
		} else if len(layout.Extra) > 0 {
			pooled.By = row.Cells[layout.Extra[0]]
		}
		p.Rows = append(p.Rows, pooled)
		for i, column := range kept {
			file.Metadata[i].Cells = append(file.Metadata[i].Cells, row.Cells[column])
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	note(fmt.Sprintf("%s: %s; %s", name, dataset.Count(len(p.Rows)-from, "row"), r.Describe()))
	for _, remark := range r.Notes() {
		note(name + ": " + remark)
	}
	p.ContextColumn = cmp.Or(p.ContextColumn, file.ContextColumn)
	if layout.UnusedContext >= 0 && !slices.Contains(layout.featureColumns(), layout.UnusedContext) {
		p.UnusedContext = r.Columns()[layout.UnusedContext]
	}
	if len(p.files) > 0 {
		p.Name += " + "
	}
	p.Name += name
	file.To = len(p.Rows)
	p.files = append(p.files, file)
	return nil
}

// alignLabels gives every row the same label columns. Single columns are one column under
// several names; otherwise they match by name, and a file says nothing on those it lacks.
func (p *pool) alignLabels(named bool) error {
	position := func(column string) int {
		return slices.IndexFunc(p.LabelColumns, func(known string) bool { return strings.EqualFold(known, column) })
	}
	widest := slices.MaxFunc(p.files, func(a, b File) int { return len(a.LabelColumns) - len(b.LabelColumns) })
	p.LabelColumns = slices.Clone(widest.LabelColumns)
	several := len(p.LabelColumns) > 1
	for _, f := range p.files {
		for _, column := range f.LabelColumns {
			if !several || position(column) >= 0 {
				continue
			}
			if len(f.LabelColumns) == 1 && !named {
				return fmt.Errorf("%s has the one label column %q, but %s has several: name those to use with --label-column",
					f.Name, column, widest.Name)
			}
			p.LabelColumns = append(p.LabelColumns, column)
		}
	}
	for _, f := range p.files {
		if slices.Equal(f.LabelColumns, p.LabelColumns) || !several && len(f.LabelColumns) == 1 {
			continue
		}
		for r := f.From; r < f.To; r++ {
			aligned := make([]string, len(p.LabelColumns))
			for i, column := range f.LabelColumns {
				aligned[position(column)] = p.Rows[r].Labels[i]
			}
			p.Rows[r].Labels = aligned
		}
	}
	return nil
}
