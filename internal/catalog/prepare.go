package catalog

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/text/lexicon"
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

// prepare applies the steps to all but the added tokens.
func (p preparer) prepare(comments []model.Comment, threads int, added ...string) []model.Comment {
	prepared, steps, spared := slices.Clone(comments), p.text.Steps() != noSteps, p.toSpare(added)
	parallel.For(threads, len(prepared), 256, func(from, to int) {
		for i := from; i < to; i++ {
			c := &prepared[i]
			if !p.pairs {
				c.Context = ""
			}
			for _, text := range []*string{&c.Text, &c.Context} {
				if steps && *text != "" {
					*text, _ = p.normalize(*text, spared)
				}
			}
		}
	})
	return prepared
}

// toSpare matches the added tokens that the steps would spoil, or is nil. Those that the steps
// write are not among them, so that a comment cannot choose its own language tag.
func (p preparer) toSpare(added []string) *regexp.Regexp {
	steps := p.text.Steps()
	edge := func(b byte) string { // "/s" is no token in "https://site"
		if b < utf8.RuneSelf && (unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b))) {
			return `\b`
		}
		return ""
	}
	var patterns []string
	for _, token := range added {
		if steps == noSteps || slices.Contains(placeholders(steps), token) {
			continue
		}
		if read := p.text.Normalize(token).Tokens; len(read) != 1 || read[0].Text != token {
			patterns = append(patterns, edge(token[0])+regexp.QuoteMeta(strings.ToValidUTF8(token, "\uFFFD"))+edge(token[len(token)-1]))
		}
	}
	if patterns == nil {
		return nil
	}
	spared := regexp.MustCompile(strings.Join(patterns, "|"))
	spared.Longest()
	return spared
}

// normalize hides what is spared behind spaces, and puts it back among the tokens by its offset.
func (p preparer) normalize(text string, spared *regexp.Regexp) (string, []normalize.Token) {
	if spared == nil {
		read := p.text.Normalize(text)
		return read.Text, read.Tokens
	}
	rest := p.text.Normalize(spared.ReplaceAllStringFunc(text, func(token string) string { return strings.Repeat(" ", len(token)) }))
	var words []string
	if tag, _, _ := strings.Cut(rest.Text, " "); p.text.Steps().LanguageTag && tag != "" {
		words = append(words, tag)
	}
	for _, at := range spared.FindAllStringIndex(text, -1) {
		rest.Tokens = append(rest.Tokens, normalize.Token{Text: text[at[0]:at[1]], Start: at[0], End: at[1]})
	}
	slices.SortStableFunc(rest.Tokens, func(a, b normalize.Token) int { return a.Start - b.Start })
	for _, token := range rest.Tokens {
		words = append(words, token.Text)
	}
	return strings.Join(words, " "), rest.Tokens
}

// prepare gives a saved model's preparer its added tokens.
func (t *transformerNeural) prepare(comments []model.Comment, threads int) []model.Comment {
	return t.preparer.prepare(comments, threads, t.Settings().AddedTokens...)
}

func (e transformerEmbedder) prepare(comments []model.Comment, threads int) []model.Comment {
	return e.preparer.prepare(comments, threads, e.Settings().AddedTokens...)
}

// Prepare gives comments as a model that learns from them will read them.
func (r Recipe) Prepare(comments []model.Comment, words *lexicon.Lexicon, threads int) []model.Comment {
	var added []string
	if r.Transformer != nil {
		added = r.Transformer.AddedTokens
	}
	return preparer{normalize.New(r.Text, words), r.Ngram == nil || r.Ngram.Context > 0}.prepare(comments, threads, added...)
}

// Repeats marks each comment that an earlier one equals, context and all, but for case and spacing.
func Repeats(comments []model.Comment, threads int) []bool {
	joined := make([]model.Comment, len(comments))
	for i, c := range comments {
		joined[i].Text = c.Text + " \x00 " + c.Context
	}
	repeats, met := make([]bool, len(comments)), map[uint64]bool{}
	for i, fingerprint := range dataset.Fingerprints(joined, threads) {
		repeats[i], met[fingerprint] = met[fingerprint], true
	}
	return repeats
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
