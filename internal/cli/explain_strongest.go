package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/tameez/tameez/internal/encoder/meta"
	"github.com/tameez/tameez/internal/explain"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/screen"
	"github.com/tameez/tameez/internal/table"
)

// answerStrongest lists a model's strongest words among those of the input.
func (a *app) answerStrongest(ctx context.Context, f *rowFlags, args, sources []string, x *explainer, n int) error {
	if err := checkOutput(f.output, slices.Concat(args, sources)); err != nil {
		return err
	}
	comments, err := a.readComments(ctx, f, args, x)
	if err != nil {
		return err
	}
	label, drawn := explain.StrongestLabel(x.Model, x.options), len(explain.Affordable(x.Model, comments, x.options))
	read := dataset.Count(len(comments), "row")
	if drawn < len(comments) {
		read = dataset.Thousands(drawn) + " drawn at random from " + read
	}
	a.note(fmt.Sprintf("weighing words for %s in %s", label, read))
	ranked, err := explain.Strongest(ctx, x.Model, comments, x.options, n)
	if err != nil {
		return err
	}
	return a.writeOutput(f.output, func(out io.Writer) error {
		_, err := out.Write(formatStrongest(f.format.value, label, ranked))
		return err
	})
}

func (a *app) readComments(ctx context.Context, f *rowFlags, args []string, x *explainer) (comments []model.Comment, err error) {
	r, err := a.openRows(f, args)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var numbers []int
	err = readBatches(ctx, r, func(b *batch) {
		for i, c := range b.comments {
			if x.cells != nil {
				c.Meta = x.cells
			}
			comments, numbers = append(comments, c), append(numbers, b.rows[i].Number)
		}
		b.recycle()
	})
	if len(f.texts) == 0 {
		for _, note := range append([]string{r.Describe()}, r.Notes()...) {
			a.note(r.Name() + ": " + note)
		}
	}
	if bad, ok := errors.AsType[*meta.CellError](x.CheckMeta(comments...)); ok {
		return nil, fmt.Errorf("%s, row %d: %w", r.Name(), numbers[bad.Comment], bad)
	}
	return comments, err
}

func formatStrongest(format, label string, ranked []explain.Ranked) (out []byte) {
	switch format {
	case "jsonl":
		for _, r := range ranked {
			out = fmt.Appendf(out, `{"label":%s,"word":%s,"weight":%s,"count":%d}`+"\n", jsonString(label), jsonString(r.Word), appendSigned(nil, r.Weight), r.Count)
		}
	case "csv":
		out, _ = table.AppendCSV(out, []string{"label", "word", "weight", "count"})
		for _, r := range ranked {
			out, _ = table.AppendCSV(out, []string{label, r.Word, string(appendSigned(nil, r.Weight)), strconv.Itoa(r.Count)})
		}
	default:
		shown := screen.Table{{"weight", "rows", "word"}}
		for _, r := range ranked {
			shown.Add(fmt.Sprintf("%+.3f", r.Weight), dataset.Thousands(r.Count), r.Word)
		}
		out = []byte(shown.String())
	}
	return out
}
