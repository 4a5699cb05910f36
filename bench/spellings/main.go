// Command spellings measures the sound key, romanisation and language
// identification, and prints the tables of docs/languages.md.
//
//	go run ./bench/spellings DATA
package main

import (
	"fmt"
	"log"
	"os"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: spellings DATA (the folder that holds checks/ and bench/)")
	}
	if err := printKeys(os.Args[1]); err != nil {
		log.Fatal(err)
	}
	fmt.Println()
	if err := printLanguages(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
