package transformer

import (
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/text/tokenize"
)

// vocabulary is a tokenizer, held to the tables that a model looks its tokens up in.
type vocabulary struct {
	tokenizer *tokenize.Tokenizer
	// ids and types count the rows of those tables.
	ids, types int32
	// filler stands for a token that the model lacks, and for a text that has none.
	filler int32
}

// spareTokens counts the tokens for padding and masking, which a model may lack.
const spareTokens = 2

// newVocabulary refuses a tokenizer that was made for another model.
func newVocabulary(tokenizer *tokenize.Tokenizer, in arch.Input) (vocabulary, error) {
	v := vocabulary{tokenizer: tokenizer, ids: int32(in.Vocab), types: int32(max(in.Types, 1))}
	// Some sound checkpoints have no row for the tokens that only training uses.
	spare := map[int32]bool{}
	for _, role := range []tokenize.Role{tokenize.Pad, tokenize.Mask} {
		if id, ok := tokenizer.Special(role); ok && id >= v.ids {
			spare[id] = true
		}
	}
	if tokenizer.Size()-len(spare) > int(v.ids) {
		return v, mismatch(tokenizer, in.Vocab)
	}
	if err := checkWhole(tokenizer, in.Vocab); err != nil {
		return v, err
	}
	for _, role := range slices.Backward([]tokenize.Role{tokenize.Unknown, tokenize.Begin, tokenize.End}) {
		if id, ok := tokenizer.Special(role); ok && id < v.ids {
			v.filler = id
		}
	}
	return v, nil
}

func mismatch(tokenizer *tokenize.Tokenizer, rows int) error {
	return fmt.Errorf("its tokenizer has %d tokens and its model %d, so they do not belong together: use the tokenizer that it was trained with",
		tokenizer.Size(), rows)
}

// checkWhole refuses a tokenizer that is too small for a table of so many rows. Sound ones often leave some unused.
func checkWhole(tokenizer *tokenize.Tokenizer, rows int) error {
	const remedy = "download or copy it again or, if it is sound, have transformers save it as tokenizer.json"
	switch source, size := tokenizer.Source(), tokenizer.Size(); {
	case source.LostMerges > 0:
		return fmt.Errorf("merges.txt makes %d too few of the tokens in vocab.json, so it has lost lines: %s", source.LostMerges, remedy)
	case source.WordList && size < rows && !isPadded(size, rows):
		return fmt.Errorf("vocab.txt gives %d tokens and its model has %d, so it has lost lines: %s", size, rows, remedy)
	case 2*size < rows:
		return mismatch(tokenizer, rows)
	}
	return nil
}

// isPadded reports whether rows is size, rounded up as is done for speed or neatness.
func isPadded(size, rows int) bool {
	return slices.ContainsFunc([]int{8, 16, 32, 64, 100, 128}, func(step int) bool { return rows%step == 0 && rows-size < step })
}

// frame adds one input to a batch. A model with one type of token reads both parts of a pair as that type.
func (v vocabulary) frame(b *tensor.Batch, text, context []tokenize.Token, pair bool) {
	from := len(b.IDs)
	if b.IDs, b.Types = v.tokenizer.Frame(b.IDs, b.Types, text, context, pair); len(b.IDs) == from {
		b.IDs, b.Types = append(b.IDs, v.filler), append(b.Types, 0)
	}
	for i := from; i < len(b.IDs); i++ {
		if b.Types[i] = min(b.Types[i], v.types-1); b.IDs[i] >= v.ids {
			b.IDs[i] = v.filler
		}
	}
	b.Ends = append(b.Ends, len(b.IDs))
}
