package cli

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tameez/tameez/internal/lab/inspect"
	"github.com/tameez/tameez/internal/lab/report"
	"github.com/tameez/tameez/internal/table"
)

func (a *app) inspectCommand() *cobra.Command {
	var f tableFlags
	var html reportFile
	command := &cobra.Command{
		Use:   "inspect FILE...",
		Short: "Describe a data set, and find its flaws",
		Long: `Describe a data set: its labels, languages, lengths, noise and words. Then check it for duplicates,
conflicting or stray labels, rows shared between files or splits, garbled text, imbalance and mislabelled rows.`,
		Example: `  tameez inspect labelled.csv --report data.html
  tameez inspect train.csv val.csv test.csv --format json`,
		Args: func(command *cobra.Command, files []string) error {
			if len(files) == 0 {
				return fmt.Errorf("%s needs a FILE of comments", command.Name())
			}
			return nil
		},
	}
	flags := flagsOf(command)
	format := declareReportFormat(flags)
	html.declare(flags)
	f.declareLabelled(flags)
	command.RunE = a.run(func(ctx context.Context, files []string) error {
		if err := html.check(files); err != nil {
			return err
		}
		look, err := a.inspect(ctx, &f, files)
		if a.stopBar(); err != nil {
			return err
		}
		if format.value == "json" {
			err = printJSON(a.stdout, look)
		} else {
			_, err = io.WriteString(a.stdout, inspection(look))
		}
		if err != nil {
			return err
		}
		return a.writeReport(ctx, html, report.OfData("A look at "+baseNames(files...), look))
	})
	return command
}

func (a *app) inspect(ctx context.Context, f *tableFlags, files []string) (_ inspect.Report, err error) {
	r := inspect.Request{Threads: a.threads, Progress: a.progress}
	if r.Map, err = f.labelMap(); err != nil {
		return inspect.Report{}, err
	}
	if f.Want.MayHaveLabels, f.Want.FindContext = true, true; slices.Contains(files, "-") {
		f.Stdin = a.stdin()
	}
	if r.Table, r.Files, err = table.LoadWhole(ctx, files, f.Options, a.note); err != nil {
		return inspect.Report{}, err
	}
	return inspect.Inspect(ctx, r)
}
