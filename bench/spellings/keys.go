package main

import (
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/tameez/tameez/internal/text/langid/corpus"
	"github.com/tameez/tameez/internal/text/phonetic"
)

// spellings maps a word in its own script to its attested Latin spellings.
type spellings map[string][]string

func printKeys(folder string) error {
	fmt.Println("| set | part | pairs | share a key | words | distinct keys | commonest spelling is attested |")
	fmt.Println("|---|---|---|---|---|---|---|")
	for _, set := range []string{"spellings-hi", "spellings-ta", "spellings-ml"} {
		rows, err := corpus.Read(folder, "checks/"+set)
		if err != nil {
			return err
		}
		parts := map[string]spellings{"development": {}, "held out": {}, "whole": {}}
		for _, row := range rows {
			word := row["native"]
			for _, part := range []string{halfOf(word), "whole"} {
				parts[part][word] = append(parts[part][word], row["roman"])
			}
		}
		for _, part := range []string{"development", "held out", "whole"} {
			fmt.Printf("| %s | %s | %s |\n", set, part, parts[part].figures())
		}
	}
	return nil
}

// halfOf splits words by the top bit of their FNV-1a hash.
func halfOf(word string) string {
	hash := fnv.New32a()
	hash.Write([]byte(word))
	if hash.Sum32()>>31 == 0 {
		return "development"
	}
	return "held out"
}

func (s spellings) figures() string {
	var pairs, shared, attested int
	keys := map[string]bool{}
	for word, romans := range s {
		key := phonetic.Key(word)
		keys[key] = true
		pairs += len(romans)
		for _, roman := range romans {
			if phonetic.Key(roman) == key {
				shared++
			}
		}
		if slices.Contains(romans, phonetic.Romanize(word, nil)) {
			attested++
		}
	}
	return fmt.Sprintf("%d | %s | %d | %d | %s", pairs, percent(shared, pairs), len(s), len(keys), percent(attested, len(s)))
}

func percent(part, whole int) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}
