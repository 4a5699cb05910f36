package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/lab/report"
	"github.com/tameez/tameez/internal/safefile"
)

// reportFile is the value of --report, and empty if no report is wanted.
type reportFile string

func (f *reportFile) declare(flags *pflag.FlagSet) {
	flags.StringVar((*string)(f), "report", "", "also write a `FILE.html` with plots and tables, which holds comments")
}

// check refuses a file that cannot be written or must not be, before long work starts.
func (f reportFile) check(inputs ...[]string) error {
	path := string(f)
	switch ending := strings.ToLower(filepath.Ext(path)); {
	case path == "":
		return nil
	case ending != ".html" && ending != ".htm": // which also saves the data from "--report a.csv b.csv"
		return usage(fmt.Errorf("--report takes the name of a page to write, which ends in .html, and not %s", path))
	case catalog.IsModelFile(path):
		return fmt.Errorf("--report %s would replace a file in a model folder: choose another name", path)
	}
	if err := checkOutput(path, slices.Concat(inputs...)); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("--report %s is not a plain file: choose another name", path)
	}
	file, err := safefile.Create(path)
	if err == nil {
		file.Discard()
	}
	return err
}

// checkOutside refuses a file in the folder that a model is to be saved as, since a model's folder holds nothing else.
func (f reportFile) checkOutside(dir string) error {
	if f == "" {
		return nil
	}
	for folder := realPath(string(f)); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if folder == realPath(dir) || folder == realPath(filepath.Clean(dir)+unfinishedSuffix) {
			return fmt.Errorf("--report %s would lie in the model's folder, which holds nothing but the model: put it beside %s", f, dir)
		}
	}
	return nil
}

// realPath follows the links in as much of a path as exists.
func realPath(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return cmp.Or(target, path)
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}

// writeReport builds a page and writes it, if one is wanted.
func (a *app) writeReport(ctx context.Context, f reportFile, page report.Page) error {
	if f == "" {
		return nil
	}
	page.Threads, page.Progress = a.threads, a.progress
	output, err := page.Build(ctx)
	if err == nil {
		err = a.writeOutput(string(f), func(w io.Writer) error {
			_, err := w.Write(output.HTML)
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("no report was written: %w", err)
	}
	a.note("wrote the report to " + string(f))
	return nil
}

// baseNames lists files briefly, for a title.
func baseNames(paths ...string) string {
	const most = 3
	var names []string
	for _, path := range firstOf(paths, most) {
		if path == "-" {
			path = "standard input"
		} else if whole, err := filepath.Abs(path); err == nil {
			path = whole
		}
		names = append(names, filepath.Base(path))
	}
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(paths)-most)
	}
	return strings.Join(names, ", ")
}
