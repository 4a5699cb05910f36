// Package cli is the tameez command: flags in, a call, printing out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/screen"
)

// The exit statuses besides 0.
const (
	failure    = 1
	wrongUsage = 2
)

// Main runs the command line and returns the exit status.
func Main() int {
	// A signal that nohup or a shell has set to be ignored stays so.
	stops := slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored)
	ctx, stop := signal.NotifyContext(context.Background(), append(stops, syscall.SIGTERM)...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C does not wait for the clean-up

	a := &app{stdout: os.Stdout, console: newConsole(os.Stdout, os.Stderr), stdin: interruptible(ctx, os.Stdin)}
	if isTerminal(os.Stdout) {
		a.stdout = screen.Writer{Terminal: os.Stdout}
	}
	command, err := a.root().ExecuteContextC(ctx)
	a.stopBar()
	var usage usageError
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		a.note("tameez: interrupted")
		return failure
	case !a.started || errors.As(err, &usage):
		problem := strings.Replace(strings.Join(strings.Fields(err.Error()), " "), " Did you mean this?", "; did you mean", 1)
		a.note(fmt.Sprintf("tameez: %s (see \"%s --help\")", problem, command.CommandPath()))
		return wrongUsage
	}
	a.note("tameez: " + err.Error())
	return failure
}

// app is what every command works with.
type app struct {
	stdin  func() io.Reader
	stdout io.Writer
	*console
	threads int
	// started is set once the command line has been accepted.
	started bool
}

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "tameez",
		Short: "Detect hate, abuse and sarcasm in Hinglish, Tamil, Malayalam and English",
		Example: `  tameez score -t "tu bilkul gadha hai"
  tameez train labelled.csv --out model
  tameez score comments.csv --model model --output scored.csv`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		root.Version = build.Main.Version
	}
	root.PersistentFlags().IntVar(&a.threads, "threads", 0, "use at most `N` cores (default all)")
	root.AddCommand(a.scoreCommand(), a.trainCommand(), a.pretrainCommand(), a.evalCommand(), a.calibrateCommand(),
		a.compareCommand(), a.explainCommand(), a.serveCommand(), a.streamCommand(),
		a.embedCommand(), a.exportCommand(), a.inspectCommand(), a.normalizeCommand(), a.recipesCommand(), a.studiesCommand())
	return root
}

// run adapts a command's body, from which point on an error is a failure unless marked as usage.
func (a *app) run(body func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if a.threads < 0 {
			return errors.New("--threads cannot be negative")
		}
		if err := checkEmptyFlags(command.Flags()); err != nil {
			return err
		}
		a.started, a.threads = true, parallel.Threads(a.threads)
		if a.threads < runtime.GOMAXPROCS(0) {
			runtime.GOMAXPROCS(a.threads)
		}
		return body(command.Context(), args)
	}
}

// checkEmptyFlags catches an unset shell variable, which would otherwise pass for the default.
func checkEmptyFlags(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(f *pflag.Flag) {
		if f.Value.String() == "" && f.Name != "context" {
			err = fmt.Errorf("--%s was given an empty value", f.Name)
		}
	})
	return err
}

// keepHeapTight suits a long run whose memory is mostly large tables without pointers:
// collecting often costs little there, and by default the heap would grow to twice their size.
func keepHeapTight() { debug.SetGCPercent(30) }

// usageError marks a mistake in the command line.
type usageError struct{ error }

func usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

// needsFiles checks for the input and, if the command saves a model, for its folder.
func needsFiles(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("%s needs a FILE of labelled comments", command.Name())
	}
	switch out := command.Flag("out"); {
	case out == nil:
	case out.Value.String() == "":
		return fmt.Errorf("%s needs --out DIR, the folder to save its result as", command.Name())
	case out.Value.String() == catalog.BuiltinName:
		return fmt.Errorf("%q always means the built-in model: choose another name for --out", catalog.BuiltinName)
	}
	return nil
}

// interruptible lets Ctrl-C end a wait for a pipe or a terminal. Nothing is read until it is asked for.
func interruptible(ctx context.Context, stdin *os.File) func() io.Reader {
	return func() io.Reader {
		if info, err := stdin.Stat(); err == nil && info.Mode().IsRegular() {
			return stdin
		}
		reader, writer := io.Pipe()
		context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
		go func() {
			_, err := io.CopyBuffer(writer, struct{ io.Reader }{stdin}, make([]byte, 256<<10))
			writer.CloseWithError(err)
		}()
		return reader
	}
}
