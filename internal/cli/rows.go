package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/spf13/pflag"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/lab/report"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/safefile"
	"github.com/tameez/tameez/internal/table"
)

// rowFlags belong to the commands that give a line of output for each row of input.
type rowFlags struct {
	texts   []string
	context string
	format  choice
	output  string
	// usualFormat is the format when nothing names one, if that is not table.
	usualFormat string
	// page offers html, for an answer whose results are pageResults.
	page bool
	// aboutLabels holds the values of flags that only labelled rows have a use for.
	aboutLabels []string
	tableFlags
}

func (f *rowFlags) declareFirst(flags *pflag.FlagSet) {
	if f.format.options = []string{"table", "jsonl", "csv"}; f.page {
		f.format.options = append(f.format.options, "html")
	}
	f.usualFormat = cmp.Or(f.usualFormat, "table")
	flags.StringArrayVarP(&f.texts, "text", "t", nil, "a comment's `TEXT`, in place of a file; may be repeated")
	flags.Var(&f.format, "format", "how to print the rows (default "+f.usualFormat+", or by the ending of --output)")
	flags.StringVarP(&f.output, "output", "o", "", "write to this `FILE`, which appears only once it is whole")
	flags.StringSliceVar(&f.Want.Extra, "keep", nil, "`COLUMNS` to copy into the output, exactly")
	// One set of table flags serves every command, though these two have nothing to do here.
	for _, name := range []string{"label-column", "map"} {
		flags.StringArrayVar(&f.aboutLabels, name, nil, "")
		flags.Lookup(name).Hidden = true
	}
}

