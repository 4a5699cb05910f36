package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/text/langid"
	"github.com/tameez/tameez/internal/text/langid/corpus"
)

// A sample is the comments of a val file that are said to be in one language.
type sample struct {
	set      string
	language string // the value of the language column, or "" for a file without one
	right    []langid.Tag
	overlaps string // a training file of the word model whose comments are left out
}

var samples = []sample{
	{"trilingual-hate", "english", []langid.Tag{langid.English}, ""},
	{"trilingual-hate", "hindi", []langid.Tag{langid.Hindi, langid.HindiLatin}, ""},
	{"trilingual-hate", "hinglish", []langid.Tag{langid.HindiLatin}, ""},
	{"dravidian-ta", "ta", []langid.Tag{langid.Tamil, langid.TamilLatin}, "bench/dravidian-ta/train"},
	{"dravidian-ml", "ml", []langid.Tag{langid.Malayalam, langid.MalayalamLatin}, "bench/dravidian-ml/train"},
	{"sarc", "", []langid.Tag{langid.English}, ""},
}

func printLanguages(folder string) error {
	fmt.Println("| set | right tags | comments | right | taken for English | taken for another | no words | mean mixing |")
	fmt.Println("|---|---|---|---|---|---|---|---|")
	for _, s := range samples {
		if err := s.print(folder); err != nil {
			return err
		}
	}
	return nil
}

func (s sample) print(folder string) error {
	rows, err := corpus.Read(folder, "bench/"+s.set+"/val")
	if err != nil {
		return err
	}
	fitted, err := s.fittedTexts(folder)
	if err != nil {
		return err
	}
	var comments, right, english, other, empty int
	var mixing float64
	for _, row := range rows {
		if row["language"] != s.language || row.InOtherLanguage() || fitted[row["text"]] {
			continue
		}
		result := langid.Identify(corpus.Words(row["text"]))
		comments++
		mixing += result.Mixing
		switch {
		case slices.Contains(s.right, result.Language):
			right++
		case result.Language == langid.English:
			english++
		case result.Language == langid.Unknown:
			empty++
		default:
			other++
		}
	}
	fmt.Printf("| %s | %s | %d | %s | %s | %s | %s | %.2f |\n", s.set, strings.Trim(fmt.Sprint(s.right), "[]"), comments, percent(right, comments),
		percent(english, comments), percent(other, comments), percent(empty, comments), mixing/float64(comments))
	return nil
}

func (s sample) fittedTexts(folder string) (map[string]bool, error) {
	if s.overlaps == "" {
		return nil, nil
	}
	rows, err := corpus.Read(folder, s.overlaps)
	texts := map[string]bool{}
	for _, row := range rows {
		texts[row["text"]] = true
	}
	return texts, err
}
