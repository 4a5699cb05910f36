package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tameez/tameez/internal/encoder/words"
	"github.com/tameez/tameez/internal/encoder/wordvec"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/text/normalize"
	"github.com/tameez/tameez/internal/train/loop"
)

var meanOfWords = denseEncoder{
	name: "vectors",
	validate: func(r Recipe) error {
		if r.Vectors.Tuned || r.Vectors.Method == words.Own {
			return errors.New("only a network can tune vectors, or learn its own: set vectors.tuned=false and another vectors.method, or choose a recipe such as bilstm")
		}
		return r.Vectors.Validate()
	},
	fit: func(ctx context.Context, t Training, text *normalize.Normalizer) (savedEmbedder, error) {
		e, err := t.learnEmbedding(ctx, text)
		if err != nil {
			return nil, err
		}
		return newWordEmbedder(e, text, t.Threads)
	},
	load: embedWords,
}

func embedWords(r Recipe, from source, text *normalize.Normalizer) (savedEmbedder, error) {
	e, err := from.embedding(r)
	if err != nil {
		return nil, err
	}
	return newWordEmbedder(e, text, from.threads)
}

// WordEmbedder is an embedder that has a vocabulary.
type WordEmbedder struct{ *words.Embedder }

func newWordEmbedder(e *words.Embedding, text *normalize.Normalizer, threads int) (WordEmbedder, error) {
	embedder, err := words.NewEmbedder(e, text, threads)
	return WordEmbedder{embedder}, err
}

// Files gives what a model folder must keep.
func (e WordEmbedder) Files() model.Files { return model.Files{vectorsFile: e.Bytes()} }

// AsWords says why an embedder has no vocabulary, if it has none.
func AsWords(e model.Embedder) (WordEmbedder, error) {
	found, ok := e.(WordEmbedder)
	if !ok {
		return found, errors.New("a transformer has no list of words: learn one from your comments with \"tameez pretrain --recipe fasttext-gbdt\"")
	}
	return found, nil
}

func (s source) embedding(r Recipe) (*words.Embedding, error) {
	e, err := words.Load(s.files[vectorsFile], r.Vectors.Method)
	return e, damagedFile(vectorsFile, err)
}

// LearnsFromText reports whether training by the recipe makes an embedding, for which comments need no labels.
func (r Recipe) LearnsFromText() bool {
	return r.Vectors != nil && r.Vectors.From == "" && r.Vectors.Method != words.Own
}

// learnEmbedding trains or finds the recipe's embedding, and settles the vectors section to describe it.
func (t Training) learnEmbedding(ctx context.Context, text *normalize.Normalizer) (_ *words.Embedding, err error) {
	s := t.Recipe.Vectors
	l := words.Learning{Job: t.Job, Text: text, Comments: [][]model.Comment{t.Train.Comments, t.Unlabelled}, Identity: []loop.Fact{t.Recipe.fact()}}
	if t.Folder != nil {
		l.Folder = t.Folder.Earlier()
	}
	if info, statErr := os.Stat(s.From); t.From != nil {
		l.Start = t.From.embedding()
	} else if statErr == nil && info.IsDir() {
		if l.Start, err = borrowEmbedding(t.Recipe); err != nil {
			return nil, fmt.Errorf("vectors.from: %w", err)
		}
	}
	if l.Settings = *s; t.From != nil {
		l.From = ""
	}
	e, err := t.learnOnce(ctx, l)
	if err != nil {
		return nil, err
	}
	if s.Width = e.Width(); s.From != "" {
		s.From = filepath.Base(s.From) // a model may be shared, and a path says too much
	}
	return e, nil
}

// Memo gives the bytes that it has kept under a key, or else calls work and keeps the result.
type Memo func(key string, work func() ([]byte, error)) ([]byte, error)

// learnOnce takes an embedding from t.Embeddings, if another recipe has learnt the same one.
func (t Training) learnOnce(ctx context.Context, l words.Learning) (*words.Embedding, error) {
	if t.Embeddings == nil || t.From != nil || !t.Recipe.LearnsFromText() {
		return l.Learn(ctx)
	}
	key := fmt.Append(nil, t.Recipe.Text, l.Settings.Settings, l.MostWords, l.Seed, checksum(t.Lexicon.Bytes()),
		dataset.Digest(model.Examples{Comments: t.Train.Comments}, model.Examples{Comments: t.Unlabelled}))
	data, err := t.Embeddings(checksum(key), func() ([]byte, error) {
		e, err := l.Learn(ctx)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		return e.Bytes(), nil
	})
	if err != nil {
		return nil, err
	}
	return words.Load(data, l.Method)
}

func (m *Model) embedding() *words.Embedding {
	if d, ok := m.predictor.(*dense); ok {
		return d.encoder.(WordEmbedder).Embedding
	}
	return m.predictor.(*vectorsNeural).Embedding
}

// borrowEmbedding takes the embedding of the folder that a recipe names, and with it that one's method.
func borrowEmbedding(r Recipe) (*words.Embedding, error) {
	s := r.Vectors
	from, err := onDisk(s.From)
	if err != nil {
		return nil, err
	}
	found, err := from.embedder(Options{})
	if err != nil {
		return nil, from.blame(err)
	}
	e, err := AsWords(found)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s is a transformer: give it as the transformer.checkpoint of a recipe such as minilm-gbdt", s.From)
	case s.Method == words.Own && e.IsPlain(): // it is only a start, so a word or two may be missed
	case s.Method == words.Own:
		return nil, fmt.Errorf("%s is a network, and an own vocabulary starts only from word vectors: use the recipe %s-lstm", s.From, e.Method)
	case e.Method == words.Own:
		return nil, fmt.Errorf("%s learnt its vectors from labels: to use them all the same, write them out with \"tameez export --to word2vec\"", s.From)
	case e.Steps() != r.Text:
		return nil, fmt.Errorf("%s was learnt under other text steps, so its words are not those of this recipe: use the recipe and the text settings that made it", s.From)
	default:
		s.Method = e.Method
	}
	return e.Embedding, nil
}

// fileEmbedder reads a file of word vectors, whose words are taken as they are written.
func fileEmbedder(ctx context.Context, path string, o Options) (model.Embedder, error) {
	if err := o.refuseNetworkOptions(); err != nil {
		return nil, err
	}
	table, err := wordvec.Read(ctx, model.Job{Threads: o.Threads, Note: o.Note, Warn: o.Note}, path, nil)
	if err != nil {
		return nil, err
	}
	return newWordEmbedder(words.Plain(wordvec.SkipGram, table), nil, o.Threads)
}
