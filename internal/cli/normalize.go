package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/screen"
	"github.com/tameez/tameez/internal/text/langid"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/text/normalize"
)

func (a *app) normalizeCommand() *cobra.Command {
	var rows rowFlags
	var chosen modelFlags
	var recipe recipeFlags
	command := &cobra.Command{
		Use:   "normalize FILE|- or -t TEXT",
		Short: "Show text as a model reads it: cleaned, with sound keys, language and listed words",
		Example: `  tameez normalize -t "Tu kuttaaa hai, f**k off #GoHome"
  tameez normalize comments.csv --set text.emoji=drop --lexicon ours.txt --format jsonl`,
		RunE: a.run(func(ctx context.Context, args []string) error {
			if err := rows.check(args); err != nil {
				return usage(err)
			}
			terms, allow, err := chosen.read(rows.Encoding)
			if err != nil {
				return err
			}
			var from *catalog.Model
			words := lexicon.Builtin()
			if chosen.name != "" {
				if from, err = catalog.OpenSaved(ctx, chosen.name, a.options()); err != nil {
					return err
				}
				words = from.Lexicon()
			}
			resolved, err := recipe.resolve(from)
			if err != nil {
				return err
			}
			words = words.With(terms, allow)
			answer := normalizer{normalize.New(resolved.Text, words), resolved, words}
			return a.answerRows(ctx, &rows, args, slices.Concat(chosen.lexicons, chosen.allowLists, []string{recipe.name}), answer)
		}),
	}
	flags := flagsOf(command)
	rows.declareFirst(flags)
	recipe.declare(flags)
	flags.StringVar(&chosen.name, "model", "", "use the text steps and lexicon of the model in `DIR`")
	chosen.wordFlags.declare(flags)
	rows.declare(flags)
	command.MarkFlagsMutuallyExclusive("model", "recipe")
	return command
}

// normalizer is the answer of normalize.
type normalizer struct {
	text   *normalize.Normalizer
	recipe catalog.Recipe
	words  *lexicon.Lexicon
}

type normalized struct {
	Text      string       `json:"text"`
	Keys      []string     `json:"keys"`
	Language  langid.Tag   `json:"language"`
	Languages []langid.Tag `json:"languages"`
	Mixing    float64      `json:"mixing"`
	Matches   []match      `json:"matches"`
}

// match has its offsets in code points.
type match struct {
	Term     string `json:"term"`
	Start    int    `json:"start"`
	End      int    `json:"end"`
	Severity int    `json:"severity"`
	Category string `json:"category,omitempty"`
}

const languageWidth = len("language")

func (normalizer) jsonKeys() []string {
	return []string{"text", "keys", "language", "languages", "mixing", "matches"}
}
func (normalizer) csvColumns() []string {
	return []string{"text", "keys", "language", "mixing", "matches"}
}
func (normalizer) tableHeader() string { return "language  text" }

func (normalizer) Cost() model.Cost { return model.Negligible }

func (n normalizer) work(_ context.Context, comments []model.Comment, _ int) (results, error) {
	all := make(allNormalized, len(comments))
	for i, c := range comments {
		r := n.text.Normalize(c.Text)
		all[i] = normalized{r.Text, append([]string{}, r.Keys...), r.Language, append([]langid.Tag{}, r.Languages...),
			math.Round(1000*r.Mixing) / 1000, []match{}}
		bytes, points := 0, 0
		pointAt := func(offset int) int { // matches come in order
			bytes, points = offset, points+utf8.RuneCountInString(c.Text[bytes:offset])
			return points
		}
		for _, m := range r.Matches {
			all[i].Matches = append(all[i].Matches, match{m.Term.Text, pointAt(m.Start), pointAt(m.End), m.Term.Severity, m.Term.Category})
		}
	}
	if n.recipe.Transformer != nil { // its tokenizer may get the text as it was written, or some tokens of it
		for i, c := range n.recipe.Prepare(comments, n.words, 1) {
			all[i].Text = c.Text
		}
	}
	return all, nil
}

type allNormalized []normalized

func (all allNormalized) appendJSON(dst []byte, i int) []byte {
	object, _ := json.Marshal(all[i]) // strings and finite numbers always encode
	return append(append(dst, ','), object[1:len(object)-1]...)
}

func (all allNormalized) appendCells(dst []string, i int) []string {
	n := all[i]
	return append(dst, n.Text, strings.Join(n.Keys, " "), string(n.Language), strconv.FormatFloat(n.Mixing, 'f', -1, 64), n.listed())
}

func (all allNormalized) appendLine(dst []byte, i int) []byte {
	n := all[i]
	dst = screen.AppendSafe(appendPadded(dst, string(n.Language), languageWidth), n.Text)
	for _, detail := range [][2]string{{"keys", strings.Join(n.Keys, " ")}, {"matches", n.listed()}} {
		if detail[1] != "" {
			dst = appendPadded(append(dst, '\n'), "", rowWidth)
			dst = screen.AppendSafe(appendPadded(dst, detail[0], languageWidth), detail[1])
		}
	}
	return dst
}

func (n normalized) listed() string {
	var terms []string
	for _, m := range n.Matches {
		terms = append(terms, fmt.Sprintf("%s (%d)", m.Term, m.Severity))
	}
	return strings.Join(terms, ", ")
}
