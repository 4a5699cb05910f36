// Command lexicon measures the built-in lexicon and the undoing of disguises, and
// prints the tables of docs/text.md.
//
//	go run ./bench/lexicon DATA
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/text/disguise"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/text/normalize"
)

// strongSeverity is the lowest severity that is not mild.
const strongSeverity = 4

// labelledSets names each file with its clean labels. The Dravidian labels that start
// with "not-" mean another language, and those rows are left out.
var labelledSets = []struct{ file, clean string }{
	{"bench/sharechat/val", "clean"},
	{"bench/macd-hi/val", "clean"},
	{"bench/macd-ta/val", "clean"},
	{"bench/dravidian-ta/val", "Not_offensive"},
	{"bench/dravidian-ml/val", "Not_offensive"},
	{"open/wikipedia-talk", "clean"},
	{"open/jigsaw-binary", "clean"},
	{"open/paradetox", "clean"},
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./bench/lexicon DATA")
	}
	b := bench{os.Args[1], normalize.New(normalize.DefaultSteps(), lexicon.Builtin())}
	b.printLabelled()
	b.printDisguisedEnglish()
	b.printKinds()
}

type bench struct {
	data string
	text *normalize.Normalizer
}

// rows reads a file of the data folder, without its header.
func (b bench) rows(name string) [][]string {
	file, err := os.ReadFile(filepath.Join(b.data, name+".csv.gz"))
	if err != nil {
		log.Fatal(err)
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(file))
	if err != nil {
		log.Fatalf("%s: %v", name, err)
	}
	rows, err := csv.NewReader(unzipped).ReadAll()
	if err != nil || len(rows) == 0 {
		log.Fatalf("%s: no rows: %v", name, err)
	}
	return rows[1:]
}

type share struct{ hits, total int }

func (s *share) add(hit bool) {
	if s.total++; hit {
		s.hits++
	}
}

func (s share) String() string {
	return fmt.Sprintf("%.1f%%", 100*float64(s.hits)/float64(s.total))
}

func (b bench) printLabelled() {
	fmt.Println("| file | clean rows | with a match | of severity 4+ | abusive rows | with a match | of severity 4+ |\n|---|---|---|---|---|---|---|")
	for _, set := range labelledSets {
		var clean, abusive struct{ matched, strong share }
		for _, row := range b.rows(set.file) {
			if strings.HasPrefix(row[1], "not-") {
				continue
			}
			tally := &abusive
			if row[1] == set.clean {
				tally = &clean
			}
			matches := b.text.Matches(row[0])
			tally.matched.add(len(matches) > 0)
			tally.strong.add(slices.ContainsFunc(matches, func(m normalize.Match) bool { return m.Term.Severity >= strongSeverity }))
		}
		fmt.Printf("| %s | %d | %v | %v | %d | %v | %v |\n", set.file,
			clean.matched.total, clean.matched, clean.strong, abusive.matched.total, abusive.matched, abusive.strong)
	}
}

func (b bench) printDisguisedEnglish() {
	var caught share
	for _, row := range b.rows("checks/disguised-en") {
		caught.add(len(b.text.Matches(row[0])) > 0)
	}
	fmt.Printf("\ndisguised-en: %d of %d caught, %v\n\n", caught.hits, caught.total, caught)
}

// printKinds disguises the Latin words of sharechat's abusive rows, one at a time.
func (b bench) printKinds() {
	var words []normalize.Token
	for _, row := range b.rows(labelledSets[0].file) {
		for _, t := range b.text.Normalize(row[0]).Tokens {
			if row[1] != labelledSets[0].clean && len(t.Text) >= 4 && strings.Trim(t.Text, "abcdefghijklmnopqrstuvwxyz") == "" {
				words = append(words, t)
			}
		}
	}
	fmt.Println("| disguise | written for | listed words still matched | other words restored |\n|---|---|---|---|")
	for _, kind := range disguise.Kinds() {
		rng := rand.New(rand.NewPCG(1, 1))
		var listed, other share
		for _, word := range words {
			hidden := disguise.Word(word.Text, kind, rng)
			if hidden == word.Text {
				continue
			}
			if result := b.text.Normalize(hidden); word.Term != nil {
				listed.add(len(result.Matches) > 0)
			} else {
				other.add(result.Text == word.Text)
			}
		}
		fmt.Printf("| %s | %s | %v | %v |\n", kind, map[bool]string{true: "yes", false: "no"}[kind.Foreseen()], listed, other)
	}
}
