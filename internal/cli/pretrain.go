package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/train/loop"
	"github.com/tameez/tameez/internal/workflow"
)

// pretrainingRecipe is the default, as its checkpoint has a masked-language head and knows the scripts.
const pretrainingRecipe = "xlmr"

type pretrainFlags struct {
	request   workflow.PretrainRequest
	recipe    recipeFlags
	words     wordFlags
	precision choice
	resume    bool
	tableFlags
}

func (a *app) pretrainCommand() *cobra.Command {
	var f pretrainFlags
	command := &cobra.Command{
		Use:   "pretrain FILE... --out DIR",
		Short: "Learn word vectors from unlabelled comments, or adapt a transformer to them",
		Long: `Go on with a checkpoint's masked-language training on your own comments, which need no labels.
The result is a Hugging Face checkpoint, for "tameez train" to start from.
With a recipe that has word vectors, it learns those, for "tameez embed" and "tameez train".`,
		Example: `  tameez pretrain comments.csv --out adapted
  tameez pretrain comments.csv --recipe minilm --set train.max_time=1h --out adapted
  tameez pretrain comments.csv --recipe fasttext-gbdt --out vectors`,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("pretrain needs a FILE of comments")
			}
			return needsFiles(command, args)
		},
		RunE: a.run(func(ctx context.Context, args []string) error { return a.pretrain(ctx, &f, args) }),
	}
	flags := flagsOf(command)
	flags.StringVar(&f.request.Out, "out", "", "the `DIR` to save the result as; it may replace another from this command, and nothing else")
	f.recipe.declare(flags)
	flags.Lookup("recipe").Usage = "the `NAME` or FILE.yaml of the recipe that gives the checkpoint or the vectors, and the text steps (default " + pretrainingRecipe + ")"
	flags.BoolVar(&f.resume, "resume", false, "go on with a run that was broken off; repeat the rest of its command")
	f.precision.options = []string{string(cpu.BFloat16), string(cpu.Float32)}
	flags.Var(&f.precision, "precision", "the numbers to multiply in (default by the processor)")
	flags.Uint64Var(&f.request.Seed, "seed", 0, "the `NUMBER` that the held-out comments, the masks and the shuffling follow from")
	f.words.declare(flags)
	f.declare(flags)
	return command
}

func (a *app) pretrain(ctx context.Context, f *pretrainFlags, files []string) (err error) {
	r := &f.request
	f.recipe.name = cmp.Or(f.recipe.name, pretrainingRecipe)
	if r.Recipe, err = catalog.PretrainingRecipe(f.recipe.name, f.recipe.sets); err != nil {
		return usage(err)
	}
	if err := f.Validate(); err != nil {
		return usage(err)
	}
	if r.Terms, r.Allow, err = f.words.read(f.Encoding); err != nil {
		return err
	}
	if err := catalog.CheckPretrainingTarget(r.Out); err != nil {
		return err
	}
	if err := r.Recipe.SetPrecision(cpu.Precision(f.precision.value)); err != nil {
		return usage(err)
	}
	r.Threads, r.Voice, r.Began = a.threads, a.voice(), a.began
	return a.resumably(ctx, r.Out, f.resume, func(folder *loop.Folder) error {
		r.Folder = folder
		return a.pretrainAndReport(ctx, f, files)
	})
}

func (a *app) pretrainAndReport(ctx context.Context, f *pretrainFlags, files []string) (err error) {
	r := &f.request
	if r.Data, err = a.load(ctx, files, f.Options); err != nil {
		return err
	}
	if r.Recipe.Vectors != nil {
		return a.pretrainVectors(ctx, f)
	}
	before, after, err := workflow.Pretrain(ctx, *r)
	if err != nil {
		return err
	}
	r.Folder.Clear()
	a.note(fmt.Sprintf("saved the checkpoint as %s after %s", r.Out, a.elapsed()))
	_, err = fmt.Fprintf(a.stdout, `held-out tokens    loss  accuracy
before          %7.3f  %8.3f
after           %7.3f  %8.3f

Next:
  %s
`, before.ValLoss, before.ValAccuracy, after.ValLoss, after.ValAccuracy, f.nextCommand("transformer.checkpoint"))
	return err
}

func (a *app) pretrainVectors(ctx context.Context, f *pretrainFlags) error {
	r := &f.request
	e, err := workflow.PretrainEmbedding(ctx, *r)
	if err != nil {
		return err
	}
	r.Folder.Clear()
	a.note(fmt.Sprintf("saved %s as %s after %s", e, r.Out, a.elapsed()))
	_, err = fmt.Fprintf(a.stdout, "Next:\n  %s\n  %s\n",
		shellLine("tameez", "embed", "-t", "WORD", "--nearest", "10", "--model", r.Out), f.nextCommand("vectors.from"))
	return err
}

// nextCommand trains from the result, which a setting names, with every flag that decides what text it sees.
func (f *pretrainFlags) nextCommand(setting string) string {
	words := []string{"tameez", "train", "labelled.csv", "--recipe", f.recipe.name}
	for _, set := range f.recipe.sets {
		key, _, _ := strings.Cut(set, "=")
		if key = strings.TrimSpace(key); strings.HasPrefix(key, "text") || key == "transformer.added_tokens" {
			words = append(words, "--set", set)
		}
	}
	for _, file := range f.words.lexicons {
		words = append(words, "--lexicon", file)
	}
	for _, file := range f.words.allowLists {
		words = append(words, "--allow", file)
	}
	dir := f.request.Out
	if !isPlainWord(dir) { // the value of --set is YAML
		dir = strconv.Quote(dir)
	}
	return shellLine(append(words, "--set", setting+"="+dir, "--out", "model")...)
}

func isPlainWord(word string) bool { return regexp.MustCompile(`^[\w./=-]+$`).MatchString(word) }

func shellLine(words ...string) string {
	for i, word := range words {
		if !isPlainWord(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
