package tameez_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tameez/tameez"
)

func ExampleModel_Explain() {
	m, err := tameez.Default()
	if err != nil {
		log.Fatal(err)
	}
	explained, err := m.Explain(context.Background(), []tameez.Comment{{Text: "tu ch**iya hai"}}, tameez.ExplainOptions{})
	if err != nil {
		log.Fatal(err)
	}
	e, sum := explained[0], 0.0
	for _, word := range e.Words {
		sum += word.Weight
	}
	fmt.Printf("%s: the base and the weights make %.3f of the score\n", e.Label, (e.Base+sum)/e.Score)
	for _, word := range e.Highlights {
		fmt.Println(word.Text, word.Start, word.End)
	}
	// Output:
	// abusive: the base and the weights make 1.000 of the score
	// ch**iya 3 10
}

func ExampleModel_Strongest() {
	m, err := tameez.Default()
	if err != nil {
		log.Fatal(err)
	}
	comments := []tameez.Comment{{Text: "what an idiot"}, {Text: "this IDIOT again"}, {Text: "thanks for this"}}
	words, err := m.Strongest(context.Background(), comments, 1, tameez.ExplainOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(words[0].Word, words[0].Count)
	// Output: idiot 2
}
