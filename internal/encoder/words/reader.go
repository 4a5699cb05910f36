package words

import (
	"context"
	"iter"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/tameez/tameez/internal/encoder/window"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/text/normalize"
)

// splitter cuts texts into words, by the text steps or, without any, at spaces.
type splitter struct {
	text   *normalize.Normalizer
	tokens []normalize.Token
}

func (s *splitter) appendWords(dst []string, text string) []string {
	if s.text == nil {
		return append(dst, strings.Fields(text)...)
	} else if s.text.Steps().LanguageTag { // the tag depends on the whole text
		return append(dst, strings.Fields(s.text.Normalize(text).Text)...)
	}
	for start, end := s.text.NextChunk(text, 0); start < end; start, end = s.text.NextChunk(text, end) {
		s.tokens = s.text.AppendTokens(s.tokens[:0], text[start:end])
		for i := range s.tokens {
			dst = append(dst, s.tokens[i].Text)
		}
	}
	return dst
}

// split gives the words of each comment and of its context, in order. It works ahead on several threads.
func split(text *normalize.Normalizer, comments []model.Comment, threads int) iter.Seq2[[]string, []string] {
	return func(yield func(words, context []string) bool) {
		block := make([][2][]string, min(len(comments), 4096))
		for rest := comments; len(rest) > 0; rest = rest[len(block):] {
			block = block[:min(len(block), len(rest))]
			parallel.For(threads, len(block), 128, func(from, to int) {
				s := splitter{text: text}
				for i := from; i < to; i++ {
					block[i] = [2][]string{s.appendWords(block[i][0][:0], rest[i].Text), s.appendWords(block[i][1][:0], rest[i].Context)}
				}
			})
			for _, both := range block {
				if !yield(both[0], both[1]) {
					return
				}
			}
		}
	}
}

// framing says how comments become a network's texts.
type framing struct {
	// length is the most tokens of a text.
	length int
	// pairs puts a blank and then the context after each comment, as tokens of the second type.
	pairs bool
}

// reader turns words into tokens. It is the memory of one call.
type reader struct {
	*Embedding
	framing
	splitter
	pack window.Pack
	bags tensor.Bags
	// known, if not nil, finds a bag again by its hash, so that a large set of texts holds each once.
	known map[uint64]int32

	words, context []string
	rows           []int32
	key            []byte
}

// id stands for a word, which for some methods depends on the one before.
func (r *reader) id(previous, word string) int32 {
	if rows := methods[r.Method].rows; rows != nil {
		r.rows = rows(r, r.rows[:0], previous, word)
	} else {
		r.rows = r.table.AppendRows(r.rows[:0], word)
	}
	return r.bag(r.rows)
}

// knows reports whether a word has a vector that says anything of it.
func (r *reader) knows(word string) bool {
	id := r.id("", word)
	return len(r.rows) > 0 && (r.Method != Own || id != 0)
}

func (r *reader) bag(rows []int32) int32 {
	if len(rows) == 1 {
		return rows[0]
	}
	if r.known == nil {
		return r.bags.Add(rows...)
	}
	r.key = r.key[:0]
	for _, row := range rows {
		r.key = append(r.key, byte(row), byte(row>>8), byte(row>>16), byte(row>>24))
	}
	hash := xxh3.Hash(r.key)
	if r.known[hash] == 0 {
		r.known[hash] = r.bags.Add(rows...)
	}
	return r.known[hash]
}

// share gives the start of a context, and the room that a text has beside it. The context gets
// what the comment leaves, and a quarter at least.
func (f framing) share(words, context []string) (kept []string, room int) {
	if !f.pairs {
		return nil, f.length
	}
	room = f.length - 1
	kept = context[:min(len(context), max(room-max(len(words), 1), room/4))]
	return kept, room - len(kept)
}

// windows gives the range of each window of so many words. Each shares a quarter or more with the one before, and the last ends with the text.
func windows(words, room int) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		end := min(room, words)
		for yield(max(end-room, 0), end) && end < words {
			end = min(end+room-room/4, words)
		}
	}
}

// frame adds a text to a batch. One without words is a blank.
func (r *reader) frame(b *tensor.Batch, words, context []string) {
	add := func(words []string, blankFirst bool, part int32) {
		if blankFirst {
			b.IDs = append(b.IDs, r.bag(nil))
		}
		previous := ""
		for _, word := range words {
			b.IDs, previous = append(b.IDs, r.id(previous, word)), word
		}
		for r.pairs && len(b.Types) < len(b.IDs) {
			b.Types = append(b.Types, part)
		}
	}
	if add(words, len(words) == 0, 0); r.pairs {
		add(context, true, 1)
	}
	b.Ends, b.Bags = append(b.Ends, len(b.IDs)), &r.bags
}

// runner takes comments through a compiled graph, window by window. It is safe for concurrent use.
type runner struct {
	window.Runner
	*Embedding
	framing
	text    *normalize.Normalizer
	readers *sync.Pool
}

// run shares the comments out between threads. into gives what gathers those from one onward.
func (n runner) run(ctx context.Context, comments []model.Comment, threads int, into func(first int) window.Gather) error {
	const fewest, most = 8, 256
	grain, each := min(max(len(comments)/(4*parallel.Threads(threads)), fewest), most), 1
	if parallel.Threads(threads) == 1 {
		grain = most
	} else if len(comments) <= fewest {
		each = threads
	}
	return parallel.Try(threads, len(comments), grain, func(from, to int) error { return n.runSome(ctx, comments[from:to], each, into(from)) })
}

func (n runner) runSome(ctx context.Context, comments []model.Comment, threads int, g window.Gather) error {
	r, ok := n.readers.Get().(*reader)
	if !ok {
		r = &reader{Embedding: n.Embedding, framing: n.framing, splitter: splitter{text: n.text}}
	}
	defer n.readers.Put(r)
	flush := func() error {
		defer r.bags.Reset()
		defer r.pack.Clear()
		return n.Flush(ctx, &r.pack, threads, g)
	}
	for i := range comments {
		if r.words, r.context = r.appendWords(r.words[:0], comments[i].Text), r.context[:0]; n.pairs {
			r.context = r.appendWords(r.context, comments[i].Context)
		}
		context, room := n.share(r.words, r.context)
		before := 0
		for start, end := range windows(len(r.words), room) {
			if r.frame(&r.pack.Batch, r.words[start:end], context); r.pack.Note(i, before) {
				if err := flush(); err != nil {
					return err
				}
			}
			before++
		}
	}
	return flush()
}
