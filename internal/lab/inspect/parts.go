package inspect

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tameez/tameez/internal/doctor"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/table"
	"github.com/tameez/tameez/internal/text/langid"
)

func (s *subject) forDoctor() doctor.Data {
	const wordsToTell = 4 // the language of a shorter text is too often a guess
	d := doctor.Data{Survey: s.Survey, Rows: s.rows, Identified: make([]langid.Tag, len(s.rows))}
	for i, t := range s.traits {
		if d.Identified[i] = t.language; t.words < wordsToTell {
			d.Identified[i] = langid.Unknown
		}
	}
	for _, f := range s.Files {
		d.Parts = append(d.Parts, partsOf(f, s.rows[f.From:f.To])...)
	}
	return d
}

// partsOf divides a file's rows by its split column. Without one, the file is one part.
func partsOf(f table.File, rows []*dataset.Row) []doctor.Part {
	const mostSplits = 20
	whole := []doctor.Part{{Name: f.Name, Rows: rows, HeldOut: soundsHeldOut(filepath.Base(f.Name))}}
	at := slices.IndexFunc(f.Metadata, func(c table.Column) bool { return hasWord(c.Name, "split", "partition", "subset", "set", "fold") })
	if at < 0 {
		return whole
	}
	var parts []doctor.Part
	var values []string
	for i, cell := range f.Metadata[at].Cells {
		value := strings.ToLower(strings.TrimSpace(cell))
		if !slices.Contains(values, value) {
			if values = append(values, value); len(values) > mostSplits {
				return whole
			}
			name := fmt.Sprintf("%s (%s %s)", f.Name, f.Metadata[at].Name, dataset.Quoted(value))
			parts = append(parts, doctor.Part{Name: name, HeldOut: soundsHeldOut(value)})
		}
		part := &parts[slices.Index(values, value)]
		part.Rows = append(part.Rows, rows[i])
	}
	return parts
}

func soundsHeldOut(name string) bool {
	return hasWord(name, "test", "testing", "val", "valid", "validation", "dev", "eval", "holdout")
}

func hasWord(name string, words ...string) bool {
	own := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(own, func(word string) bool { return slices.Contains(words, word) })
}
