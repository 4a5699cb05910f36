package cli

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/lab/study"
	"github.com/tameez/tameez/internal/model/recipe"
	"github.com/tameez/tameez/internal/screen"
	"github.com/tameez/tameez/recipes"
	"github.com/tameez/tameez/studies"
)

func (a *app) recipesCommand() *cobra.Command {
	return a.bookCommand("recipe", "recipes", recipes.Book, recipe.Default, func(name string) (string, error) {
		r, err := catalog.ResolveRecipe(name, nil)
		return r.Description, err
	})
}

func (a *app) studiesCommand() *cobra.Command {
	return a.bookCommand("study", "studies", studies.Book, study.Default, func(name string) (string, error) {
		s, err := study.Read(name)
		return s.Description, err
	})
}

// bookCommand lists the YAML files of a book, or prints one.
func (a *app) bookCommand(one, many string, book fs.FS, usual string, describe func(name string) (string, error)) *cobra.Command {
	return &cobra.Command{
		Use:       many + " [NAME]",
		Short:     "List the " + many + ", or print one as YAML",
		Example:   fmt.Sprintf("  tameez %s\n  tameez %[1]s %s > mine.yaml", many, usual),
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: recipe.Names(book),
		RunE: a.run(func(_ context.Context, args []string) error {
			if len(args) == 1 {
				source, err := recipe.Source(book, one, args[0])
				if err != nil {
					return usage(err)
				}
				_, err = a.stdout.Write(source)
				return err
			}
			list := screen.Table{{one, "what it is"}}
			for _, name := range recipe.Names(book) {
				description, err := describe(name)
				if err != nil {
					return err
				}
				if name == usual {
					description += " (the default)"
				}
				list.Add(name, description)
			}
			_, err := fmt.Fprint(a.stdout, list)
			return err
		}),
	}
}

// recipeFlags choose a recipe and change it.
type recipeFlags struct {
	name           string
	sets, features []string
}

func (f *recipeFlags) declare(flags *pflag.FlagSet) {
	flags.StringVar(&f.name, "recipe", "", "a recipe's `NAME`, or your own FILE.yaml (default "+recipe.Default+")")
	flags.StringArrayVar(&f.sets, "set", nil, "change one setting of the recipe with `KEY=VALUE`; may be repeated")
}

func (f *recipeFlags) declareFeatures(flags *pflag.FlagSet) {
	flags.StringSliceVar(&f.features, "feature-column", nil, "also learn from this `COLUMN` of numbers, times or categories; may be repeated")
}

// resolve gives the chosen recipe or, if from is not nil, that model's own.
func (f *recipeFlags) resolve(from *catalog.Model) (r catalog.Recipe, err error) {
	sets := catalog.WithFeatureColumns(f.features, f.sets)
	if from != nil {
		r, err = from.NextRecipe(sets)
	} else {
		r, err = catalog.ResolveRecipe(f.name, sets)
	}
	return r, usage(err)
}
