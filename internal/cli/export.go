package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tameez/tameez/internal/lab/export"
	"github.com/tameez/tameez/internal/model/dataset"
)

func (a *app) exportCommand() *cobra.Command {
	var out string
	to := choice{options: append(export.Targets(), export.Word2Vec)}
	command := &cobra.Command{
		Use:   "export DIR --to " + to.Type() + " --out PATH",
		Short: "Write a transformer for transformers or PEFT, or word vectors as text",
		Example: `  tameez export model --to hf --out checkpoint
  tameez export lora --to peft --out adapter
  tameez export vectors --to word2vec --out vectors.txt`,
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) != 1 || args[0] == "":
				return errors.New("export needs the DIR of one model")
			case to.value == "":
				return fmt.Errorf("export needs --to, one of %s", strings.Join(to.options, ", "))
			case out == "":
				return errors.New("export needs --out PATH, the folder or file to write")
			}
			return nil
		},
		RunE: a.run(func(ctx context.Context, args []string) error {
			if to.value == export.Word2Vec {
				words, err := export.WriteVectors(ctx, args[0], out, a.options())
				if a.stopBar(); err == nil {
					a.note(fmt.Sprintf("wrote %s, with %s", out, dataset.Count(words, "word")))
				}
				return err
			}
			left, err := export.Write(ctx, args[0], to.value, out, a.options())
			if a.stopBar(); err == nil {
				a.note(fmt.Sprintf("wrote %s; %s says what its caller must add: %s", out, filepath.Join(out, "README.md"), strings.Join(left, ", ")))
			}
			return err
		}),
	}
	flags := flagsOf(command)
	flags.Var(&to, "to", "the format to write")
	flags.StringVar(&out, "out", "", "the `PATH` of the folder or file to write")
	return command
}
