package main

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/text/phonetic"
)

// longestHarsh bounds, in words, the abusive rows that a name is put into: in a long one it would be lost.
const longestHarsh = 20

// augmenter makes new rows in one language, by putting words into the rows that it has.
type augmenter struct {
	rng      *rand.Rand
	language string
	// harsh rows are abusive, but not known to be about identity.
	clean, harsh []row
	made         []row
}

func augment(rng *rand.Rand, rows []row, names map[string][]string, r reader) (made []row) {
	for _, language := range languages {
		own := where(rows, func(r row) bool { return spoken(r.language) == language })
		a := augmenter{
			rng: rng, language: language,
			clean: where(own, func(r row) bool { return r.targets == harmless }),
			harsh: where(own, func(r row) bool {
				return r.targets[abusive] == 1 && r.targets[identityHate] != 1 && len(strings.Fields(r.text)) < longestHarsh
			}),
		}
		a.teachLexicon(r)
		a.teachNames(names[language], r)
		for range excerpts { // few public rows are as short as real comments
			a.add(a.excerpt(5), harmless, excerptWeight)
		}
		made = append(made, a.made...)
	}
	return made
}

// teachLexicon puts each listed spelling into harmless text. A term makes it abusive, which
// teaches words that no source has, and that a match counts. A clean look-alike leaves it harmless.
func (a *augmenter) teachLexicon(r reader) {
	terms, lookAlikes := plainSpellings(lexicon.Builtin())
	for _, spelling := range terms {
		matches := r.text.Matches(spelling)
		if len(matches) != 1 || matches[0].Term.Language != a.language || matches[0].Term.Severity < rude {
			continue
		}
		attribute := attributeOfCategory[matches[0].Term.Category]
		t := offensive.and(0, threat, identityHate).and(1, attribute)
		if attribute == sexism {
			t[identityHate] = model.Unknown
		}
		for range rowsPerSpelling {
			a.add(a.put(spelling, a.excerpt(14)), t, spellingWeight)
		}
	}
	for _, spelling := range lookAlikes {
		a.add(a.put(spelling, a.excerpt(4)), harmless, lookAlikeWeight)
	}
}

// plainSpellings lists the lexicon's terms and clean words that are written out, not as patterns.
func plainSpellings(l *lexicon.Lexicon) (terms, clean []string) {
	var section string
	for line := range strings.Lines(string(l.Bytes())) {
		if line[0] == '[' {
			section = strings.TrimSpace(line)
		}
		if line[0] == '[' || line[0] == '#' || section == "" || section == "[english]" {
			continue
		}
		for pattern := range strings.FieldsSeq(line) {
			switch spelling := strings.ReplaceAll(strings.Trim(pattern, "*"), "_", " "); {
			case strings.Contains(pattern, "("):
			case section == "[clean]":
				clean = append(clean, spelling)
			default:
				terms = append(terms, spelling)
			}
		}
	}
	return terms, clean
}

// teachNames shows that hate takes both a group and hostility: a name in harmless text is
// harmless, a name in abuse is hate, and the same swearing with no name is not.
func (a *augmenter) teachNames(names []string, r reader) {
	for _, name := range slices.Repeat(names, rowsPerName) {
		a.add(a.put(name, a.excerpt(10)), harmless, namedWeight)
		second := names[a.rng.IntN(len(names))]
		a.add(a.put(name, a.put(second, a.excerpt(10))), harmless, twoNamesWeight)
		harsh := a.harsh[a.rng.IntN(len(a.harsh))].text
		a.add(a.put(name, harsh), says(1, identityHate), hateWeight)
		if c := r.read(harsh); c.severity > 0 && c.rude[identityHate] == 0 && !c.namesGroup {
			a.add(harsh, says(0, identityHate), plainWeight)
		}
	}
}

func (a *augmenter) add(text string, t targets, weight float64) {
	a.made = append(a.made, row{text, a.language, t, weight})
}

// excerpt gives up to so many consecutive words of a harmless row.
func (a *augmenter) excerpt(most int) string {
	words := strings.Fields(a.clean[a.rng.IntN(len(a.clean))].text)
	length := min(len(words), a.rng.IntN(most+1))
	return strings.Join(words[a.rng.IntN(len(words)-length+1):][:length], " ")
}

// put sets a phrase anywhere between the words of a text.
func (a *augmenter) put(phrase, text string) string {
	words := strings.Fields(text)
	return strings.Join(slices.Insert(words, a.rng.IntN(len(words)+1), phrase), " ")
}

// romanized gives a copy in Latin letters of each row that has an Indic script.
func romanized(rng *rand.Rand, rows []row) (copies []row) {
	for _, r := range rows {
		if latin := phonetic.Romanize(r.text, rng); latin != r.text {
			copies = append(copies, row{latin, r.language, r.targets, r.weight * romanizedShare})
		}
	}
	return copies
}
