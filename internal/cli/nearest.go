package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/encoder/words"
	"github.com/tameez/tameez/internal/encoder/wordvec"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/screen"
)

// mostNeighbours bounds --nearest.
const mostNeighbours = 1000

func (a *app) answerNearest(ctx context.Context, rows *rowFlags, files []string, e model.Embedder, count int) error {
	known, err := catalog.AsWords(e)
	if err != nil {
		return err
	}
	answer := &searcher{count: count}
	if answer.Neighbours, err = known.Neighbours(ctx, a.threads); err != nil {
		return err
	}
	if err := a.answerRows(ctx, rows, files, nil, answer); err != nil {
		return err
	}
	if n := int(answer.unknown.Load()); n > 0 {
		a.warn(dataset.Count(n, "row") + " with no word that the model knows; fasttext and elmo vectors also place words that they never saw")
	}
	return nil
}

// searcher is the answer of embed --nearest.
type searcher struct {
	words.Neighbours
	count   int
	unknown atomic.Int64
}

func (*searcher) jsonKeys() []string { return []string{"nearest"} }

func (s *searcher) csvColumns() (columns []string) {
	for i := range s.count {
		columns = append(columns, "word_"+strconv.Itoa(i+1), "similarity_"+strconv.Itoa(i+1))
	}
	return columns
}

func (*searcher) tableHeader() string { return "text: its nearest words, with their cosines" }

func (s *searcher) work(ctx context.Context, comments []model.Comment, threads int) (results, error) {
	r := searched{comments, make([][]wordvec.Neighbour, len(comments)), s.count}
	return r, parallel.Try(threads, len(comments), 1, func(from, to int) (err error) {
		for i := from; i < to && err == nil; i++ {
			if r.found[i], err = s.Nearest(ctx, comments[i].Text, s.count); r.found[i] == nil {
				s.unknown.Add(1)
			}
		}
		return err
	})
}

type searched struct {
	comments []model.Comment
	found    [][]wordvec.Neighbour
	count    int
}

func (r searched) appendJSON(dst []byte, i int) []byte {
	list, _ := json.Marshal(append([]wordvec.Neighbour{}, r.found[i]...)) // a cosine is a finite number
	return append(append(dst, `,"nearest":`...), list...)
}

func (r searched) appendCells(dst []string, i int) []string {
	for _, n := range r.found[i] {
		dst = append(dst, n.Word, string(appendValue(nil, n.Similarity)))
	}
	return append(dst, make([]string, 2*(r.count-len(r.found[i])))...)
}

func (r searched) appendLine(dst []byte, i int) []byte {
	var shown []string
	for _, n := range r.found[i] {
		shown = append(shown, fmt.Sprintf("%s %.2f", n.Word, n.Similarity))
	}
	return screen.AppendSafe(append(appendText(dst, r.comments[i].Text, ""), ": "...), strings.Join(shown, ", "))
}
