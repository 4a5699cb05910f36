package table

import (
	"slices"
	"strconv"
	"strings"
)

// A plan is one way to read a text as a table.
type plan struct {
	dialect
	heading
	start int // offset of the first data row
	width int // cells in a typical record, empty last columns included

	body      [][]string // the data rows that are not blank
	split     float64    // share of them that the separator occurs in
	regular   float64    // share of them with the typical number of cells
	proseLike float64    // share of them where a space follows each separator
}

// sniffer decides whether a text is a table, and of what kind.
type sniffer struct {
	Options
	extension string
}

// expectsTable reports whether the file's name or the user says it is a table.
func (s sniffer) expectsTable() bool {
	numbered := slices.ContainsFunc(s.Want.named(), func(name string) bool {
		n, err := strconv.Atoi(name)
		return err == nil && n > 1
	})
	return numbered || s.Format != "" || s.Separator != "" || s.Header == "yes" ||
		s.Want.NeedLabels || len(s.Want.Labels) > 0 ||
		slices.Contains([]string{".csv", ".tsv", ".tab", ".psv"}, s.extension)
}

// sample returns the text to decide on: of a live stream, only its first record.
func (s sniffer) sample(w *window, live bool) (string, error) {
	if !live {
		return w.head(sniffLines)
	}
	head, err := w.head(1)
	for lines := 2; err == nil && lines < sniffLines && s.expectsTable() && endsInQuotedCell(head); lines++ {
		head, err = w.head(lines)
	}
	return head, err
}

func endsInQuotedCell(text string) bool {
	return strings.Count(text, `"`)%2 == 1 && !strings.Contains(text, "\t") && (text[0] == '"' || strings.Contains(text, `,"`))
}

// sniff returns the plan that fits the text of head, or false for plain lines.
func (s sniffer) sniff(head *window) (plan, bool) {
	if sep := s.separator(); sep != 0 {
		return s.plan(head, sep), true
	}
	var named, evident, possible *plan
	for _, sep := range []byte("\t,;|") {
		if strings.IndexByte(head.text, sep) < 0 {
			continue
		}
		p := s.plan(head, sep)
		if p.known > 0 && s.trustsHeader(p) && (named == nil || p.known > named.known) {
			named = &p
		}
		if p.isEvident() && (evident == nil || p.beats(evident)) {
			evident = &p
		}
		if p.split >= 0.8 && s.expectsTable() && (possible == nil || p.beats(possible)) {
			possible = &p
		}
	}
	if named != nil {
		return *named, true
	}
	if evident != nil {
		return *evident, true
	}
	single := s.plan(head, oneColumn)
	hasHeader := single.known > 0 && (s.expectsTable() || single.titles == 0 && s.isHeaderAlone(single.names[0]))
	if possible != nil && !hasHeader {
		return *possible, true
	}
	if s.extension == ".tsv" {
		return s.plan(head, '\t'), true
	}
	return single, hasHeader || s.expectsTable()
}

// isHeaderAlone reports whether a first line of one name is a header, where plain lines are likelier.
func (s sniffer) isHeaderAlone(name string) bool {
	return hasName(s.Want.Text, name) || s.extension != ".txt" && namesText(name)
}

// trustsHeader tells a header from a comment such as "nice, post".
func (s sniffer) trustsHeader(p plan) bool {
	switch {
	case p.width < 2:
		return false
	case s.expectsTable():
		return true
	case p.titles > 0:
		return p.known > 1 && p.regular > 0.5
	case len(p.body) > 0 && p.split < 0.5:
		return false
	case slices.ContainsFunc(p.names, func(name string) bool { return hasName(s.Want.named(), name) }):
		return true
	case !allNames(p.names):
		return len(p.body) > 2 && p.regular >= 0.9 && p.proseLike < 0.5
	}
	hasText := slices.ContainsFunc(p.names, namesText)
	if p.padded {
		return hasText && p.known > 1
	}
	return hasText || p.known > 1 || p.width > 2 || len(p.body) > 0 && p.regular >= 0.9 && p.proseLike < 0.5
}

// isEvident reports whether the rows are a table whatever the file is called:
// they are regular, and one column holds ids, numbers or labels.
func (p plan) isEvident() bool {
	if p.width < 2 || len(p.body) < 2 || p.regular < 0.9 {
		return false
	}
	if p.separator == '\t' {
		return len(p.names) > 1
	}
	if p.proseLike > 0.5 || len(p.body) < 3 && !p.present {
		return false
	}
	return len(p.names) > 1 && slices.ContainsFunc(profiles(p.body, len(p.names)), func(c profile) bool {
		return c.isCategorical() || c.filled > 0 && c.words == c.filled && (c.withDigit == c.filled || p.present)
	})
}

// beats prefers tabs, which comments seldom hold, then regular rows.
func (p plan) beats(other *plan) bool {
	return other.separator != '\t' && p.regular-p.proseLike/2 > other.regular-other.proseLike/2
}

// plan reads head with one separator.
func (s sniffer) plan(head *window, separator byte) plan {
	p := plan{dialect: dialect{separator: separator}}
	if s.Format == "csv" {
		p.quoting = quotesCertain
	} else if separator == '\t' {
		p.quoting = tabQuoting(head)
	}
	rows, raw := readAll(head, p.dialect)
	p.heading = findHeading(rows, s.Options)
	p.width = len(p.names)
	for _, text := range raw[:p.rows] {
		p.start += len(text)
	}
	for i, cells := range rows[p.rows:] {
		if allBlank(cells) {
			continue
		}
		p.body = append(p.body, cells)
		p.split += share(len(cells) > 1)
		p.regular += share(len(cells) == p.width)
		p.proseLike += share(spaceFollows(raw[p.rows+i], separator))
	}
	if n := float64(len(p.body)); n > 0 {
		p.split, p.regular, p.proseLike = p.split/n, p.regular/n, p.proseLike/n
	}
	if p.padded = p.proseLike == 1; p.present {
		p.padded = spaceFollows(raw[p.rows-1], separator)
	}
	p.dropEmptyLastColumns(p.body)
	return p
}

// readAll returns the records of head, and the text of each.
func readAll(head *window, d dialect) (rows [][]string, raw []string) {
	parser := delimited{dialect: d, w: head.over(head.text)}
	for {
		rest := parser.w.text
		cells, err := parser.record()
		if err != nil {
			return rows, raw
		}
		rows, raw = append(rows, slices.Clone(cells)), append(raw, rest[:len(rest)-len(parser.w.text)])
	}
}

func spaceFollows(record string, separator byte) bool {
	record = strings.TrimRight(record, " \r\n"+string(separator))
	n := strings.Count(record, string(separator))
	return separator != '\t' && separator != oneColumn && n > 0 && n == strings.Count(record, string(separator)+" ")
}

func share(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
