// Command transformer is tameez as a worker of bench/peers/worker.py: it opens a checkpoint with
// the Go package, and times Score on the texts of each job that it reads. bench/run calls it.
//
//	transformer MODEL PRECISION WINDOW
//
// A WINDOW of 0 suits a model that is no transformer.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/tameez/tameez"
)

type job struct {
	Batches [][]tameez.Comment `json:"batches"`
}

type answer struct {
	Seconds float64              `json:"seconds"`
	Scores  []map[string]float64 `json:"scores"`
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: transformer MODEL PRECISION WINDOW")
	}
	window, err := strconv.Atoi(os.Args[3])
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	o := tameez.OpenOptions{Precision: os.Args[2], Window: window}
	if window > 0 {
		o.LongText = "cut"
	}
	m, err := tameez.Open(ctx, os.Args[1], o)
	if err != nil {
		log.Fatal(err)
	}
	if err := serve(ctx, m); !errors.Is(err, io.EOF) {
		log.Fatal(err)
	}
}

func serve(ctx context.Context, m *tameez.Model) error {
	jobs, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var j job
		if err := jobs.Decode(&j); err != nil {
			return err
		}
		var a answer
		start := time.Now()
		for _, batch := range j.Batches {
			results, err := m.Score(ctx, batch)
			if err != nil {
				return err
			}
			for _, result := range results {
				a.Scores = append(a.Scores, result.Scores)
			}
		}
		a.Seconds = time.Since(start).Seconds()
		if err := answers.Encode(a); err != nil {
			return err
		}
	}
}
