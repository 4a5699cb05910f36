package catalog

import (
	"slices"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/text/normalize"
)

// noSteps leaves text as it is.
var noSteps = normalize.Steps{
	URLs: normalize.Keep, Mentions: normalize.Keep, Numbers: normalize.Keep, Hashtags: normalize.Keep,
	Emoji: normalize.Keep, Punctuation: normalize.Keep, HTMLEntities: normalize.Keep,
}

// preparer turns comments into what a tokenizer is given, in training and in scoring alike.
type preparer struct {
	text *normalize.Normalizer
	// pairs says that context is read.
	pairs bool
}

func (p preparer) prepare(comments []model.Comment, threads int) []model.Comment {
	prepared, steps := slices.Clone(comments), p.text.Steps() != noSteps
	parallel.For(threads, len(prepared), 256, func(from, to int) {
		for i := from; i < to; i++ {
			c := &prepared[i]
			if !p.pairs {
				c.Context = ""
			}
			for _, text := range []*string{&c.Text, &c.Context} {
				if steps && *text != "" {
					*text = p.text.Normalize(*text).Text
				}
			}
		}
	})
	return prepared
}

// placeholders lists what text steps write that is no word, and so must be a token of its own.
func placeholders(steps normalize.Steps) (tokens []string) {
	for i, action := range []normalize.Action{steps.URLs, steps.Mentions, steps.Numbers} {
		if action == normalize.Placeholder {
			tokens = append(tokens, []string{"<URL>", "<USER>", "<NUM>"}[i])
		}
	}
	if steps.LanguageTag {
		tokens = append(tokens, "<en>", "<hi>", "<ta>", "<ml>", "<und>")
	}
	return tokens
}
