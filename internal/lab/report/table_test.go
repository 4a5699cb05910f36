package report

import (
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/explain"
)

func TestUsersTextStaysTextInEveryFormat(t *testing.T) {
	table := Table{Name: "../Odd name", Title: "50% & more", Header: []string{"label", "F1", "note"}, Rows: [][]string{
		{`=SUM(A1)`, "0.500", "a|b\n<i>*c*</i>\u202e"},
		{`[x] \input{y}_`, "-"},
	}}
	for format, c := range map[string]struct{ got, want string }{
		"CSV": {string(table.csv()), "label,F1,note\n\"'=SUM(A1)\",0.500,a|b <i>*c*</i>�\n[x] \\input{y}_,-,\n"},
		"Markdown": {table.Markdown(), `| label | F1 | note |
|---|---:|---|
| =SUM(A1) | 0.500 | a\|b \<i\>\*c\*\</i\>� |
| \[x\] \\input{y}\_ | - |  |
`},
		"LaTeX": {table.latex(), `\caption{50\% \& more}
\label{tab:odd-name}
\begin{tabular}{lrl}
\toprule
label & F1 & note \\
\midrule
=SUM(A1) & 0.500 & a\textbar{}b \textless{}i\textgreater{}{*}c{*}\textless{}/i\textgreater{}� \\
{[}x{]} \textbackslash{}input\{y\}\_ & - &  \\
\bottomrule
`},
	} {
		if !strings.Contains(c.got, c.want) {
			t.Errorf("%s is\n%s\nand should hold\n%s", format, c.got, c.want)
		}
	}
}

func TestAnExplanationColoursWordsByTheirWeights(t *testing.T) {
	text := "<b> गधा thanks hai"
	got := string(AppendExplanation([]byte("before"), "<row>", text, explain.Explanation{Words: []explain.Word{
		{Start: 4, End: 13, Weight: 0.4}, {Start: 14, End: 20, Weight: -0.1}, {Start: 21, End: 24, Weight: 0.001}, {Start: 21, End: 99, Weight: 0.4},
	}}))
	want := `before<article class="comment"><h4>&lt;row&gt;</h4><p dir="auto">&lt;b&gt; <mark class="for4" title="+0.400">गधा</mark> ` +
		`<mark class="against1" title="-0.100">thanks</mark> hai</p></article>` + "\n"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
