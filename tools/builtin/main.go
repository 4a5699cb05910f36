// Builtin trains the built-in model, measures it and writes its folder with its card.
//
//	go run ./tools/builtin [-draft FOLDER] DATA_FOLDER
//
// Run it in the repository's root. docs/builtin.md gives the method and the data folder's layout.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"slices"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/safefile"
	"github.com/tameez/tameez/internal/text/lexicon"
)

const (
	recipeFile = "tools/builtin/recipe.yaml"
	embedded   = "internal/catalog/builtin"
	cardFile   = "README.md"
	maxBytes   = 15_000_000

	// mentionAlarms is the share of harmless validation rows about a group that identity_hate may flag.
	mentionAlarms = 0.05
)

func main() {
	log.SetFlags(0)
	draft := flag.String("draft", "", "write to this `folder`, and measure on val files and HateCheck's development half")
	if flag.Parse(); flag.NArg() != 1 {
		log.Print("usage: go run ./tools/builtin [-draft FOLDER] DATA_FOLDER")
		os.Exit(2)
	}
	if err := run(context.Background(), flag.Arg(0), *draft); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, data, draft string) error {
	recipe, err := catalog.ResolveRecipe(recipeFile, nil)
	if err != nil {
		return fmt.Errorf("%w (run this in the repository's root)", err)
	}
	folder := cmp.Or(draft, embedded)
	if err := catalog.CheckTarget(folder); err != nil {
		return err
	}
	c, err := gather(data)
	if err != nil {
		return err
	}
	m, err := fit(ctx, recipe, c)
	if err != nil {
		return err
	}
	figures, err := measure(ctx, m, c, data, draft != "")
	if err != nil {
		return err
	}
	files, err := m.Files()
	if err != nil {
		return err
	}
	if files[cardFile], err = figures.card(); err != nil {
		return err
	}
	size := 0
	for _, content := range files {
		size += len(content)
	}
	if size > maxBytes {
		return fmt.Errorf("the model has %d bytes, and may have %d: lower ngram.max_features", size, maxBytes)
	}
	if err := safefile.WriteFolder(folder, files); err != nil {
		return err
	}
	log.Printf("Wrote %.1f MB to %s. Its %s has the figures.", float64(size)/1e6, folder, cardFile)
	return nil
}

func fit(ctx context.Context, recipe catalog.Recipe, c *corpus) (*catalog.Model, error) {
	m, err := catalog.Train(ctx, catalog.Training{
		Job:    model.Job{Task: task, Seed: seed, Threads: parallel.Threads(0)},
		Recipe: recipe, Train: examples(c.train), Val: examples(c.val), Lexicon: lexicon.Builtin(),
	})
	if err != nil {
		return nil, err
	}
	m.Seen = dataset.NewSeen(fingerprints(c.public))

	scores, err := score(ctx, m, c.mentions)
	if err != nil {
		return nil, err
	}
	m.Thresholds[identityHate] = thresholdFlagging(mentionAlarms, scores.Column(identityHate).Data)

	// "train --from builtin" reuses the recipe on a user's few rows, which need the usual search.
	// Other people's labels differ from these, and a part of the weights serves them best.
	usual, err := catalog.ResolveRecipe("ngram", []string{"linear.inherit=0.35"})
	m.Recipe.Linear, m.Recipe.Train = usual.Linear, usual.Train
	return m, err
}

// thresholdFlagging gives the lowest threshold, in hundredths, that at most a share of the scores reach.
func thresholdFlagging(share float64, scores []float64) float64 {
	sorted := slices.Sorted(slices.Values(scores))
	highestUnflagged := sorted[len(sorted)-1-int(share*float64(len(sorted)))]
	return (math.Floor(100*highestUnflagged) + 1) / 100
}
