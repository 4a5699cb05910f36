package workflow

import (
	"errors"
	"slices"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

// unlabelled leaves out the comments that are labelled too: those of train would count twice,
// and an embedding that had read val or test would flatter the figures.
func (r TrainRequest) unlabelled(parts [3]dataset.Set) ([]model.Comment, error) {
	if len(r.Unlabelled) == 0 || r.Recipe.Ensemble != nil { // whose members have had them
		return nil, nil
	}
	if r.From != nil || !r.Recipe.LearnsFromText() {
		return nil, errors.New("unlabelled comments serve only a recipe that learns its vectors afresh, such as fasttext-bilstm; for a transformer, use \"tameez pretrain\"")
	}
	fingerprints := func(comments []model.Comment) []uint64 { // of the text as the embedding will read it
		return dataset.Fingerprints(r.Recipe.Prepare(comments, r.lexicon(), r.Plan.Threads), r.Plan.Threads)
	}
	labelled := dataset.NewSeen(fingerprints(slices.Concat(parts[0].Comments, parts[1].Comments, parts[2].Comments, []model.Comment{{}})))
	var kept []model.Comment
	for i, fingerprint := range fingerprints(r.Unlabelled) {
		if !labelled.Has(fingerprint) {
			kept = append(kept, r.Unlabelled[i])
		}
	}
	line := dataset.Count(len(kept), "unlabelled comment") + " to learn vectors from"
	if left := len(r.Unlabelled) - len(kept); left > 0 {
		line += "; " + dataset.Thousands(left) + " more left out, as they are empty or stand among the labelled rows"
	}
	r.note(line)
	return kept, nil
}
