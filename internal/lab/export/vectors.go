package export

import (
	"context"
	"fmt"
	"os"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/safefile"
)

// Word2Vec names the one format that is a file rather than a folder.
const Word2Vec = "word2vec"

// WriteVectors writes a model's vocabulary as word2vec text, whole or not at all, and counts its words.
func WriteVectors(ctx context.Context, name, out string, o catalog.Options) (words int, err error) {
	if _, err := os.Lstat(out); err == nil {
		return 0, fmt.Errorf("%s exists, and is left alone: remove it, or choose another --out", out)
	}
	e, err := catalog.OpenEmbedder(ctx, name, o)
	if err != nil {
		return 0, err
	}
	known, err := catalog.AsWords(e)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	vocabulary, err := known.Vocabulary(ctx, o.Threads)
	if err != nil {
		return 0, err
	}
	file, err := safefile.Create(out)
	if err != nil {
		return 0, err
	}
	defer file.Discard()
	if err := vocabulary.WriteText(file); err != nil {
		return 0, err
	}
	return len(vocabulary.Words), file.Commit()
}
