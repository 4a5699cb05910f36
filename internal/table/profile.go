package table

import (
	"strings"
	"unicode"

	"github.com/tameez/tameez/internal/model/dataset"
)

const (
	maxClasses    = 50 // distinct values of a column that is taken for labels by its content
	maxClassBytes = 64
	maxValues     = 250 // distinct values that are counted
)

// profile sums up the values of one column.
type profile struct {
	filled    int // cells with a value; the other counts are of those
	bytes     int
	words     int // counted up to a few for each cell
	withDigit int
	numbers   int
	links     int
	shares    int            // numbers from 0 to 1, and yes, no, true or false
	lettered  int            // cells with a letter or an emoji
	values    map[string]int // in lower case; stops growing past maxValues
	rarest    int            // count of the rarest value
}

func profiles(rows [][]string, width int) []profile {
	columns := make([]profile, width)
	for _, cells := range rows {
		for i, cell := range cells[:min(len(cells), width)] {
			columns[i].add(strings.TrimSpace(cell))
		}
	}
	for i := range columns {
		p := &columns[i]
		p.rarest = p.filled
		for _, n := range p.values {
			p.rarest = min(p.rarest, n)
		}
	}
	return columns
}

func (p *profile) add(cell string) {
	short := len(cell) <= maxClassBytes
	if short {
		cell = strings.ToLower(cell)
	}
	if len(cell) <= len("#n/a") && dataset.Blank(cell) {
		return
	}
	p.filled++
	p.bytes += len(cell)
	p.words += 1 + min(strings.Count(cell, " "), 10)
	if strings.ContainsAny(cell, "0123456789") {
		p.withDigit++
		if short {
			p.addNumber(cell)
		}
	}
	if strings.HasPrefix(cell, "http") && !strings.Contains(cell, " ") {
		p.links++
	}
	if strings.ContainsFunc(cell, func(r rune) bool { return unicode.IsLetter(r) || unicode.Is(unicode.So, r) }) {
		p.lettered++
	}
	if cell == "yes" || cell == "no" || cell == "true" || cell == "false" {
		p.shares++
	}
	if p.values == nil {
		p.values = map[string]int{}
	}
	if len(p.values) <= maxValues {
		p.values[cell]++
	}
}

func (p *profile) addNumber(cell string) {
	if x, ok := dataset.Number(cell); ok {
		p.numbers++
		if x >= 0 && x <= 1 {
			p.shares++
		}
	}
}

// mostly allows for a few mistyped cells.
func (p profile) mostly(n int) bool { return p.filled > 0 && n*50 >= p.filled*49 }

func (p profile) isNumeric() bool { return p.mostly(p.numbers) }

func (p profile) isShare() bool {
	oneTypo := p.shares >= 4 && p.shares == p.filled-1 && p.numbers <= p.shares
	return p.mostly(p.shares) || oneTypo
}

// isCategorical reports whether a few short values repeat.
func (p profile) isCategorical() bool {
	n := len(p.values)
	return n <= maxClasses && n < p.filled && (n <= 3 || n*2 <= p.filled) && p.isTerse()
}

func (p profile) isTerse() bool {
	return p.filled > 0 && p.bytes <= p.filled*maxClassBytes && p.words <= p.filled*3
}

// isProse reports whether the values are varied and of several words.
func (p profile) isProse() bool {
	return p.lettered*2 > p.filled && p.words*2 >= p.filled*3 && !p.isCategorical()
}

// isVariedProse leaves out prose that stands in row after row, as the title of a post does.
func (p profile) isVariedProse() bool {
	return p.isProse() && (len(p.values) > maxValues || len(p.values)*4 > p.filled)
}

// isSentences leaves out names and dates too.
func (p profile) isSentences() bool {
	return p.isVariedProse() && !p.isTerse() && (p.withDigit < p.filled || p.words > p.filled*6)
}

func isNumber(cell string) bool {
	_, ok := dataset.Number(cell)
	return ok
}
