// Command fit rebuilds the weights of the word model from permissively licensed
// data and the model-labelled word lists beside it.
//
//	go run ./internal/text/langid/fit DATA internal/text/langid/wordmodel/weights.bin
package main

import (
	"log"
	"os"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: fit DATA WEIGHTS (the folder that holds open/ and bench/, and the file to write)")
	}
	words, err := readVocabulary(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[2], quantize(fit(words)), 0o644); err != nil {
		log.Fatal(err)
	}
}
