package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/text/langid"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/text/normalize"
)

// traits is what one row's text is like.
type traits struct {
	characters, words int
	language          langid.Tag
	mixing            float64
	before, after     noiseSet
}

// read fills s.traits in one pass over the texts, and counts their words.
func (s *subject) read(ctx context.Context, text *normalize.Normalizer) vocabulary {
	s.traits = make([]traits, len(s.rows))
	all, done := newVocabulary(len(s.Task.Labels)), 0
	var merging sync.Mutex
	parallel.For(s.Threads, len(s.rows), 2048, func(from, to int) {
		r, own := reader{text: text}, newVocabulary(len(s.Task.Labels))
		var labels []int
		for row := from; row < to && ctx.Err() == nil; row++ {
			s.traits[row] = r.read(s.rows[row].Text)
			slices.Sort(r.words)
			labels = s.appendLabels(labels[:0], row)
			own.add(slices.Compact(r.words), labels)
		}
		merging.Lock()
		defer merging.Unlock()
		all.merge(own)
		done += to - from
		s.job.Report("reading", done, len(s.rows))
	})
	return all
}

// NotStated is the language of a row that leaves it blank.
const NotStated = "(not stated)"

// StatedLanguages gives each comment's own, in lower case. It is nil if that tells none of them apart.
func StatedLanguages(comments []model.Comment) []string {
	names := make([]string, len(comments))
	for i := range comments {
		names[i] = cmp.Or(strings.ToLower(strings.TrimSpace(comments[i].Language)), NotStated)
	}
	if !slices.ContainsFunc(names, func(name string) bool { return name != names[0] }) {
		return nil
	}
	return names
}

// Identify gives the language that each comment reads as.
func Identify(ctx context.Context, comments []model.Comment, threads int) ([]langid.Tag, error) {
	text, languages := normalize.New(normalize.DefaultSteps(), lexicon.Builtin()), make([]langid.Tag, len(comments))
	parallel.For(threads, len(comments), 2048, func(from, to int) {
		r := reader{text: text}
		for row := from; row < to && ctx.Err() == nil; row++ {
			r.scan(comments[row].Text)
			languages[row] = r.identify().Language
		}
	})
	return languages, ctx.Err()
}

// reader keeps its buffers from one text to the next.
type reader struct {
	text    *normalize.Normalizer
	tokens  []normalize.Token
	words   []string // of the latest text
	cleaned []byte
}

func (r *reader) read(text string) traits {
	t := traits{characters: utf8.RuneCountInString(text), before: r.scan(text)}
	r.cleaned = r.cleaned[:0]
	for _, token := range r.tokens {
		if !isPlaceholder(token) {
			r.cleaned = append(append(r.cleaned, token.Text...), ' ')
		}
	}
	identified := r.identify()
	t.words, t.language, t.mixing = len(r.words), identified.Language, identified.Mixing
	if t.before != 0 {
		t.after = r.scan(string(r.cleaned)) & t.before // spacing the tokens out can mimic a disguise
	}
	return t
}

// identify fills r.words from r.tokens, and names their language.
func (r *reader) identify() langid.Result {
	r.words = r.words[:0]
	for _, token := range r.tokens {
		if token.Kind == normalize.Word {
			r.words = append(r.words, token.Text)
		}
	}
	return langid.Identify(r.words)
}

// scan fills r.tokens, and returns the noise that they show.
func (r *reader) scan(text string) noiseSet {
	r.tokens = r.tokens[:0]
	for start, end := r.text.NextChunk(text, 0); start < end; start, end = r.text.NextChunk(text, end) {
		r.tokens = r.text.AppendTokens(r.tokens, text[start:end])
	}
	return noiseOf(text, r.tokens)
}

// isPlaceholder reports whether a token is one such as <URL>, which is no longer noise.
func isPlaceholder(t normalize.Token) bool {
	return t.Kind != normalize.Punct && strings.HasPrefix(t.Text, "<")
}
