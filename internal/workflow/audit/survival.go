package audit

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/disguise"
	"github.com/tameez/tameez/internal/text/langid"
	"github.com/tameez/tameez/internal/text/phonetic"
)

// longest is the most bytes of text that a row may have and still be changed, which bounds the work.
const longest = 5000

var scripts = []struct{ code, change string }{
	{"Deva", "Devanagari to Latin"}, {"Taml", "Tamil to Latin"}, {"Mlym", "Malayalam to Latin"},
}

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 0)) }

// rightlyFlagged lists the rows that are flagged and harmful, shuffled.
func (a *auditor) rightlyFlagged() (rows []int) {
	for row := range a.rows.Len() {
		if a.flags(a.scores.Row(row)) && a.harmful(row) {
			rows = append(rows, row)
		}
	}
	newRandom().Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return rows
}

// survival changes a sample of the caught rows in each way, and counts those that are still flagged.
func (a *auditor) survival(ctx context.Context, caught []int) ([]Line, error) {
	caught = slices.DeleteFunc(slices.Clone(caught), func(row int) bool { return len(a.rows.Comments[row].Text) > longest })
	size := a.afford(40, 1000, 100)
	sample := caught[:min(size, len(caught))]
	targets, err := a.wordsToHide(ctx, sample)
	if err != nil {
		return nil, err
	}
	inScript := make([][]int, len(scripts))
	for i, script := range scripts {
		inScript[i] = a.firstInScript(caught, script.code, size)
	}

	var comments []model.Comment
	var changes []string
	try := func(change string, row int, text string) {
		if c := a.rows.Comments[row]; text != c.Text {
			c.Text = text
			comments, changes = append(comments, c), append(changes, change)
		}
	}
	random := newRandom()
	for at, row := range sample { // the changes take turns, so that all have rows if time runs out
		for _, kind := range disguise.Kinds() {
			try(string(kind), row, disguise.Text(a.rows.Comments[row].Text, targets[at], kind, random))
		}
		for i, rows := range inScript {
			if at < len(rows) {
				try(scripts[i].change, rows[at], phonetic.Romanize(a.rows.Comments[rows[at]].Text, random))
			}
		}
	}
	scores, err := a.score(ctx, "auditing disguises", comments)
	kept := counts{}
	for i := range scores.Rows() {
		kept.add(changes[i], a.flags(scores.Row(i)))
	}
	return kept.lines(changeNames()), err
}

func changeNames() (names []string) {
	for _, kind := range disguise.Kinds() {
		names = append(names, string(kind))
	}
	for _, script := range scripts {
		names = append(names, script.change)
	}
	return names
}

// firstInScript finds up to so many rows in which a script has more words than all others together.
// A row with a stray word in it would keep its flag whatever became of that word.
func (a *auditor) firstInScript(rows []int, code string, most int) (found []int) {
	for _, row := range rows {
		text, lead := a.rows.Comments[row].Text, 0
		if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII && langid.Script(r) == code }) {
			continue
		}
		for _, word := range disguise.Spans(text) {
			if strings.ContainsFunc(word.Of(text), func(r rune) bool { return langid.Script(r) == code }) {
				lead++
			} else {
				lead--
			}
		}
		if lead > 0 {
			if found = append(found, row); len(found) == most {
				break
			}
		}
	}
	return found
}
