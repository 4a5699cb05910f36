package tameez_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/tameez/tameez"
)

func Example() {
	m, err := tameez.Default()
	if err != nil {
		log.Fatal(err)
	}
	results, err := m.Score(context.Background(), []tameez.Comment{
		{Text: "chup kar kutte kamine"},
		{Text: "good morning, have a nice day"},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range results {
		fmt.Println(r.Label, r.Scores["abusive"] > 0.5)
	}
	// Output:
	// abusive true
	// clean false
}

func ExampleDefault() {
	m, err := tameez.Default()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Labels())
	// Output: [abusive clean]
}

// A result says when it should not be taken at its word.
func ExampleModel_Score() {
	results, err := builtin().Score(context.Background(), []tameez.Comment{{Text: " "}, {Text: "გამარჯობა"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range results {
		fmt.Println(r.Warning)
	}
	// Output:
	// empty
	// unknown_script
}

func ExampleTrain() {
	var examples []tameez.Example
	for topic := range strings.FieldsSeq("song match movie video dance speech post photo story joke reel show") {
		examples = append(examples,
			tameez.Example{Comment: tameez.Comment{Text: "what a bakwas " + topic}, Label: "rude"},
			tameez.Example{Comment: tameez.Comment{Text: "thanks for the " + topic}, Label: "fine"})
	}
	m, report, err := tameez.Train(context.Background(), examples, tameez.TrainOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Labels(), report.Accuracy)
	// Output: [rude fine] 1.000
}

func ExampleModel_Evaluate() {
	report, err := builtin().Evaluate(context.Background(), []tameez.Example{
		{Comment: tameez.Comment{Text: "fuck you asshole"}, Label: "yes"},
		{Comment: tameez.Comment{Text: "good morning, have a nice day"}, Label: "no"},
	}, tameez.EvaluateOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Rows, report.MacroF1, report.Labels["abusive"].Recall)
	// Output: 2 1.000 1.000
}

func ExampleLoad() {
	dir, err := os.MkdirTemp("", "model")
	if err == nil {
		err = builtin().Save(dir)
	}
	if err != nil {
		log.Fatal(err)
	}
	m, err := tameez.Load(dir)
	if os.RemoveAll(dir); err != nil { // the model is in memory now
		log.Fatal(err)
	}
	fmt.Println(m.Labels())
	// Output: [abusive clean]
}

// Any file system will do, such as fs.Sub of an embed.FS.
func ExampleLoadFS() {
	m, err := tameez.LoadFS(os.DirFS("internal/catalog/builtin"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Labels())
	// Output: [abusive clean]
}

// The name may also be ORG/NAME on the Hugging Face hub. This tiny checkpoint reads 16 tokens at once.
func ExampleOpen() {
	long := []tameez.Comment{{Text: strings.Repeat("lovely song yaar ", 20) + "bewakoof"}}
	for _, longText := range []string{"windows", "cut"} {
		m, err := tameez.Open(context.Background(), "internal/model/modeltest/testdata/two", tameez.OpenOptions{LongText: longText})
		if err != nil {
			log.Fatal(err)
		}
		results, err := m.Score(context.Background(), long)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(longText, results[0].Label)
	}
	// Output:
	// windows abusive
	// cut clean
}

func ExampleOpenEmbedder() {
	e, err := tameez.OpenEmbedder(context.Background(), "internal/model/modeltest/testdata/many", tameez.OpenOptions{})
	if err != nil {
		log.Fatal(err)
	}
	vectors, err := e.Embed(context.Background(), []string{"lovely song", "kya scene"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(vectors), len(vectors[0]), e.Width())
	// Output: 2 16 16
}

func ExampleModel_With() {
	m, err := builtin().With(tameez.Options{
		Threads: 2,
		Terms:   []tameez.Term{{Text: "wet blanket", Severity: 6}},
		Allow:   []string{"kutta"},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Mask("mera kutta is no wet blanket"))
	// Output: mera kutta is no *** *******
}

func ExampleModel_Matches() {
	text := "तू kuttaaa hai"
	for _, match := range builtin().Matches(text) {
		fmt.Println(text[match.Start:match.End], match.Term.Text, match.Term.Language)
	}
	// Output: kuttaaa kutta hi
}

func ExampleModel_Mask() {
	fmt.Println(builtin().Mask("this is sh1t, Dikshit"))
	// Output: this is ****, Dikshit
}

func builtin() *tameez.Model {
	m, err := tameez.Default()
	if err != nil {
		log.Fatal(err)
	}
	return m
}
