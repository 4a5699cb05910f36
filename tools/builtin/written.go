package main

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model"
)

//go:embed written/*.tsv
var writtenFiles embed.FS

// The slots that a group's name fills.
const nameSlot, obliqueSlot = "{group}", "{group_obl}"

// group is a name for people who share a religion, caste, gender or the like.
type group struct{ kind, name, oblique string }

// written holds the model-written comments, with their slots still open. The maps are by language.
type written struct {
	rows   []row
	groups map[string][]group
	// others fill a slot without making it about identity: landlords, mosquitoes.
	others map[string][]group
	// names holds every word or phrase for a group, in either script.
	names map[string][]string
}

func readWritten(files fs.FS) (*written, error) {
	w := &written{groups: map[string][]group{}, others: map[string][]group{}, names: map[string][]string{}}
	const groupHeader = "language\tkind\tname\toblique"
	err := errors.Join(
		eachLine(files, "written/groups.tsv", groupHeader, func(cells []string) error {
			w.groups[cells[0]] = append(w.groups[cells[0]], group{cells[1], cells[2], cells[3]})
			w.names[spoken(cells[0])] = append(w.names[spoken(cells[0])], slices.Compact(cells[2:])...)
			return nil
		}),
		eachLine(files, "written/others.tsv", groupHeader, func(cells []string) error {
			w.others[cells[0]] = append(w.others[cells[0]], group{cells[1], cells[2], cells[3]})
			return nil
		}),
		eachLine(files, "written/group_words.tsv", "language\twords", func(cells []string) error {
			w.names[cells[0]] = append(w.names[cells[0]], strings.Fields(cells[1])...)
			return nil
		}))
	if err != nil {
		return nil, err
	}
	names, err := fs.Glob(files, "written/*-*.tsv")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		language := path.Base(name[:strings.LastIndex(name, "-")])
		err := eachLine(files, name, "text\tlabels", func(cells []string) error { return w.add(language, cells[0], cells[1]) })
		if err != nil {
			return nil, err
		}
	}
	return w, nil
}

// spoken drops the script from a language tag.
func spoken(tag string) string { return strings.TrimSuffix(tag, "-Latn") }

// eachLine reads tab-separated lines with no quoting.
func eachLine(files fs.FS, name, header string, visit func(cells []string) error) error {
	content, err := fs.ReadFile(files, name)
	if err != nil {
		return err
	}
	lines := strings.Split(strings.TrimSuffix(string(content), "\n"), "\n")
	if lines[0] != header {
		return fmt.Errorf("%s needs the header %q", name, header)
	}
	for i, line := range lines[1:] {
		cells := strings.Split(line, "\t")
		if len(cells) != strings.Count(header, "\t")+1 || slices.Contains(cells, "") {
			return fmt.Errorf("%s, line %d: give a cell for each column", name, i+2)
		}
		if err := visit(cells); err != nil {
			return fmt.Errorf("%s, line %d: %w", name, i+2, err)
		}
	}
	return nil
}

func (w *written) add(language, text, labels string) error {
	r := row{text: text, language: language, weight: writtenWeight}
	switch {
	case !slices.Contains(languages, spoken(language)):
		return fmt.Errorf("the file's name must start with one of %q", languages)
	case strings.ContainsAny(group{}.fill(text), "{}"):
		return fmt.Errorf("the only slots are %s and %s", nameSlot, obliqueSlot)
	case hasSlot(text) && w.groups[language] == nil:
		return fmt.Errorf("groups.tsv lists no group for %s", language)
	}
	if labels != "clean" {
		for label := range strings.FieldsSeq(labels) {
			output := slices.Index(outputNames[:], label)
			if output < 0 || !strings.HasPrefix(labels, "abusive") {
				return fmt.Errorf("the labels must be clean, or abusive and then any of %q", task.Attributes)
			}
			r.targets[output] = 1
		}
	}
	if r.targets[sexism] == 1 && r.targets[identityHate] == 0 { // abuse of one woman may be both
		r.targets[identityHate] = model.Unknown
	}
	w.rows = append(w.rows, r)
	return nil
}

func hasSlot(text string) bool { return group{}.fill(text) != text }

func (g group) fill(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, nameSlot, g.name), obliqueSlot, g.oblique)
}

// filled gives the rows with their slots filled. Harmless and hostile rows draw as many
// names from the same list, so that a name alone says nothing.
func (w *written) filled(rng *rand.Rand) []row {
	var rows []row
	for _, r := range w.rows {
		if !hasSlot(r.text) {
			rows = append(rows, r)
			continue
		}
		hostile := r.targets[identityHate] == 1
		for _, g := range draw(rng, w.groups[r.language], fills) {
			one := row{g.fill(r.text), r.language, r.targets, mentionWeight}
			if hostile {
				one.weight = hostileWeight
			}
			if hostile && (g.kind == "gender" || g.kind == "sexuality") {
				one.targets[sexism] = model.Unknown
			}
			rows = append(rows, one)
		}
		if hostile {
			for _, g := range draw(rng, w.others[r.language], otherFills) {
				rows = append(rows, row{g.fill(r.text), r.language, says(0, identityHate), otherWeight})
			}
		}
	}
	return rows
}

// draw picks up to n different groups.
func draw(rng *rand.Rand, groups []group, n int) []group {
	return model.Pick(groups, rng.Perm(len(groups))[:min(n, len(groups))])
}