// check settles the format, and refuses a command line that cannot work.
func (f *rowFlags) check(args []string) error {
	switch {
	case len(args) == 0 && len(f.texts) == 0:
		return errors.New("give a FILE, - for standard input, or -t TEXT")
	case len(args) > 1 || len(args) == 1 && len(f.texts) > 0:
		return errors.New("give one FILE, or -t with the text in quotes")
	case f.context != "" && len(f.texts) == 0:
		return errors.New("--context goes with -t; for a file use --context-column")
	case len(f.texts) > 0 && f.Want.Extra != nil:
		return errors.New("--keep copies the columns of a file, and -t has none")
	}
	ending, _ := endings(f.output)
	if slices.Contains(binaryEndings, ending) {
		return fmt.Errorf("cannot write %s files: end the name in .csv or .jsonl, with .gz or .zst to compress it", ending)
	}
	byEnding, known := map[string]string{"": f.usualFormat, ".txt": f.usualFormat, ".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}[ending]
	if f.page && (ending == ".html" || ending == ".htm") {
		byEnding, known = "html", true
	}
	if !known && f.format.value == "" {
		return fmt.Errorf("cannot tell a format from %s: end it in .csv or .jsonl, or give --format", f.output)
	}
	f.format.value = cmp.Or(f.format.value, byEnding)
	return f.Validate()
}

// binaryEndings promise what no --format gives.
var binaryEndings = []string{".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".docx", ".pdf", ".parquet", ".feather", ".arrow", ".orc", ".avro",
	".db", ".sqlite", ".pkl", ".zip", ".tar", ".tgz", ".7z", ".bz2", ".xz", ".lz4", ".br"}

// endings gives the ending of an output's format, and that of its compression if it has one.
func endings(path string) (format, packing string) {
	name := strings.ToLower(path)
	if last := filepath.Ext(name); slices.Contains([]string{".gz", ".gzip", ".zst", ".zstd"}, last) {
		packing = last
	}
	return filepath.Ext(strings.TrimSuffix(name, packing)), packing
}

// openRows opens the file, or the comments of -t as if they were one.
func (a *app) openRows(f *rowFlags, args []string) (*table.Reader, error) {
	o := f.Options
	if len(f.texts) == 0 {
		if args[0] == "-" {
			o.Stdin = a.stdin()
		}
		r, err := table.Open(args[0], o)
		if errors.Is(err, os.ErrNotExist) && !looksLikePath(args[0]) {
			return nil, errors.New("there is no such file; to give a comment rather than a file, put -t before it")
		}
		return r, err
	}
	var lines []byte
	for _, text := range f.texts {
		lines = table.AppendJSONString(append(lines, `{"text":`...), text)
		if f.context != "" {
			lines = table.AppendJSONString(append(lines, `,"context":`...), f.context)
		}
		lines = append(lines, "}\n"...)
	}
	return table.Open("-", table.Options{Stdin: bytes.NewReader(lines), Format: "jsonl",
		Want: table.Want{Text: []string{"text"}, FindContext: true}})
}

// looksLikePath tells a mistyped name from a comment, which a message must not quote.
func looksLikePath(arg string) bool {
	ending := filepath.Ext(arg)
	return len(ending) > 1 && !strings.Contains(ending, " ") || filepath.Dir(arg) != "." && !strings.Contains(arg, " ")
}

// answerRows streams the input through a command's answer.
// sources lists the files besides the input that the output must not replace.
func (a *app) answerRows(ctx context.Context, f *rowFlags, args, sources []string, answer answer) error {
	if err := checkOutput(f.output, slices.Concat(args, sources)); err != nil {
		return err
	}
	if f.aboutLabels != nil {
		a.note("--label-column and --map are not used: this command reads no labels")
	}
	r, err := a.openRows(f, args)
	if err != nil {
		return err
	}
	told := 0
	tellNotes := func() {
		for _, note := range r.Notes()[told:] {
			a.note(r.Name() + ": " + note)
			told++
		}
	}
	if len(f.texts) == 0 {
		a.note(r.Name() + ": " + r.Describe())
		tellNotes()
	}
	p := newPrinter(f.format.value, r, answer)
	// Ctrl-C also ends a pipe's writer, so the input may seem to have ended well.
	write := func(out io.Writer) error { return cmp.Or(a.stream(ctx, r, p, out), ctx.Err()) }
	if f.format.value == "html" {
		write = inPage(write)
	}
	if err := a.writeOutput(f.output, write); err != nil {
		return err // r stays open, as stream may still be reading it
	}
	defer r.Close()
	tellNotes()
	if n := int(p.defused.Load()); n > 0 {
		a.note(fmt.Sprintf("%s that a spreadsheet would run as a formula got an apostrophe in front; --format jsonl keeps text exact",
			dataset.Count(n, "cell")))
	}
	if !isStdout(f.output) {
		a.note(fmt.Sprintf("wrote %s to %s", dataset.Count(int(p.rows.Load()), "row"), f.output))
	}
	return nil
}

// inPage puts the start and the end of a page of explanations around its rows.
func inPage(rows func(io.Writer) error) func(io.Writer) error {
	return func(out io.Writer) error {
		if err := report.ExplanationsStart(out, "Explanations"); err != nil {
			return err
		}
		if err := rows(out); err != nil {
			return err
		}
		return report.ExplanationsEnd(out)
	}
}

func isStdout(output string) bool { return output == "" || output == "-" || output == "/dev/stdout" }

// checkOutput refuses an output that would change one of the sources, or part of a model.
func checkOutput(output string, sources []string) error {
	target, err := os.Stat(output)
	if isStdout(output) {
		target, err = os.Stdout.Stat()
	}
	if err != nil || !target.Mode().IsRegular() {
		return nil //nolint:nilerr // what does not exist cannot be destroyed
	}
	if catalog.IsModelFile(output) {
		return fmt.Errorf("--output %s would replace a file in a model folder: choose another name", output)
	}
	for _, path := range sources {
		source, err := os.Stat(path)
		if path == "-" {
			source, err = os.Stdin.Stat()
		}
		if err == nil && os.SameFile(source, target) {
			return fmt.Errorf("the output would change the input, %s: choose another name for it", path)
		}
	}
	return nil
}

// writeOutput gives write standard output, or a file that is kept only if write succeeds.
func (a *app) writeOutput(path string, write func(io.Writer) error) error {
	if isStdout(path) {
		return write(a.stdout)
	}
	file, err := safefile.Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	switch _, packing := endings(path); packing {
	case ".gz", ".gzip":
		packed := gzip.NewWriter(file)
		err = cmp.Or(write(packed), packed.Close())
	case ".zst", ".zstd":
		var packed *zstd.Encoder
		if packed, err = zstd.NewWriter(file, zstd.WithEncoderConcurrency(1)); err == nil {
			err = cmp.Or(write(packed), packed.Close())
		}
	default:
		err = write(file)
	}
	if err != nil {
		return err
	}
	return file.Commit()
}
