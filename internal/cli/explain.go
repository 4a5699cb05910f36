package cli

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tameez/tameez/internal/explain"
	"github.com/tameez/tameez/internal/screen"
)

func (a *app) explainCommand() *cobra.Command {
	rows := rowFlags{page: true}
	method := choice{value: string(explain.SHAP), options: []string{string(explain.SHAP), string(explain.LIME), string(explain.IG)}}
	var chosen modelFlags
	var o explain.Options
	var pairs []string
	var strongest int
	command := &cobra.Command{
		Use:   "explain FILE|- or -t TEXT",
		Short: "Show the words that a score comes from",
		Long: `Weigh each word of a comment by what it adds to a score, and highlight the cause of a flag.
SHAP and LIME serve every model, and integrated gradients (ig) the neural ones.`,
		Example: `  tameez explain -t "tu bilkul gadha hai"
  tameez explain comments.csv --model model --method ig --output why.html
  tameez explain comments.csv --model model --strongest 20`,
		RunE: a.run(func(ctx context.Context, args []string) error {
			if err := rows.check(args); err != nil {
				return usage(err)
			}
			switch {
			case strongest < 0:
				return usage(errors.New("--strongest takes a number of words, such as 20"))
			case strongest > 0 && (rows.format.value == "html" || rows.Want.Extra != nil):
				return usage(errors.New("--strongest lists words rather than rows, as table, jsonl or csv, and has no use for --keep"))
			}
			m, err := a.openModel(ctx, &chosen, rows.Encoding, "")
			if err == nil && chosen.threshold != 0 {
				m, err = m.WithThreshold(float64(chosen.threshold))
			}
			if err != nil {
				return err
			}
			o.Method, o.Threads = explain.Method(method.value), a.threads
			if err := explain.Check(m, o); err != nil {
				return usage(err)
			}
			if rows.Want.FindContext = m.ContextColumn != ""; rows.context != "" || rows.Want.Context != nil {
				a.checkContext(m)
			}
			x := &explainer{scorer: newScorer(m), options: o}
			if x.cells, err = a.wantFeatures(&rows, m, pairs); err != nil {
				return usage(err)
			}
			sources := slices.Concat(chosen.lexicons, chosen.allowLists)
			if strongest > 0 {
				return a.answerStrongest(ctx, &rows, args, sources, x, strongest)
			}
			x.coloured = rows.format.value == "table" && isStdout(rows.output) && a.allowColour()
			if err := a.answerRows(ctx, &rows, args, sources, x); err != nil {
				return err
			}
			a.warn(x.remarks()...)
			return nil
		}),
	}
	flags := flagsOf(command)
	rows.declareFirst(flags)
	flags.Var(&method, "method", "how to weigh the words")
	flags.StringVar(&o.Label, "label", "", "the `SCORE` to explain (default the positive class, or a comment's strongest label but the harmless one)")
	flags.IntVar(&o.Samples, "samples", 0, "score `N` variants of each comment or, for ig, take N steps (default by the model's cost)")
	flags.Uint64Var(&o.Seed, "seed", 0, "the `NUMBER` that decides the samples")
	flags.IntVar(&strongest, "strongest", 0, "in place of the rows, list the `N` words that push most toward the label, and the N that push most away")
	flags.StringVar(&rows.context, "context", "", "with -t, the `TEXT` that the comment answers")
	flags.StringArrayVar(&pairs, "meta", nil, "with -t, one of the model's feature columns as `NAME=VALUE`; may be repeated")
	chosen.declare(flags)
	chosen.declareThreshold(flags)
	rows.declare(flags)
	return command
}

// allowColour lets escape codes through to a terminal that wants them. The caller must then make all text safe itself.
func (a *app) allowColour() bool {
	guard, onScreen := a.stdout.(screen.Writer)
	if !onScreen || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" || os.Getenv("TERM") == "" {
		return false
	}
	a.stdout, a.showBars = guard.Terminal, false
	return true
}
