package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"
	"sync"

	"github.com/tameez/tameez/internal/lab/plot"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/screen"
)

var (
	//go:embed page.html.tmpl
	pageTemplate string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

var templates = sync.OnceValue(func() *template.Template {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"safe":   screen.Safe,
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"policy": func() string {
			return "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src " + hash(style) + "; script-src " + hash(script)
		},
	}).Parse(pageTemplate))
})

// builder gathers a page's sections, and the files that go with them.
type builder struct {
	Page
	Sections []*section
	files    model.Files
	// drawn holds the best few entries, which get curves of their own.
	drawn      []measured
	labelOrder []int
}

type section struct {
	ID, Title string
	Blocks    []block
}

// block is a plot, a table, or a heading with any of a caption, a list and comments.
type block struct {
	Title, Caption string
	// Name is that of a plot's or a table's files.
	Name     string
	Plot     template.HTML
	Table    *shownTable
	List     []string
	Comments template.HTML
	// Wide gives a plot the page's whole width, and Points lets its points be read one by one.
	Wide, Points bool
}

type shownTable struct {
	Header    []string
	Rows      [][]string
	Numeric   []bool
	Downloads []download
	// Folded hides a table whose figures a plot shows, until it is asked for.
	Folded bool
}

type download struct {
	Format, File string
	Data         template.URL
}

// section starts a section, which is shown only if it gets a block.
func (b *builder) section(id, title string) {
	b.Sections = append(b.Sections, &section{ID: id, Title: title})
}

func (b *builder) add(blocks ...block) {
	last := b.Sections[len(b.Sections)-1]
	last.Blocks = append(last.Blocks, blocks...)
}

// plot adds a plot, with a sentence on how to read it.
func (b *builder) plot(name, title, caption string, p interface{ SVG(title string) []byte }) {
	shown := block{Title: title, Caption: caption, Name: b.unusedName("plots/", name, ".svg")}
	svg := p.SVG(title)
	b.files["plots/"+shown.Name+".svg"], shown.Plot = svg, template.HTML(svg)
	switch p := p.(type) {
	case plot.Map:
		shown.Wide, shown.Points = true, true
	case plot.Heat:
		shown.Wide = p.Wide()
	}
	b.add(shown)
}

func (b *builder) table(t Table)       { b.addTable(t, false) }
func (b *builder) foldedTable(t Table) { b.addTable(t, true) }

func (b *builder) addTable(t Table, folded bool) {
	t.Name = b.unusedName("tables/", t.Name, ".csv")
	grid := t.grid()
	shown := &shownTable{Header: grid[0], Rows: grid[1:], Numeric: numeric(grid), Folded: folded}
	offer := func(format, ending, media string, data []byte) {
		b.files["tables/"+t.Name+ending] = data
		link := "data:" + media + ";charset=utf-8;base64," + base64.StdEncoding.EncodeToString(data)
		shown.Downloads = append(shown.Downloads, download{format, t.Name + ending, template.URL(link)})
	}
	offer("CSV", ".csv", "text/csv", t.csv())
	offer("Markdown", ".md", "text/markdown", []byte(t.Markdown()))
	offer("LaTeX", ".tex", "application/x-tex", []byte(t.latex()))
	b.add(block{Title: t.Title, Caption: t.Caption, Name: t.Name, Table: shown})
}

// unusedName numbers a name that another table or plot has taken.
func (b *builder) unusedName(folder, name, ending string) string {
	name = fileName(name)
	unused := name
	for n := 2; b.files[folder+unused+ending] != nil; n++ {
		unused = fmt.Sprintf("%s-%d", name, n)
	}
	return unused
}

// fileName keeps of a name what every file system and LaTeX's labels take.
func fileName(name string) string {
	const longest = 60
	name = strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_'
	}), "-")
	return cmp.Or(name[:min(len(name), longest)], "unnamed")
}

func (b *builder) render() ([]byte, error) {
	var html bytes.Buffer
	err := templates().Execute(&html, b)
	return html.Bytes(), err
}
