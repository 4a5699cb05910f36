package report

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tameez/tameez/internal/screen"
	"github.com/tameez/tameez/internal/table"
)

// grid gives the header and the rows at one width, each cell as one line without control characters.
func (t Table) grid() [][]string {
	grid, width := append([][]string{t.Header}, t.Rows...), 1
	for _, row := range grid {
		width = max(width, len(row))
	}
	for r, row := range grid {
		grid[r] = make([]string, width)
		for i, cell := range row {
			grid[r][i] = screen.Safe(cell)
		}
	}
	return grid
}

// numeric says which columns hold only figures, with their intervals and units. The first names the rows.
func numeric(grid [][]string) []bool {
	numeric := make([]bool, len(grid[0]))
	for i := 1; i < len(numeric); i++ {
		figures, words := false, false
		for _, row := range grid[1:] {
			figure := strings.IndexAny(strings.TrimLeft(row[i], "+-−<>±. "), "0123456789") == 0
			figures, words = figures || figure, words || !figure && strings.Trim(row[i], "-") != ""
		}
		numeric[i] = figures && !words
	}
	return numeric
}

func (t Table) csv() (out []byte) {
	for _, row := range t.grid() {
		out, _ = table.AppendCSV(out, row)
	}
	return out
}

// Markdown gives the header and the rows as a table in GitHub's Markdown.
func (t Table) Markdown() string {
	escape := strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", `\<`, ">", `\>`,
		"|", `\|`, "~", `\~`, "&", `\&`, "$", `\$`, "@", `\@`, "://", `\://`, "www.", `www\.`)
	var out strings.Builder
	grid := t.grid()
	for r, row := range grid {
		for _, cell := range row {
			out.WriteString("| " + escape.Replace(cell) + " ")
		}
		if out.WriteString("|\n"); r == 0 {
			out.WriteString("|" + alignment(grid, "---|", "---|", "---:|") + "\n")
		}
	}
	return out.String()
}

// alignment writes a mark for each column, by whether it holds names, sentences or figures.
func alignment(grid [][]string, names, sentences, figures string) string {
	const longestName = 60
	var out strings.Builder
	for i, numeric := range numeric(grid) {
		long := slices.ContainsFunc(grid, func(row []string) bool { return utf8.RuneCountInString(row[i]) > longestName })
		out.WriteString(choose(numeric, figures, choose(long, sentences, names)))
	}
	return out.String()
}

func (t Table) latex() string {
	// A row's end would take a [ or * that follows it for its own, and the pairs would become other signs.
	escape := strings.NewReplacer(`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "_", `\_`, "%", `\%`,
		"^", `\textasciicircum{}`, "~", `\textasciitilde{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
		"`", `\textasciigrave{}`, `"`, `''`, "[", "{[}", "]", "{]}", "*", "{*}", "--", "-{}-{}", "−", "$-$", "≥", `$\geq$`, "≤", `$\leq$`)
	var out strings.Builder
	grid := t.grid()
	out.WriteString("% Needs \\usepackage{booktabs}. Indic text also needs XeLaTeX or LuaLaTeX, and a font that has it.\n\\begin{table}\n\\centering\n")
	out.WriteString(`\caption{` + escape.Replace(screen.Safe(strings.TrimSuffix(t.Title+". "+t.Caption, ". "))) + "}\n")
	out.WriteString(`\label{tab:` + fileName(t.Name) + "}\n" + `\begin{tabular}{` + alignment(grid, "l", `p{0.4\linewidth}`, "r") + "}\n\\toprule\n")
	for r, row := range grid {
		for i, cell := range row {
			out.WriteString(choose(i > 0, " & ", "") + escape.Replace(cell))
		}
		out.WriteString(" \\\\\n" + choose(r == 0, "\\midrule\n", ""))
	}
	return out.String() + "\\bottomrule\n\\end{tabular}\n\\end{table}\n"
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
