package workflow

import (
	"context"
	"slices"
	"time"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/train/loop"
)

// PretrainRequest is masked-language training as a user asks for it.
type PretrainRequest struct {
	// Data needs no labels.
	Data   dataset.Table
	Recipe catalog.Recipe
	// Terms and Allow change the lexicon that the text steps use.
	Terms []lexicon.Term
	Allow []string

	// Out is the folder to save the checkpoint as, and Folder keeps the state until then.
	Out     string
	Folder  *loop.Folder
	Seed    uint64
	Threads int
	// Began is when a time budget starts to run.
	Began time.Time

	Voice
}

func (r PretrainRequest) pretraining() catalog.Pretraining {
	p := catalog.Pretraining{
		Job: r.job(), Recipe: r.Recipe, Comments: r.Data.Comments(), Lexicon: extended(lexicon.Builtin(), r.Terms, r.Allow),
		Folder: r.Folder, Out: r.Out, Download: r.Download,
	}
	p.Seed, p.Threads, p.Began = r.Seed, r.Threads, r.Began
	return p
}

// PretrainEmbedding learns a recipe's vectors from some comments, and saves them.
func PretrainEmbedding(ctx context.Context, r PretrainRequest) (catalog.WordEmbedder, error) {
	return catalog.PretrainEmbedding(ctx, r.pretraining())
}

// Pretrain adapts a recipe's checkpoint to some comments, saves it, and gives its marks on held-out ones.
func Pretrain(ctx context.Context, r PretrainRequest) (before, after model.Trial, err error) {
	history, err := catalog.Pretrain(ctx, r.pretraining())
	if err != nil {
		return before, after, err
	}
	return history[0], history[slices.IndexFunc(history, func(t model.Trial) bool { return t.Chosen })], nil
}
