package dataset

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// tidy removes stray spaces and full-width forms, and writes a number in one way, so that 1.0 is 1.
func tidy(cell string) string {
	cell = strings.Join(strings.Fields(norm.NFKC.String(cell)), " ")
	if n, ok := Number(cell); ok && !strings.HasSuffix(cell, "%") {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return cell
}

// fold gives one key to the ways of writing a label, such as Not-Hate, not_hate and "Not hate."
func fold(cell string) string {
	key := strings.ToLower(tidy(cell))
	if _, ok := Number(key); ok || strings.Trim(key, "-") != key { // that dash is a sign or a grade
		return key
	}
	words := strings.FieldsFunc(strings.TrimSuffix(key, "."), func(r rune) bool { return r == ' ' || r == '_' || r == '-' })
	return strings.Join(words, " ")
}

// Number reads 0.5, 0,5 and 50%.
func Number(cell string) (float64, bool) {
	digits, percent := strings.CutSuffix(cell, "%")
	n, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(digits), ",", ".", 1), 64)
	if percent {
		n /= 100
	}
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

// blank reports whether a folded label is a way of writing that there is none.
func blank(key string) bool {
	return slices.Contains([]string{"", "na", "n/a", "#n/a", "<na>", "nan", "null", `\n`, "-", "?"}, key)
}

// share reads a folded label as a probability: a number from 0 to 1, or a yes or a no.
func share(key string) (float64, bool) {
	if n, ok := Number(key); ok {
		return n, n >= 0 && n <= 1
	}
	s := senseOf(key)
	if s.yes {
		return 1, true
	}
	return 0, s.known()
}

// Map renames labels. An empty new name drops the rows.
type Map map[string]string

// ParseMap reads the values of --map, each FROM=TO or several of those with commas between.
func ParseMap(values []string) (Map, error) {
	m, targets := Map{}, map[string]string{}
	for _, value := range values {
		pairs := strings.Split(value, ",")
		if slices.ContainsFunc(pairs, func(pair string) bool { return !strings.Contains(pair, "=") }) {
			pairs = []string{value} // the comma is part of a label
		}
		for _, pair := range pairs {
			at := strings.LastIndex(pair, "=")
			if at < 0 {
				return nil, fmt.Errorf("--map %q needs the form FROM=TO, or FROM= to drop those rows", pair)
			}
			from, to := pair[:at], pair[at+1:]
			if firstWith(targets, fold(from), to) != to {
				return nil, fmt.Errorf("--map gives %q two new names", from)
			}
			m[from] = to
		}
	}
	return m, nil
}

// label is what one way of writing a cell comes to.
type label struct {
	name, key string
	dropped   bool
}

// renamer applies maps to cells, once for each distinct cell.
type renamer struct {
	to   map[string]string // by folded label
	used map[string]bool
	seen map[string]label
}

// newRenamer lets a later map overrule an earlier one.
func newRenamer(maps ...Map) *renamer {
	r := &renamer{map[string]string{}, map[string]bool{}, map[string]label{}}
	for _, m := range maps {
		for from, to := range m {
			r.to[fold(from)] = to
		}
	}
	return r
}

func (r *renamer) read(cell string) label {
	l, ok := r.seen[cell]
	if !ok {
		l = label{name: tidy(cell), key: fold(cell)}
		if to, mapped := r.to[l.key]; mapped {
			r.used[l.key] = true
			l = label{tidy(to), fold(to), tidy(to) == ""}
		}
		r.seen[cell] = l
	}
	return l
}

// unused names the entries of m that no cell matched, which are likely typing slips.
func (r *renamer) unused(m Map) []string {
	var notes []string
	for from := range m {
		if !r.used[fold(from)] {
			notes = append(notes, fmt.Sprintf("--map: no row has the label %q", from))
		}
	}
	slices.Sort(notes)
	return notes
}

// recalled tells which entries of a model's own map were applied, as they would otherwise act unseen.
func (r *renamer) recalled(saved, asked Map) []string {
	var pairs []string
	overruled := newRenamer(asked).to
	for from, to := range saved {
		if _, gone := overruled[fold(from)]; r.used[fold(from)] && !gone && to != "" {
			pairs = append(pairs, fmt.Sprintf("%q as %q", from, to))
		}
	}
	if slices.Sort(pairs); len(pairs) == 0 {
		return nil
	}
	return []string{"reading " + strings.Join(pairs, ", ") + ", as in training"}
}

// census counts the labels of one column.
type census struct {
	counts map[string]int    // by key, without blanks and dropped rows
	names  map[string]string // each key's commonest spelling
	total  int
	empty  int // cells with nothing in them
	strays int // different stray labels
	// longTail is set when the rare labels together are too many to be slips.
	longTail bool
}

func (r *renamer) count(rows []Row, column int) census {
	c := census{counts: map[string]int{}, names: map[string]string{}}
	spellings := map[string]int{}
	for i := range rows {
		if l := r.read(rows[i].Labels[column]); !blank(l.key) {
			c.counts[l.key]++
			c.total++
			spellings[l.name]++
		} else if l.key == "" && !l.dropped {
			c.empty++
		}
	}
	for _, name := range slices.Backward(Commonest(spellings)) {
		c.names[fold(name)] = name
	}
	const mostStrayShare = 0.1
	rare := 0
	for key, count := range c.counts {
		if c.stray(key) {
			rare += count
			c.strays++
		}
	}
	c.longTail = float64(rare) > mostStrayShare*float64(c.total)
	return c
}

func (c census) namesOf(keys []string) []string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = c.names[key]
	}
	return names
}

// freeText reports whether the values are mostly distinct, so that they may be comments in the wrong column.
func (c census) freeText() bool {
	if distinct := len(c.counts); distinct <= c.total/2 || distinct <= 2 && distinct < c.total {
		return false
	}
	for key := range c.counts {
		if _, number := Number(key); !number && (!senseOf(key).known() || strings.Count(key, " ") > 1) {
			return true
		}
	}
	return false
}

// quoted lists some of the column's labels for a message, or only counts them if they may be comments.
func (c census) quoted(names ...string) string {
	if c.freeText() {
		return Count(len(names), "unshown value")
	}
	return Quoted(names...)
}

// emptyAdvice ends a message about a column that may mark one class and leave the other empty.
func (c census) emptyAdvice() string {
	if c.empty == 0 {
		return ""
	}
	return "; if an empty label means a class, add --map =CLASS"
}

// votes reports whether the column holds shares of votes rather than classes.
func (c census) votes() bool {
	between := false
	for key := range c.counts {
		n, ok := Number(key)
		if (!ok || n < 0 || n > 1) && !c.stray(key) {
			return false
		}
		between = between || ok && n > 0 && n < 1
	}
	return between
}

// measures reports whether the column holds amounts, such as ratings from 0 to 5 in tenths.
func (c census) measures() bool {
	const mostGrades = 10
	fractions := 0
	for key := range c.counts {
		if n, ok := Number(key); ok && n != math.Trunc(n) {
			fractions++
		}
	}
	return fractions > mostGrades
}

// stray reports whether a label is too rare to be anything but a slip.
func (c census) stray(key string) bool {
	count := c.counts[key]
	return !c.longTail && (count <= 2 && c.total >= 25*count || count < 10 && c.total > 1000*count)
}
