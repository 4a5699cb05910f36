// Explain measures explanations for bench/peers/explaining.py, on one thread, and prints its figures as JSON.
//
//	explain [-model DIR] [-method shap|lime|ig] [-samples N] speed|deletion|spans FILE
//
// The file has a column named text. For spans it also has SemEval-2021 Task 5's column of toxic offsets.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/explain"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/table"
)

// figures are means over the comments.
type figures map[string]float64

func main() {
	name, method, samples := flag.String("model", "", ""), flag.String("method", "", ""), flag.Int("samples", 0, "")
	if flag.Parse(); flag.NArg() != 2 {
		log.Fatal("usage: explain [-model DIR] [-method shap|lime|ig] [-samples N] speed|deletion|spans FILE")
	}
	f, err := run(context.Background(), *name, flag.Arg(0), flag.Arg(1), explain.Options{Method: explain.Method(*method), Samples: *samples, Threads: 1})
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(f)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, name, job, path string, o explain.Options) (figures, error) {
	m, err := catalog.Open(ctx, name, catalog.Options{Threads: 1})
	if err != nil {
		return nil, err
	}
	want := table.Want{Text: []string{"text"}}
	if job == "spans" {
		want.Extra = []string{"spans"}
	}
	rows, err := table.Load(ctx, []string{path}, table.Options{Want: want}, func(string) {})
	if err != nil {
		return nil, err
	}
	comments := make([]model.Comment, len(rows.Rows))
	for i, row := range rows.Rows {
		comments[i] = row.Comment
	}
	began := time.Now()
	explained, err := explain.Explain(ctx, m, comments, o)
	switch {
	case err != nil:
		return nil, err
	case job == "speed":
		return figures{"seconds": time.Since(began).Seconds() / float64(len(comments))}, nil
	case job == "deletion":
		return deletion(ctx, m, comments, explained)
	case job == "spans":
		return spans(rows.Rows, explained)
	}
	return nil, fmt.Errorf("there is no job %q", job)
}
