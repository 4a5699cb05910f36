// Command vectors trains word vectors on a file with a text a line and spaces between its words.
// It prints the seconds that reading and training took, and writes the vectors as text. bench/run calls it.
//
//	vectors [-threads N] [-seed N] SETTINGS-AS-JSON TEXTS OUT
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tameez/tameez/internal/encoder/wordvec"
	"github.com/tameez/tameez/internal/model"
)

func main() {
	var job model.Job
	flag.IntVar(&job.Threads, "threads", 0, "the most threads to use")
	flag.Uint64Var(&job.Seed, "seed", 1, "the seed")
	if flag.Parse(); flag.NArg() != 3 {
		log.Fatal("usage: vectors [-threads N] [-seed N] SETTINGS-AS-JSON TEXTS OUT")
	}
	if err := run(job, flag.Arg(0), flag.Arg(1), flag.Arg(2)); err != nil {
		log.Fatal(err)
	}
}

func run(job model.Job, settingsJSON, textsPath, outPath string) error {
	var settings wordvec.Settings
	if err := json.Unmarshal([]byte(settingsJSON), &settings); err != nil {
		return err
	}
	start := time.Now()
	corpus, err := readCorpus(textsPath)
	if err != nil {
		return err
	}
	vectors, err := wordvec.Train(context.Background(), job, settings, corpus)
	if err != nil {
		return err
	}
	fmt.Println(time.Since(start).Seconds())
	out, err := os.Create(outPath)
	if err != nil {
		return err
	}
	return errors.Join(vectors.WriteText(out), out.Close())
}

func readCorpus(path string) (*wordvec.Corpus, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var corpus wordvec.Corpus
	var words []string
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, 1<<30)
	for lines.Scan() {
		if line := lines.Text(); line != "" {
			words = slices.AppendSeq(words[:0], strings.SplitSeq(line, " "))
			corpus.Add(words)
		}
	}
	return &corpus, lines.Err()
}
