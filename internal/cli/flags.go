package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/table"
	"github.com/tameez/tameez/internal/text/lexicon"
)

// flagsOf gives a command's flags, which its help lists in the order of their declaration.
func flagsOf(command *cobra.Command) *pflag.FlagSet {
	flags := command.Flags()
	flags.SortFlags = false
	command.LocalFlags().SortFlags = false
	return flags
}

// tableFlags say how to read a file.
type tableFlags struct {
	table.Options
	mapPairs []string
}

func (t *tableFlags) declare(flags *pflag.FlagSet) {
	flags.StringSliceVar(&t.Want.Text, "text-column", nil, "the `COLUMN` of the comments, by name or number from 1; list alternatives where files differ")
	flags.StringSliceVar(&t.Want.Context, "context-column", nil, "the `COLUMN` of the comment that each one answers")
	flags.StringSliceVar(&t.Want.Language, "language-column", nil, "the `COLUMN` of the language")
	flags.StringVar(&t.Encoding, "encoding", "", "the `NAME` of the file's encoding, such as windows-1252 (default UTF-8)")
	flags.StringVar(&t.Sheet, "sheet", "", "a workbook's `SHEET`, by name or number from 1")
	flags.StringVar(&t.Format, "input-format", "", "the file's `FORMAT`: csv, tsv, json, jsonl or lines (default by content)")
	flags.StringVar(&t.Separator, "separator", "", "the `CHARACTER` between cells, or tab (default by content)")
	flags.StringVar(&t.Header, "header", "", "whether the first row names the columns: `yes|no` (default by content)")
}

func (t *tableFlags) declareLabelled(flags *pflag.FlagSet) {
	flags.StringSliceVar(&t.Want.Labels, "label-column", nil, "the `COLUMN` of the labels; list several for several labels at once")
	flags.StringArrayVar(&t.mapPairs, "map", nil, "rename a label with `FROM=TO`, or drop its rows with FROM=; may be repeated")
	t.declare(flags)
}

// labelMap checks the flags, and returns the value of --map.
func (t *tableFlags) labelMap() (dataset.Map, error) {
	if err := t.Validate(); err != nil {
		return nil, usage(err)
	}
	m, err := dataset.ParseMap(t.mapPairs)
	return m, usage(err)
}

// manyRows is where memory starts to matter more than the time spent collecting it.
const manyRows = 150_000

// load pools files into one table.
func (a *app) load(ctx context.Context, paths []string, o table.Options) (dataset.Table, error) {
	t, err := table.Load(ctx, paths, a.withStdin(paths, o), a.note)
	if len(t.Rows) > manyRows {
		keepHeapTight()
	}
	return t, err
}

func (a *app) withStdin(paths []string, o table.Options) table.Options {
	if slices.Contains(paths, "-") {
		o.Stdin = a.stdin()
	}
	return o
}

// loadFor pools labelled files that a model is to be measured on.
func (a *app) loadFor(ctx context.Context, m *catalog.Model, paths []string, o table.Options) (dataset.Table, error) {
	o.Want.NeedLabels, o.Want.LabelHints, o.Want.FindContext = true, m.Labels, m.ContextColumn != ""
	o.Want.Features = m.Recipe.FeatureColumns()
	return a.load(ctx, paths, o)
}

// wordFlags name a user's own word lists.
type wordFlags struct{ lexicons, allowLists []string }

func (w *wordFlags) declare(flags *pflag.FlagSet) {
	flags.StringArrayVar(&w.lexicons, "lexicon", nil, "a `FILE` of your own abusive terms")
	flags.StringArrayVar(&w.allowLists, "allow", nil, "a `FILE` of words that are never to count as abuse")
}

func (w *wordFlags) read(encoding string) (terms []lexicon.Term, allow []string, err error) {
	if terms, err = readLists(w.lexicons, encoding); err != nil {
		return nil, nil, err
	}
	allowed, err := readLists(w.allowLists, encoding)
	for _, term := range allowed {
		allow = append(allow, term.Text)
	}
	return terms, allow, err
}

func readLists(paths []string, encoding string) (terms []lexicon.Term, err error) {
	for _, path := range paths {
		more, err := readList(path, encoding)
		if err != nil {
			return nil, err
		}
		terms = append(terms, more...)
	}
	return terms, nil
}

func readList(path, encoding string) ([]lexicon.Term, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := table.Decode(file, encoding)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return lexicon.ReadList(path, text)
}

// share is a flag's value between 0 and 1, written as 0.02 or 2%. It is zero when not given.
type share float64

func (s *share) Set(text string) error {
	digits, percent := strings.CutSuffix(text, "%")
	n, err := strconv.ParseFloat(digits, 64)
	if percent {
		n /= 100
	}
	if err != nil || !(n > 0 && n < 1) {
		return errors.New("give a share between 0 and 1, such as 0.02 or 2%")
	}
	*s = share(n)
	return nil
}

func (s *share) String() string { return strconv.FormatFloat(float64(*s), 'g', -1, 64) }
func (s *share) Type() string   { return "share" }

// choice is a flag's value from a fixed list. It is empty when not given.
type choice struct {
	value   string
	options []string
}

func (c *choice) Set(text string) error {
	if !slices.Contains(c.options, text) {
		return fmt.Errorf("choose from %s", strings.Join(c.options, ", "))
	}
	c.value = text
	return nil
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.options, "|") }

func declareReportFormat(flags *pflag.FlagSet) *choice {
	format := &choice{value: "table", options: []string{"table", "json"}}
	flags.Var(format, "format", "how to print the result")
	return format
}
