// Command codemixed measures what the text steps buy a trained model, and prints the
// tables of docs/benchmarks.md on disguises, scripts and few labels.
//
//	go run ./bench/codemixed DATA [val]
package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tameez/tameez"
	"github.com/tameez/tameez/internal/table"
	"github.com/tameez/tameez/internal/text/disguise"
	"github.com/tameez/tameez/internal/text/langid"
)

const abusive = "abusive"

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: go run ./bench/codemixed DATA [val]")
	}
	read := func(set, part string) []tameez.Example {
		return readExamples(filepath.Join(os.Args[1], "bench", set, part+".csv.gz"))
	}
	part := append(os.Args, "test")[2]
	train, held := read("sharechat", "train"), read("sharechat", part)
	printDisguises(train, read("sharechat", "val"), held)
	printScripts(read("macd-hi", "train"), read("macd-hi", "val"), held)
	printFewLabels(train, held)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func readExamples(path string) []tameez.Example {
	var examples []tameez.Example
	for _, row := range must(table.Load(context.Background(), []string{path}, table.Options{Want: table.Want{NeedLabels: true}}, func(string) {})).Rows {
		examples = append(examples, tameez.Example{Comment: tameez.Comment{Text: row.Text}, Label: row.Labels[0]})
	}
	return examples
}

func fit(examples []tameez.Example, o tameez.TrainOptions) *tameez.Model {
	m, _, err := tameez.Train(context.Background(), examples, o)
	return must(m, err)
}

func measure(m *tameez.Model, examples []tameez.Example) tameez.Report {
	return must(m.Evaluate(context.Background(), examples, tameez.EvaluateOptions{}))
}

// rewrite replaces each word of each example.
func rewrite(examples []tameez.Example, replace func(word string) string) []tameez.Example {
	examples = slices.Clone(examples)
	for i, e := range examples {
		words := strings.Fields(e.Text)
		for w, word := range words {
			words[w] = replace(word)
		}
		examples[i].Text = strings.Join(words, " ")
	}
	return examples
}

func tally(train []tameez.Example) disguise.Tally {
	words := disguise.Tally{}
	for _, e := range train {
		for word := range strings.FieldsSeq(e.Text) {
			words.Count(word, e.Label == abusive)
		}
	}
	return words
}

func printDisguises(train, val, held []tameez.Example) {
	models := []*tameez.Model{
		fit(train, tameez.TrainOptions{Val: val}),
		fit(train, tameez.TrainOptions{Val: val, Set: []string{"text.fold=false", "text.undisguise=false"}}),
	}
	words := tally(train)
	printRow := func(name string, kinds ...disguise.Kind) {
		random := rand.New(rand.NewPCG(1, 0))
		disguised := rewrite(held, func(word string) string {
			if !words.Tells(word) {
				return word
			}
			return disguise.Word(word, kinds[random.IntN(len(kinds))], random)
		})
		fmt.Printf("| %s |", name)
		for _, m := range models {
			fmt.Printf(" %.1f%% |", 100*measure(m, disguised).Recall/measure(m, held).Recall)
		}
		fmt.Println()
	}
	fmt.Print("| disguise | recall kept | without `fold` and `undisguise` |\n|---|---|---|\n")
	printRow("a mix of the kinds it is written for", slices.DeleteFunc(disguise.Kinds(), func(k disguise.Kind) bool { return !k.Foreseen() })...)
	for _, kind := range disguise.Kinds() {
		name := string(kind)
		if !kind.Foreseen() {
			name += " (not written for)"
		}
		printRow(name, kind)
	}
}

func printScripts(train, val, latin []tameez.Example) {
	dropLatin := func(word string) string {
		if strings.ContainsFunc(word, func(r rune) bool { return langid.Script(r) == "Latn" }) {
			return ""
		}
		return word
	}
	train, val = rewrite(train, dropLatin), rewrite(val, dropLatin)
	fmt.Print("\n| trained on Devanagari alone | AUC on Latin script |\n|---|---|\n")
	for _, row := range []struct{ name, sets string }{
		{"`ngram`", ""},
		{"without the lexicon", "ngram.lexicon=0"},
		{"without sound keys too", "ngram.lexicon=0 ngram.sounds=0 ngram.sound_pairs=0 ngram.sound_chars=0"},
	} {
		fmt.Printf("| %s | %v |\n", row.name, measure(fit(train, tameez.TrainOptions{Val: val, Set: strings.Fields(row.sets)}), latin).AUC)
	}
}

func printFewLabels(train, held []tameez.Example) {
	const draws = 10
	builtin := must(tameez.Default())
	fmt.Print("\n| rows | built-in model | from nothing | `--from builtin` | draws that it wins |\n|---|---|---|---|---|\n")
	alone := measure(builtin, held)
	for _, rows := range []int{100, 500, 2000} {
		var f1, auc [2]float64
		wins := 0
		for draw := range draws {
			sample := slices.Clone(train)
			rand.New(rand.NewPCG(uint64(draw), 0)).Shuffle(len(sample), func(i, j int) { sample[i], sample[j] = sample[j], sample[i] })
			var reports [2]tameez.Report
			for i, from := range []*tameez.Model{nil, builtin} {
				reports[i] = measure(fit(sample[:rows], tameez.TrainOptions{From: from}), held)
				f1[i], auc[i] = f1[i]+float64(reports[i].MacroF1)/draws, auc[i]+float64(reports[i].AUC)/draws
			}
			if reports[1].MacroF1 > max(reports[0].MacroF1, alone.MacroF1) {
				wins++
			}
		}
		fmt.Printf("| %d | %v, %v | %.3f, %.3f | %.3f, %.3f | %d of %d |\n", rows, alone.MacroF1, alone.AUC, f1[0], auc[0], f1[1], auc[1], wins, draws)
	}
}
