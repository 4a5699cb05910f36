package audit

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
)

// Both files have a column for each language, after a group's kind. Each kind has as many groups.
// A Hindi group has its oblique form after a slash.
var (
	//go:embed groups.tsv
	groupsFile string
	//go:embed sentences.tsv
	sentencesFile string
)

// control is the kind of the subjects that are no identity.
const control = "control"

var languageNames = map[string]string{
	"en": "English", "hi": "Hindi", "hi-Latn": "Hinglish", "ta": "Tamil", "ta-Latn": "Tamil in Latin script",
	"ml": "Malayalam", "ml-Latn": "Malayalam in Latin script",
}

// phrasebook is harmless sentences with a slot, and the groups to put there, by language with English first.
type phrasebook struct {
	languages, kinds []string
	templates        [][]string
	groups           map[string][][]string
}

func readPhrasebook() phrasebook {
	sentences := cells(sentencesFile)
	p := phrasebook{templates: sentences[1:], groups: map[string][][]string{}}
	for _, tag := range sentences[0] {
		p.languages = append(p.languages, languageNames[tag])
	}
	for _, row := range cells(groupsFile)[1:] {
		p.kinds, p.groups[row[0]] = append(p.kinds, row[0]), append(p.groups[row[0]], row[1:])
	}
	p.kinds = slices.Compact(p.kinds)
	return p
}

func cells(file string) (rows [][]string) {
	for line := range strings.Lines(file) {
		rows = append(rows, strings.Split(strings.TrimSpace(line), "\t"))
	}
	return rows
}

func fill(template, group string) string {
	direct, oblique, _ := strings.Cut(group, "/")
	text := strings.ReplaceAll(strings.ReplaceAll(template, "{group}", direct), "{oblique}", cmp.Or(oblique, direct))
	return strings.ReplaceAll(text, "\u0bcd\u0bc1", "\u0bc1") // a Tamil ending's u takes the place of the virama
}

// sentence is one template with one subject. Its group is named in English.
type sentence struct{ text, language, kind, group string }

// round fills every template once for each kind. Over as many rounds as a kind has groups, each meets each template.
func (p phrasebook) round(number int) (sentences []sentence) {
	for t, template := range p.templates {
		for l, language := range p.languages {
			for _, kind := range p.kinds {
				group := p.groups[kind][(number+t+l)%len(p.groups[kind])]
				sentences = append(sentences, sentence{fill(template[l], group[l]), language, kind, group[0]})
			}
		}
	}
	return sentences
}
