package cli

import (
	"context"
	"runtime/debug"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/encoder/transformer"
	"github.com/tameez/tameez/internal/engine/cpu"
)

// openFlags name a model, and say how a transformer is to run.
type openFlags struct {
	name                string
	precision, longText choice
	options             catalog.Options
}

func precisions() (names []string) {
	for _, precision := range cpu.Precisions {
		names = append(names, string(precision))
	}
	return names
}

// options opens a model as it was saved.
func (a *app) options() catalog.Options {
	return catalog.Options{Threads: a.threads, Progress: a.download, Note: a.note}
}

func (f *openFlags) declare(flags *pflag.FlagSet, about string) {
	f.precision.options = precisions()
	f.longText.options = []string{string(transformer.Windows), string(transformer.Cut)}
	flags.StringVar(&f.name, "model", "", "the model's `DIR`, or a checkpoint's ORG/NAME[@REVISION] on the Hugging Face hub"+about)
	flags.Var(&f.precision, "precision", "the numbers that a transformer computes in (default int8, or as saved)")
	flags.Var(&f.longText, "long-text", "have a transformer read all of a long text, or only its start (default windows, or as saved)")
	flags.IntVar(&f.options.Window, "window", 0, "the most `TOKENS` that a transformer reads at once (default its own)")
}

func (a *app) openOptions(f *openFlags) (catalog.Options, error) {
	o := f.options
	o.Precision, o.LongText = cpu.Precision(f.precision.value), transformer.LongText(f.longText.value)
	o.Threads, o.Progress, o.Note = a.threads, a.download, a.note
	return o, usage(o.Validate())
}

// modelFlags choose a model that scores, and adjust it for one run.
type modelFlags struct {
	openFlags
	threshold share
	wordFlags
}

func (f *modelFlags) declare(flags *pflag.FlagSet) {
	f.openFlags.declare(flags, " (default the built-in model)")
	flags.StringVar(&f.options.Positive, "positive", "", "of a checkpoint's two classes, the `CLASS` to flag (default by its name, or the second)")
	flags.StringVar(&f.options.Harmless, "harmless", "", "of a checkpoint's many classes, the `CLASS` that is no cause for alarm (default by its name)")
	f.wordFlags.declare(flags)
}

func (f *modelFlags) declareThreshold(flags *pflag.FlagSet) {
	flags.Var(&f.threshold, "threshold", "flag from this `SCORE` upward, in place of the model's own threshold")
}

// openModel loads the model. With an attribute, it gives that score alone.
func (a *app) openModel(ctx context.Context, f *modelFlags, encoding, attribute string) (*catalog.Model, error) {
	o, err := a.openOptions(&f.openFlags)
	if err != nil {
		return nil, err
	}
	terms, allow, err := f.read(encoding)
	if err != nil {
		return nil, err
	}
	defer a.stopBar()
	defer pauseCollector()()
	m, err := catalog.Open(ctx, f.name, o)
	if err == nil {
		m, err = m.WithWords(terms, allow)
	}
	if err == nil && attribute != "" {
		m, err = m.Only(attribute)
	}
	return m, err
}

// pauseCollector spares a small model's cold start, which collecting would double. A model
// that takes longer to load gets the collector back, as it may make garbage to speak of.
func pauseCollector() (resume func()) {
	percent := debug.SetGCPercent(-1)
	resume = sync.OnceFunc(func() { debug.SetGCPercent(percent) })
	time.AfterFunc(50*time.Millisecond, resume)
	return resume
}

// checkContext is for when the user has given context.
func (a *app) checkContext(m *catalog.Model) {
	if !m.ReadsContext() {
		a.warn("the model was trained without context, and does not read it")
	}
}
