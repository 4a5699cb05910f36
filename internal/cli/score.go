package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"
)

func (a *app) scoreCommand() *cobra.Command {
	var rows rowFlags
	var chosen modelFlags
	var pairs []string
	command := &cobra.Command{
		Use:   "score FILE|- or -t TEXT",
		Short: "Score comments",
		Long: `Score comments, one line of output for each row, in order.
The file may be CSV, TSV, JSON, plain lines, xlsx or Parquet, and may be compressed.`,
		Example: `  tameez score -t "tu bilkul gadha hai"
  tameez score comments.csv --model model --output scored.csv
  tameez score reviews.csv --model distilbert/distilbert-base-uncased-finetuned-sst-2-english
  tail -f live.jsonl | tameez score - --format jsonl --keep id`,
		RunE: a.run(func(ctx context.Context, args []string) error {
			if err := rows.check(args); err != nil {
				return usage(err)
			}
			m, err := a.openModel(ctx, &chosen, rows.Encoding, "")
			if err == nil && chosen.threshold != 0 {
				m, err = m.WithThreshold(float64(chosen.threshold))
			}
			if err != nil {
				return err
			}
			if rows.Want.FindContext = m.ContextColumn != ""; rows.context != "" || rows.Want.Context != nil {
				a.checkContext(m)
			}
			scorer := newScorer(m)
			if scorer.cells, err = a.wantFeatures(&rows, m, pairs); err != nil {
				return usage(err)
			}
			if err := a.answerRows(ctx, &rows, args, slices.Concat(chosen.lexicons, chosen.allowLists), scorer); err != nil {
				return err
			}
			a.warn(scorer.warnings.Explain()...)
			return nil
		}),
	}
	flags := flagsOf(command)
	rows.declareFirst(flags)
	flags.StringVar(&rows.context, "context", "", "with -t, the `TEXT` that the comment answers")
	flags.StringArrayVar(&pairs, "meta", nil, "with -t, one of the model's feature columns as `NAME=VALUE`; may be repeated")
	chosen.declare(flags)
	chosen.declareThreshold(flags)
	rows.declare(flags)
	return command
}
