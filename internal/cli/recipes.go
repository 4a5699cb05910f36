package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model/recipe"
	"github.com/tameez/tameez/internal/screen"
	"github.com/tameez/tameez/recipes"
)

func (a *app) recipesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "recipes [NAME]",
		Short: "List the recipes, or print one as YAML",
		Example: `  tameez recipes
  tameez recipes ngram > mine.yaml`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: recipe.Names(recipes.Book),
		RunE: a.run(func(_ context.Context, args []string) error {
			if len(args) == 1 {
				source, err := recipe.Source(recipes.Book, args[0])
				if err != nil {
					return usage(err)
				}
				_, err = a.stdout.Write(source)
				return err
			}
			list := screen.Table{{"recipe", "what it is"}}
			for _, name := range recipe.Names(recipes.Book) {
				r, err := catalog.ResolveRecipe(name, nil)
				if err != nil {
					return err
				}
				if name == recipe.Default {
					r.Description += " (the default)"
				}
				list.Add(name, r.Description)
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
