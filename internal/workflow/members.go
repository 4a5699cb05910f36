package workflow

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

// members opens or trains those of an ensemble's recipe, unless the request brings them.
func (r TrainRequest) members(ctx context.Context, task model.Task, parts [3]dataset.Set) ([]catalog.Member, error) {
	if r.Recipe.Ensemble == nil || r.Members != nil {
		return r.Members, nil
	}
	names := r.Recipe.Ensemble.Members
	members := make([]catalog.Member, len(names))
	for _, trains := range []bool{false, true} { // a folder that will not do is refused before any training
		for i, name := range names {
			var err error
			switch {
			case catalog.IsRecipe(name) != trains:
			case trains:
				members[i], err = r.trainMember(ctx, name, task, parts)
			default:
				members[i], err = r.OpenMember(ctx, name, task)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return members, nil
}

// OpenMember loads a model that was trained elsewhere, to answer for a task.
func (r TrainRequest) OpenMember(ctx context.Context, name string, task model.Task) (catalog.Member, error) {
	m, err := catalog.Open(ctx, name, catalog.Options{Threads: r.Plan.Threads, Progress: r.Download, Note: r.Note})
	if err != nil {
		return catalog.Member{}, err
	}
	member, err := catalog.NewMember(ShortName(name), m, task)
	if err == nil && member.PairsByGuess(task) {
		r.note(member.Pairing(task))
	}
	return member, err
}

func (r TrainRequest) trainMember(ctx context.Context, name string, task model.Task, parts [3]dataset.Set) (member catalog.Member, err error) {
	r.note("training the member " + name)
	if r.Recipe, err = catalog.ResolveRecipe(name, nil); err != nil {
		return member, err
	}
	if !r.Recipe.LearnsFromText() {
		r.Unlabelled = nil
	}
	m, err := r.Fit(ctx, task, parts)
	if err != nil {
		return member, fmt.Errorf("%s: %w", name, err)
	}
	member, err = catalog.NewMember(ShortName(name), m, task)
	member.TrainedHere = true
	return member, err
}

// ShortName is what a model, a recipe or a file of scores is called: a model may be shared, and a path says too much.
func ShortName(path string) string {
	whole, _ := filepath.Abs(path) // so that "." has a name; the path stands if that fails
	name := filepath.Base(whole)
	for slices.Contains([]string{".yaml", ".yml", ".csv", ".tsv", ".jsonl", ".json", ".xlsx", ".parquet", ".gz", ".zst"}, filepath.Ext(name)) {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	return name
}
