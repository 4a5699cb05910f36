package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/serve"
	"github.com/tameez/tameez/internal/serve/roster"
)

// serveFlags overrule the settings file.
type serveFlags struct {
	config, addr, keyFile, feedback string
	models, hosts                   []string
	noKey                           bool
}

func (a *app) serveCommand() *cobra.Command {
	var f serveFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Score over HTTP, for our own clients and those of Perspective and OpenAI",
		Long: `Score over HTTP: POST /v1/score, Perspective's comments:analyze and OpenAI's /v1/moderations.
Any address but loopback needs API keys, from ` + serve.KeysVariable + ` or --key-file.
A model is swapped when its folder is replaced, and on SIGHUP.`,
		Example: `  tameez serve
  tameez serve --model model --model sarcasm=other/folder
  tameez serve --addr :8080 --key-file keys.txt --config serve.yaml`,
		Args: cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			settings, err := f.settings()
			if err != nil {
				return err
			}
			reload := make(chan os.Signal, 1)
			signal.Ignore(syscall.SIGHUP) // for other commands it is a stop
			signal.Notify(reload, syscall.SIGHUP)
			server, err := serve.Listen(ctx, settings, serve.Options{Open: a.openServed, Threads: a.threads, Reload: reload,
				Log: slog.New(slog.NewTextHandler(a.out, nil))})
			if err != nil {
				return err
			}
			return server.Serve(ctx)
		}),
	}
	flags := flagsOf(command)
	flags.StringArrayVar(&f.models, "model", nil, "a model to serve, as `[NAME=]DIR`; may be repeated, and the first is the default (default the built-in model)")
	flags.StringVar(&f.addr, "addr", "", "listen on `HOST:PORT` (default "+serve.DefaultSettings().Addr+")")
	flags.StringVar(&f.config, "config", "", "a YAML `FILE` of settings: models, policies, attributes, categories and limits")
	flags.StringVar(&f.keyFile, "key-file", "", "a `FILE` of API keys, one a line")
	flags.BoolVar(&f.noKey, "no-key", false, "listen beyond loopback though there is no API key")
	flags.StringSliceVar(&f.hosts, "allow-host", nil, "host `NAMES` that a server without keys also answers to")
	flags.StringVar(&f.feedback, "feedback", "", "add the comments of Perspective's suggestscore to this `FILE`")
	command.MarkFlagsMutuallyExclusive("key-file", "no-key")
	return command
}

func (f *serveFlags) settings() (serve.Settings, error) {
	s := serve.DefaultSettings()
	if f.config != "" {
		if err := s.Read(f.config); err != nil {
			return s, err
		}
	}
	s.Addr, s.KeyFile, s.NoKey = cmp.Or(f.addr, s.Addr), cmp.Or(f.keyFile, s.KeyFile), f.noKey || s.NoKey
	s.Hosts, s.Perspective.Feedback = append(s.Hosts, f.hosts...), cmp.Or(f.feedback, s.Perspective.Feedback)
	if len(s.Models)+len(f.models) == 0 {
		f.models = []string{catalog.BuiltinName}
	}
	listed := len(s.Models)
	for i, value := range f.models {
		name, path, named := strings.Cut(value, "=")
		switch {
		case named && roster.IsName(name):
		case i > 0:
			name, path = filepath.Base(value), value
		case listed > 0:
			name, path = s.Models[0].Name, value
		default:
			name, path = "default", value
		}
		if at := slices.IndexFunc(s.Models[:listed], func(spec roster.Spec) bool { return spec.Name == name }); at >= 0 {
			s.Models[at].Path = path
		} else {
			s.Models = append(s.Models, roster.Spec{Name: name, Path: path})
		}
	}
	err := s.Validate()
	if err != nil && f.config != "" {
		return s, fmt.Errorf("%s: %w", f.config, err)
	}
	return s, usage(err)
}

func (a *app) openServed(ctx context.Context, spec roster.Spec) (*catalog.Model, error) {
	return a.openModel(ctx, &modelFlags{wordFlags: wordFlags{spec.Lexicon, spec.Allow}, openFlags: openFlags{
		name: spec.Path, precision: choice{value: spec.Precision}, longText: choice{value: spec.LongText},
		options: catalog.Options{Window: spec.Window, Positive: spec.Positive, Harmless: spec.Harmless},
	}}, "", "")
}
