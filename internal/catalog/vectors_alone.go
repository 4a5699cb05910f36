package catalog

import (
	"cmp"
	"context"
	"errors"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/text/normalize"
)

// PretrainEmbedding learns a recipe's embedding and saves it alone, for any number of models to start from.
func PretrainEmbedding(ctx context.Context, p Pretraining) (WordEmbedder, error) {
	r, text := p.Recipe.clone(), normalize.New(p.Recipe.Text, p.Lexicon)
	if !r.LearnsFromText() {
		return WordEmbedder{}, errors.New("the recipe's vectors are not learnt from text alone: choose one such as fasttext-gbdt, without vectors.from")
	}
	e, err := Training{Job: p.Job, Recipe: r, Unlabelled: p.Comments, Folder: p.Folder}.learnEmbedding(ctx, text)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return WordEmbedder{}, err
	}
	files := model.Files{vectorsFile: e.Bytes(), lexiconFile: p.Lexicon.Bytes()}
	if err := (pretrainingRecord{Recipe: r, Seed: p.Seed}).saveFiles(files, p.Out); err != nil {
		return WordEmbedder{}, err
	}
	return newWordEmbedder(e, text, p.Threads)
}

func (from origin) isEmbedding() bool { return has(from, pretrainingFile) && !has(from, manifestFile) }

func (from origin) savedEmbedding(o Options) (model.Embedder, error) {
	record, err := readPretraining(from.FS)
	if err == nil && record.Recipe.Vectors == nil {
		err = errors.New("its recipe has no vectors")
	}
	if err == nil {
		err = record.Recipe.Validate()
	}
	if err := cmp.Or(o.refuseNetworkOptions(), damagedFile(pretrainingFile, err)); err != nil {
		return nil, err
	}
	stored, err := Manifest{Checksums: record.Checksums}.source(from.FS)
	if err != nil {
		return nil, damaged(err)
	}
	words, err := lexicon.Parse(stored.files[lexiconFile])
	if err != nil {
		return nil, damagedFile(lexiconFile, err)
	}
	stored.threads = o.Threads
	return embedWords(record.Recipe, stored, normalize.New(record.Recipe.Text, words))
}
