// Package langid names the language of each word of a comment, and of the whole.
package langid

import (
	"slices"
	"strings"
)

// A Tag is a BCP 47 language tag. Besides the constants below, a word in any
// other script is "und-" and its script, such as "und-Beng".
type Tag string

// The languages that Identify tells apart.
const (
	English        Tag = "en"
	Hindi          Tag = "hi"
	HindiLatin     Tag = "hi-Latn"
	Tamil          Tag = "ta"
	TamilLatin     Tag = "ta-Latn"
	Malayalam      Tag = "ml"
	MalayalamLatin Tag = "ml-Latn"
	Unknown        Tag = "und"
)

// A Result holds the languages of one comment.
type Result struct {
	// Language is the commonest language other than English, unless nearly all
	// is English. It is Unknown for a comment without letters.
	Language Tag
	// Words has a tag for each word. A word without letters is Unknown.
	Words []Tag
	// Mixing is the code-mixing index: the share of the words with letters that
	// are not in the commonest language. It is 0 for one language, and 0.5 for
	// two in equal parts. Hindi in two scripts is one language.
	Mixing float64
}

// Identify takes the lower-case words of one comment in order, without its
// links, emoji and punctuation. It is safe for concurrent use.
func Identify(words []string) Result {
	tags := make([]Tag, len(words))
	for i, word := range words {
		tags[i] = tagByScript(word)
	}
	tagLatinWords(words, tags)
	return summarize(tags)
}

// tagByScript goes by the first letter that is not Latin. It calls every Latin word English.
func tagByScript(word string) Tag {
	tag := Unknown
	for _, r := range word {
		switch script := Script(r); script {
		case "", "Zyyy":
		case "Latn":
			tag = English
		case "Deva":
			return Hindi
		case "Taml":
			return Tamil
		case "Mlym":
			return Malayalam
		default:
			return Tag("und-" + script)
		}
	}
	return tag
}

// A comment is English if under one word in so many is anything else. Writers
// of Hinglish borrow freely from English, and writers of English hardly at all.
const wordsPerBorrowing = 5

func summarize(tags []Tag) Result {
	type tally struct {
		tag   Tag
		words int
	}
	tallies, total := make([]tally, 0, 8), 0
	for _, tag := range tags {
		if tag == Unknown {
			continue
		}
		total++
		i := slices.IndexFunc(tallies, func(t tally) bool { return t.tag == tag })
		if i < 0 {
			i, tallies = len(tallies), append(tallies, tally{tag: tag})
		}
		tallies[i].words++
	}
	if total == 0 {
		return Result{Language: Unknown, Words: tags}
	}

	var leader tally
	var foreign, commonest int
	for _, t := range tallies {
		if t.tag != English {
			foreign += t.words
			if t.words > leader.words {
				leader = t
			}
		}
		inEitherScript := t.words
		for _, other := range tallies {
			if string(t.tag) == strings.TrimSuffix(string(other.tag), "-Latn") && other != t {
				inEitherScript += other.words
			}
		}
		commonest = max(commonest, inEitherScript)
	}
	if foreign*wordsPerBorrowing < total {
		leader.tag = English
	}
	return Result{Language: leader.tag, Words: tags, Mixing: float64(total-commonest) / float64(total)}
}
