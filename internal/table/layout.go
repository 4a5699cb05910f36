package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// column is what is known of one column when the choice is made.
type column struct {
	profile
	index int
	given string // its name in the file: perhaps blank or repeated
	name  string // as Columns gives it
}

type columns []column

func describeColumns(given, names []string, sample []Row) columns {
	rows := make([][]string, len(sample))
	for i, row := range sample {
		rows[i] = row.Cells
	}
	all := make(columns, len(names))
	for i, p := range profiles(rows, len(names)) {
		all[i] = column{profile: p, index: i, given: given[i], name: names[i]}
	}
	return all
}

func (cs columns) where(keep func(column) bool) (kept columns) {
	for _, c := range cs {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

func (cs columns) named(v vocabulary) columns {
	return cs.where(func(c column) bool { return v.names(c.given) })
}

func (cs columns) without(indexes ...int) columns {
	return cs.where(func(c column) bool { return !slices.Contains(indexes, c.index) })
}

func (cs columns) indexes() (indexes []int) {
	for _, c := range cs {
		indexes = append(indexes, c.index)
	}
	return indexes
}

func (cs columns) first() int {
	if len(cs) == 0 {
		return -1
	}
	return cs[0].index
}

func (cs columns) names() []string {
	names := make([]string, len(cs))
	for i, c := range cs {
		names[i] = c.name
	}
	return names
}

func (cs columns) String() string { return quoteNames(cs.names()) }

// lookUp finds what the user typed among names: the exact name, then the name
// in any case, then a number from 1. It returns -1 for none.
func lookUp(names []string, typed string) int {
	if i := slices.Index(names, typed); i >= 0 && !isNumber(typed) {
		return i
	}
	if n, err := strconv.Atoi(strings.TrimSpace(typed)); err == nil && n >= 1 && n <= len(names) {
		return n - 1
	}
	return slices.IndexFunc(names, func(name string) bool { return nameKey(name) == nameKey(typed) })
}

// present returns those of the typed columns that the file has, which must be some.
func (cs columns) present(typed []string, flag string) (found []int, err error) {
	for _, name := range typed {
		if i := lookUp(cs.names(), name); i >= 0 && !slices.Contains(found, i) {
			found = append(found, i)
		}
	}
	if len(typed) > 0 && len(found) == 0 {
		return nil, fmt.Errorf("has no column %s%s; its columns are %s", quoteNames(typed), flag, cs)
	}
	return found, nil
}

func chooseLayout(all columns, want Want) (Layout, error) {
	l, err := askedLayout(all, want)
	if err != nil {
		return l, err
	}
	free := all.without(l.Text, l.Context, l.Language).without(l.Labels...)
	if l.Context < 0 {
		// A column called parent often holds ids.
		context := free.named(contextNames).where(func(c column) bool {
			return nameKey(c.given) != "parent" || c.filled == 0 || c.withDigit < c.filled || c.isProse()
		})
		if want.FindContext {
			l.Context = context.first()
		} else {
			l.UnusedContext = context.first()
		}
	}
	if l.Language < 0 {
		l.Language = free.named(languageNames).first()
	}
	free = free.without(l.Context, l.UnusedContext, l.Language, l.Group, l.Time)
	if l.Text < 0 {
		if l.Text, err = findText(free, all); err != nil {
			return l, err
		}
	}
	if slices.Contains(l.Labels, l.Text) {
		return l, fmt.Errorf("%s cannot be both the text and a label; its columns are %s", quoteName(all[l.Text].name), all)
	}
	if len(l.Labels) == 0 && want.labelled() {
		l.Labels, err = findLabels(free.without(l.Text), slices.Concat(l.Extra, l.featureColumns()), want)
		if err == nil && len(l.Labels) == 0 && want.NeedLabels {
			err = fmt.Errorf("found no label column among %s; name it with --label-column", all)
		}
	}
	return l, cmp.Or(err, l.checkFeatures())
}

// askedLayout holds the columns that the user named.
func askedLayout(all columns, want Want) (l Layout, err error) {
	l.UnusedContext = -1
	for _, role := range []struct {
		index *int
		typed []string
		name  string
	}{
		{&l.Text, want.Text, "text"},
		{&l.Context, want.Context, "context"},
		{&l.Language, want.Language, "language"},
		{&l.Group, want.Group, "group"},
		{&l.Time, want.Time, "time"},
	} {
		found, err := all.present(role.typed, " for --"+role.name+"-column")
		if err != nil {
			return l, err
		}
		*role.index = append(found, -1)[0]
	}
	for _, name := range want.Extra {
		found, err := all.present([]string{name}, "")
		if err != nil {
			return l, err
		}
		l.Extra = append(l.Extra, found[0])
	}
	if l.Features, err = findFeatures(all, want.Features); err != nil {
		return l, err
	}
	l.Labels, err = all.present(want.Labels, " for --label-column")
	return l, err
}
