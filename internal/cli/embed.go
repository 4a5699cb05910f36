package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

func (a *app) embedCommand() *cobra.Command {
	rows := rowFlags{usualFormat: "jsonl"}
	var chosen openFlags
	var nearest int
	command := &cobra.Command{
		Use:   "embed FILE|- or -t TEXT --model DIR|HUB-ID",
		Short: "Turn comments into vectors, or find the words that are used like one",
		Long: `Turn comments into vectors, one line of output for each row, in order.
A sentence-transformers checkpoint gives its own vectors, and any other the mean of its tokens.
The model may also be one with word vectors, a folder from "tameez pretrain", or a file of word2vec, GloVe or fastText.`,
		Example: `  tameez embed -t "tu bilkul gadha hai" --model sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  tameez embed comments.csv --model ./encoder --keep id --output vectors.jsonl
  tameez embed -t kutta --model vectors --nearest 10 --format table`,
		RunE: a.run(func(ctx context.Context, args []string) error {
			if err := rows.check(args); err != nil {
				return usage(err)
			}
			if chosen.name == "" {
				return usage(errors.New("embed needs --model, such as sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"))
			}
			if nearest < 0 || nearest > mostNeighbours {
				return usage(fmt.Errorf("--nearest takes from 1 to %d", mostNeighbours))
			}
			o, err := a.openOptions(&chosen)
			if err != nil {
				return err
			}
			e, err := catalog.OpenEmbedder(ctx, chosen.name, o)
			if a.stopBar(); err != nil {
				return err
			}
			if rows.Want.Context != nil {
				a.warn("a vector stands for the text alone, so context is not read")
			}
			if nearest > 0 {
				return a.answerNearest(ctx, &rows, args, e, nearest)
			}
			answer := &embedder{Embedder: e}
			if err := a.answerRows(ctx, &rows, args, nil, answer); err != nil {
				return err
			}
			if n := int(answer.blanks.Load()); n > 0 {
				a.warn(dataset.Count(n, "row") + " with no text, so the vector says nothing")
			}
			return nil
		}),
	}
	flags := flagsOf(command)
	rows.declareFirst(flags)
	chosen.declare(flags, "")
	flags.IntVar(&nearest, "nearest", 0, "in place of its vector, give each row this `NUMBER` of the nearest words")
	rows.declare(flags)
	return command
}

// embedder is the answer of embed.
type embedder struct {
	model.Embedder
	blanks atomic.Int64
}

// A table shows the first few values of a vector, each of which is at least as wide as -0.000.
const shownValues, valueWidth = 4, 1 + shownWidth

func (*embedder) jsonKeys() []string { return []string{"vector"} }

func (e *embedder) csvColumns() []string {
	columns := make([]string, e.Width())
	for i := range columns {
		columns[i] = "vector_" + strconv.Itoa(i+1)
	}
	return columns
}

func (e *embedder) tableHeader() string {
	return string(appendPadded(nil, "vector of "+strconv.Itoa(e.Width()), shownValues*(valueWidth+2)+1)) + "text"
}

func (e *embedder) work(ctx context.Context, comments []model.Comment, threads int) (results, error) {
	for i := range comments {
		if strings.TrimSpace(comments[i].Text) == "" {
			e.blanks.Add(1)
		}
	}
	r := embedded{comments, make([]float32, len(comments)*e.Width()), e.Width()}
	return r, e.Embed(ctx, comments, r.values, threads)
}

type embedded struct {
	comments []model.Comment
	values   []float32
	width    int
}

func (r embedded) vector(i int) []float32 { return r.values[i*r.width:][:r.width] }

// appendValue writes the fewest digits that read back as the same number.
func appendValue(dst []byte, x float32) []byte {
	return strconv.AppendFloat(dst, float64(x), 'g', -1, 32)
}

func (r embedded) appendJSON(dst []byte, i int) []byte {
	dst = append(dst, `,"vector":[`...)
	for _, x := range r.vector(i) {
		dst = append(appendValue(dst, x), ',')
	}
	return append(dst[:len(dst)-1], ']')
}

func (r embedded) appendCells(dst []string, i int) []string {
	var digits [24]byte
	for _, x := range r.vector(i) {
		dst = append(dst, string(appendValue(digits[:0], x)))
	}
	return dst
}

func (r embedded) appendLine(dst []byte, i int) []byte {
	for _, x := range r.vector(i)[:min(shownValues, r.width)] {
		dst = appendPadded(dst, strconv.FormatFloat(float64(x), 'f', shownPlaces, 32), valueWidth)
	}
	return appendText(append(dst, "…  "...), r.comments[i].Text, "")
}
