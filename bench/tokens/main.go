//go:build unix

// Command tokens compares each tokenizer family with Hugging Face's on every text and context of the benchmark
// data, for ids, offsets and speed, and prints the table of docs/tokenizers.md. Run it in the repository's root.
//
//	tokens [-only REGEXP] [-peer PYTHON]... DATA PYTHON
//
// PYTHON needs transformers, sentencepiece and protobuf. Each -peer is another Python, with another release
// of the tokenizers library to time.
package main

import (
	"compress/gzip"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/text/tokenize/reference"
)

type benchmark struct {
	pythons   []string // the first has transformers
	texts     []string
	megabytes float64
	textsPath string
}

func main() {
	log.SetFlags(0)
	var peers []string
	only := regexp.MustCompile("")
	flag.TextVar(only, "only", only, "the layouts to run")
	flag.Func("peer", "another Python whose tokenizers library is timed", func(python string) error {
		peers = append(peers, python)
		return nil
	})
	if flag.Parse(); flag.NArg() != 2 {
		log.Fatal("usage: tokens [-only REGEXP] [-peer PYTHON]... DATA PYTHON")
	}
	b := benchmark{pythons: append([]string{flag.Arg(1)}, peers...)}
	if err := b.run(flag.Arg(0), only); err != nil {
		log.Fatal(err)
	}
}

func (b *benchmark) run(data string, only *regexp.Regexp) error {
	work, err := os.MkdirTemp("", "tokens")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if b.texts, err = readTexts(data); err != nil {
		return err
	}
	b.megabytes, b.textsPath = float64(len(strings.Join(b.texts, "")))/1e6, filepath.Join(work, "texts.json")
	if err := reference.WriteTexts(b.textsPath, b.texts); err != nil {
		return err
	}
	folders, err := reference.RealFolders(b.pythons[0], ".", b.textsPath, "--peer")
	if err != nil {
		return err
	}
	fmt.Printf("%d texts, %.1f MB\n\n", len(b.texts), b.megabytes)
	var wrong error
	for i, folder := range slices.DeleteFunc(folders, func(f string) bool { return !only.MatchString(filepath.Base(f)) }) {
		tallies, err := reference.CompareLive(b.pythons[0], ".", b.textsPath, b.texts, []string{folder})
		if err != nil {
			return err
		}
		if tallies[0].First != "" {
			wrong = errors.Join(wrong, fmt.Errorf("%s: %s", filepath.Base(folder), tallies[0].First))
		}
		if err := b.printRow(folder, tallies[0], i == 0); err != nil {
			return err
		}
	}
	return wrong
}

func (b *benchmark) printRow(folder string, tally reference.Tally, withHeader bool) error {
	own, err := measure(folder, b.texts)
	if err != nil {
		return err
	}
	header := []string{"layout", "tokens", "texts with other ids", "with other offsets", "load, ms", "held, MB", "MB/s"}
	row := fmt.Appendf(nil, "| %s | %.1f M | %d | %d | %.0f | %.1f | %.0f |", filepath.Base(folder), float64(tally.Tokens)/1e6,
		tally.WrongIDs, tally.WrongOffsets, own.loadSeconds*1000, own.heldBytes/1e6, b.megabytes/own.passSeconds)
	for _, python := range b.pythons {
		version, seconds, err := timePeer(python, folder, b.textsPath)
		if err != nil {
			return err
		}
		header = append(header, "tokenizers "+version+", MB/s", "ratio")
		row = fmt.Appendf(row, " %.1f | %.2f |", b.megabytes/seconds, seconds/own.passSeconds)
	}
	if withHeader {
		fmt.Printf("| %s |\n|%s\n", strings.Join(header, " | "), strings.Repeat("---|", len(header)))
	}
	fmt.Println(string(row))
	return nil
}

func readTexts(data string) (texts []string, err error) {
	paths, _ := filepath.Glob(filepath.Join(data, "bench", "*", "*.csv.gz"))
	for _, path := range paths {
		rows, err := readRows(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for _, row := range rows[min(1, len(rows)):] {
			for column, name := range rows[0] {
				if name == "text" || name == "context" {
					texts = append(texts, row[column])
				}
			}
		}
	}
	if len(texts) < 2 {
		return nil, fmt.Errorf("%s has no texts in bench/*/*.csv.gz", data)
	}
	return texts, nil
}

func readRows(path string) ([][]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	plain, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	return csv.NewReader(plain).ReadAll()
}
