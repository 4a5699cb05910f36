package cli

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/screen"
	"github.com/tameez/tameez/internal/table"
)

// answer is what a command has to say about each comment, in each format.
type answer interface {
	// jsonKeys, csvColumns and tableHeader name what the results add to a row.
	jsonKeys() []string
	csvColumns() []string
	tableHeader() string
	Cost() model.Cost
	// work is called for each batch, maybe from several goroutines at once.
	work(ctx context.Context, comments []model.Comment, threads int) (results, error)
}

// results writes out the answers for one batch.
type results interface {
	appendJSON(dst []byte, i int) []byte
	appendCells(dst []string, i int) []string
	appendLine(dst []byte, i int) []byte
}

// pageResults are results that also come as html.
type pageResults interface {
	appendHTML(dst []byte, heading string, i int) []byte
}

// csvPrefix sets our columns apart from the user's.
const csvPrefix = "tameez_"

const rowWidth, keptWidth = 5, 20

// printer joins each row's number and own columns with its answer.
type printer struct {
	answer
	format, source string
	header         []byte
	// kept lists the input's columns to copy, and keptKeys what stands before each in JSON or a heading.
	kept     []int
	keptKeys []string

	rows, defused atomic.Int64
}

func newPrinter(format string, r *table.Reader, a answer) *printer {
	p := &printer{answer: a, format: format, source: r.Name(), kept: r.Layout().Extra}
	if format == "csv" && len(p.kept) == 0 {
		for column := range r.Columns() {
			p.kept = append(p.kept, column)
		}
	}
	names := model.Pick(r.Columns(), p.kept)
	switch format {
	case "jsonl":
		for _, name := range table.UniqueNames(append(a.jsonKeys(), "row"), names) {
			p.keptKeys = append(p.keptKeys, ","+jsonString(name)+":")
		}
	case "csv":
		ours := a.csvColumns()
		for i := range ours {
			ours[i] = csvPrefix + ours[i]
		}
		var defused int
		p.header, defused = table.AppendCSV(nil, slices.Concat(names, table.UniqueNames(names, ours)))
		p.defused.Add(int64(defused))
	case "html":
		for _, name := range names {
			p.keptKeys = append(p.keptKeys, ", "+name+" ")
		}
	default:
		p.header = appendPadded(nil, "row", rowWidth)
		for _, name := range names {
			p.header = appendPadded(p.header, name, keptWidth)
		}
		p.header = append(p.header, a.tableHeader()+"\n"...)
	}
	return p
}

// print appends the lines for some rows and their comments.
func (p *printer) print(ctx context.Context, out []byte, rows []table.Row, comments []model.Comment, threads int) ([]byte, error) {
	results, err := p.work(ctx, comments, threads)
	if err != nil {
		return out, p.placed(err, rows)
	}
	defusedHere := 0
	var cells []string
	for i, row := range rows {
		switch p.format {
		case "jsonl":
			out = strconv.AppendInt(append(out, `{"row":`...), int64(row.Number), 10)
			for k, column := range p.kept {
				out = row.AppendJSON(append(out, p.keptKeys[k]...), column)
			}
			out = append(results.appendJSON(out, i), "}\n"...)
		case "csv":
			cells = cells[:0]
			for _, column := range p.kept {
				cells = append(cells, row.Cells[column])
			}
			cells = results.appendCells(cells, i)
			var defused int
			out, defused = table.AppendCSV(out, cells)
			defusedHere += defused
		case "html":
			cells = append(cells[:0], "row ", strconv.Itoa(row.Number))
			for k, column := range p.kept {
				cells = append(cells, p.keptKeys[k], row.Cells[column])
			}
			out = results.(pageResults).appendHTML(out, strings.Join(cells, ""), i)
		default:
			out = appendPadded(out, strconv.Itoa(row.Number), rowWidth)
			for _, column := range p.kept {
				out = appendPadded(out, row.Cells[column], keptWidth)
			}
			out = append(results.appendLine(out, i), '\n')
		}
	}
	p.rows.Add(int64(len(rows)))
	p.defused.Add(int64(defusedHere))
	return out, nil
}

// appendPadded appends one cell of a streamed table, and the gap after it.
func appendPadded(dst []byte, cell string, width int) []byte {
	dst = screen.AppendSafe(dst, cell)
	for range max(width-screen.Width(cell), 0) + 2 {
		dst = append(dst, ' ')
	}
	return dst
}

func jsonString(s string) string { return string(table.AppendJSONString(nil, s)) }
