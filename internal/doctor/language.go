package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/text/langid"
)

// identifiable gives the code of a language that langid knows, by any of its usual names.
func identifiable(name string) (code string) {
	switch name {
	case "en", "eng", "english":
		return "en"
	case "hi", "hin", "hindi", "hinglish":
		return "hi"
	case "ta", "tam", "tamil", "tanglish":
		return "ta"
	case "ml", "mal", "malayalam", "manglish":
		return "ml"
	}
	return ""
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

// meansAnotherLanguage knows not-Tamil and other_language from not_offensive and no_bad_language.
func meansAnotherLanguage(label string) bool {
	const (
		denials   = "not non other another foreign unknown wrong different"
		languages = "language lang english hindi hinglish tamil malayalam kannada telugu tulu bengali bangla marathi gujarati punjabi odia assamese urdu"
	)
	words := slices.DeleteFunc(wordsOf(label), func(word string) bool { return word == "in" || word == "intended" })
	for denial := range strings.FieldsSeq(denials) {
		if rest, ok := strings.CutPrefix(strings.Join(words, ""), denial); ok && slices.Contains(strings.Fields(languages), rest) {
			return true
		}
	}
	return false
}

func languageLabels(task model.Task, s dataset.Set) (found []Finding) {
	for i, label := range task.Labels {
		if task.Kind != model.SeveralLabels && meansAnotherLanguage(label) {
			rows := s.Counts(task)[i]
			found = append(found, Finding{Check: "language_label", Rows: rows,
				Problem: fmt.Sprintf("the label %s (%s) means another language, and says nothing of offence", dataset.Quoted(label), dataset.Count(rows, "row")),
				Remedy:  "drop those rows with " + dataset.DropFlag(label)})
		}
	}
	return found
}

// languageColumn finds the values of a language column that most of their texts belie.
// The identifier errs, and mixed text is open to opinion, so a lesser gap is no finding.
func languageColumn(rows []*dataset.Row, identified []langid.Tag) (found []Finding) {
	const fewestRows = 20
	byValue := map[string]map[string]int{}
	for i, row := range rows {
		if row.Language == "" || identified[i] == langid.Unknown {
			continue
		}
		if byValue[row.Language] == nil {
			byValue[row.Language] = map[string]int{}
		}
		byValue[row.Language][string(identified[i])]++
	}
	for _, value := range slices.Sorted(maps.Keys(byValue)) {
		var stated []string // "hi-en" states two
		for _, word := range wordsOf(value) {
			if code := identifiable(word); code != "" {
				stated = append(stated, code)
			}
		}
		tags, total, other := byValue[value], 0, 0
		for tag, count := range tags {
			if total += count; slices.Contains(stated, strings.TrimSuffix(tag, "-Latn")) {
				delete(tags, tag)
			} else {
				other += count
			}
		}
		if stated != nil && total >= fewestRows && 2*other > total {
			found = append(found, Finding{Check: "language_column", Rows: other,
				Problem: fmt.Sprintf("the language column disagrees with the text: of %s that it calls %s and that are long enough to tell, %d%% read as another language, most often %s",
					dataset.Count(total, "row"), dataset.Quoted(value), 100*other/total, dataset.Commonest(tags)[0]),
				Remedy: "it may record a setting of the writer's, so take languages from \"tameez normalize\" instead"})
		}
	}
	return found
}
