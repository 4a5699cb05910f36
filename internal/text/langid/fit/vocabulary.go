package main

import (
	"embed"
	"math/rand/v2"
	"strings"

	"github.com/tameez/tameez/internal/text/langid/corpus"
	"github.com/tameez/tameez/internal/text/langid/wordmodel"
	"github.com/tameez/tameez/internal/text/phonetic"
)

//go:embed words
var lists embed.FS

// english follows the languages that the model scores.
const english = wordmodel.Languages

var sources = [...]struct {
	list  string
	files []string
}{
	wordmodel.Hindi:     {"hi", []string{"open/uli-hi/train"}},
	wordmodel.Tamil:     {"ta", []string{"open/uli-ta/train", "bench/dravidian-ta/train"}},
	wordmodel.Malayalam: {"ml", []string{"bench/dravidian-ml/train"}},
	english: {"en", []string{
		"open/davidson", "open/edos", "open/hatexplain", "open/jigsaw-binary",
		"open/paradetox", "open/toxic-spans", "open/wikipedia-talk",
	}},
}

const (
	spellings  = 8    // romanised copies of each word in an Indic script
	listedRate = 1e-4 // the least share of its language's text that a listed word is given
)

// counts says how often each word was seen.
type counts map[string]float64

// A vocabulary gives each word's share of the text of each language.
type vocabulary map[string][len(sources)]float64

func readVocabulary(folder string) (vocabulary, error) {
	var typed, romanised, listed [len(sources)]counts
	for language, source := range sources {
		var err error
		if typed[language], romanised[language], err = countWords(folder, source.files); err != nil {
			return nil, err
		}
		if listed[language], err = readList(source.list); err != nil {
			return nil, err
		}
	}

	words, borrowed := vocabulary{}, counts{}
	for language := range wordmodel.Languages {
		own := counts{}
		for word, n := range romanised[language] {
			// "post" and "film" are English in any script, but "to" and "me" only look it.
			if len(word) < 4 || typed[english][word] < 20 || listed[language][word] > 0 {
				own[word] = n
			}
		}
		for word, n := range typed[language] {
			// Comments in every language are full of English. Of a word that English
			// has too, believe no more than the native script bears out.
			kept := n
			if (typed[english][word] >= 3 || listed[english][word] > 0) && listed[language][word] == 0 {
				kept = min(n, 5*own[word])
			}
			own[word] += kept
			borrowed[word] += n - kept
		}
		words.add(language, own, listed[language])
	}
	for word, n := range borrowed {
		typed[english][word] += n
	}
	words.add(english, typed[english], listed[english])
	return words, nil
}

func (v vocabulary) add(language int, seen, listed counts) {
	total := 0.0
	for _, n := range seen {
		total += n // exact in any order, as every count is a multiple of 1/spellings
	}
	for word := range listed {
		seen[word] = max(seen[word], listedRate*total)
	}
	for word, n := range seen {
		if n > 0 {
			rates := v[word]
			rates[language] = n / total
			v[word] = rates
		}
	}
}

// countWords counts the words typed in Latin letters, and apart from them the
// Latin spellings of those in an Indic script.
func countWords(folder string, files []string) (typed, romanised counts, err error) {
	typed, romanised = counts{}, counts{}
	rng := rand.New(rand.NewPCG(1, 1))
	for _, file := range files {
		rows, err := corpus.Read(folder, file)
		if err != nil {
			return nil, nil, err
		}
		for _, row := range rows {
			if row.InOtherLanguage() {
				continue
			}
			for _, word := range corpus.Words(row["text"]) {
				if isPlainLatin(word) {
					typed[word]++
					continue
				}
				for range spellings {
					if latin := phonetic.Romanize(word, rng); isPlainLatin(latin) {
						romanised[latin] += 1.0 / spellings
					}
				}
			}
		}
	}
	return typed, romanised, nil
}

func isPlainLatin(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' })
}

// readList reads words parted by spaces. A line that starts with # is a comment.
func readList(name string) (counts, error) {
	text, err := lists.ReadFile("words/" + name + ".txt")
	if err != nil {
		return nil, err
	}
	words := counts{}
	for line := range strings.Lines(string(text)) {
		if !strings.HasPrefix(line, "#") {
			for word := range strings.FieldsSeq(line) {
				words[word] = 1
			}
		}
	}
	return words, nil
}
