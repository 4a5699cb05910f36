// Command library prints the rows a second that the Go package scores, given one comment
// a call and then a thousand. bench/run calls it.
//
//	library MODEL FILE
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/tameez/tameez"
	"github.com/tameez/tameez/internal/table"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: library MODEL FILE")
	}
	ctx := context.Background()
	file, err := table.Load(ctx, os.Args[2:], table.Options{}, func(string) {})
	if err != nil {
		log.Fatal(err)
	}
	comments := make([]tameez.Comment, len(file.Rows))
	for i, row := range file.Rows {
		comments[i].Text = row.Text
	}
	for _, size := range []int{1, 1000} {
		m, err := tameez.Load(os.Args[1]) // afresh, so that its cache starts empty
		if err != nil {
			log.Fatal(err)
		}
		start := time.Now()
		for batch := range slices.Chunk(comments, size) {
			if _, err := m.Score(ctx, batch); err != nil {
				log.Fatal(err)
			}
		}
		fmt.Printf("%.0f\n", float64(len(comments))/time.Since(start).Seconds())
	}
}
