package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/tameez/tameez/internal/encoder/transformer"
	"github.com/tameez/tameez/internal/hub/mapped"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/recipe"
	"github.com/tameez/tameez/internal/safefile"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/train/loop"
	"github.com/tameez/tameez/recipes"
)

// PretrainingRecipe is a recipe with a transformer, a schedule for masked-language training in
// place of its method and schedule, which are for labels, and then each key=value of sets. A recipe with vectors stays as it is.
func PretrainingRecipe(nameOrFile string, sets []string) (r Recipe, err error) {
	if err := recipe.Resolve(&r, recipes.Book, nameOrFile, nil); err != nil {
		return r, err
	}
	if r.Vectors != nil {
		return ResolveRecipe(nameOrFile, sets)
	} else if r.Neural == nil {
		return r, fmt.Errorf("the recipe %s has nothing to pretrain: choose one such as xlmr or fasttext-gbdt", nameOrFile)
	}
	r, err = ResolveRecipe(nameOrFile, append([]string{
		"transformer={long_text: windows, covers: 0, frozen_layers: 0, adapter: {rank: 0}, quantise: none}",
		"train={optimiser: adamw, rate: 1e-4, momentum: 0.9, decay: 0.01, clip: 1, batch: 64, epochs: 3}",
		"train={schedule: linear, warm_up: 0.06, patience: 0, best_by: loss, checks: 0, max_time: 0s}",
	}, sets...))
	if err == nil && (r.Transformer.Adapter.Rank > 0 || r.Transformer.Quantise != "none") {
		err = errors.New("pretraining writes whole weights, so it takes no adapter and no quantisation: to save memory, set transformer.frozen_layers")
	}
	return r, err
}

// Pretraining is masked-language training of a recipe's checkpoint, on comments without labels.
type Pretraining struct {
	model.Job
	Recipe   Recipe
	Comments []model.Comment
	Lexicon  *lexicon.Lexicon
	// Folder keeps the state of the run, and Out is the folder to save the checkpoint as.
	Folder *loop.Folder
	Out    string
	// Download follows that of the first checkpoint, and may be nil.
	Download func(file string, done, total int64)
}

// pretrainingFile tells how a checkpoint was made, and marks its folder as one that may be replaced.
const pretrainingFile = "pretraining.json"

type pretrainingRecord struct {
	Recipe    Recipe            `json:"recipe"`
	Seed      uint64            `json:"seed"`
	History   []model.Trial     `json:"history"`
	Checksums map[string]string `json:"checksums"`
}

// CheckPretrainingTarget reports why a checkpoint must not be saved as dir.
func CheckPretrainingTarget(dir string) error {
	return checkTarget(dir, `a checkpoint or an embedding from "tameez pretrain"`, readPretraining)
}

func readPretraining(folder fs.FS) (record pretrainingRecord, err error) {
	data, err := fs.ReadFile(folder, pretrainingFile)
	if err == nil {
		err = json.Unmarshal(data, &record)
	}
	if err == nil && len(record.Checksums) == 0 {
		err = fs.ErrInvalid
	}
	return record, err
}

func (record pretrainingRecord) owns(file string) bool {
	return file == pretrainingFile || record.Checksums[file] != ""
}

// Pretrain trains and saves a checkpoint. It gives every check, of which the first is from before training.
func Pretrain(ctx context.Context, p Pretraining) ([]model.Trial, error) {
	r := p.Recipe.clone() // finding the checkpoint settles it
	r.Transformer.AddedTokens = r.addedTokens()
	first, err := Training{Job: p.Job, Recipe: r, Download: p.Download}.findStart(ctx)
	if err != nil {
		return nil, err
	}
	opened, dir := map[string]*mapped.File{}, p.Folder.Path("checkpoint")
	masking, err := transformer.Mask(recorder{first.Folder, checkpointFolder, opened}, *r.Transformer, p.Seed, dir)
	if err != nil {
		return nil, first.origin.blame(err)
	}
	if err := p.Folder.Reserve(2 * masking.Bytes()); err != nil { // once there, and once in Out
		return nil, err
	}
	corpus, err := masking.Read(ctx, p.Job, p.distinct())
	if err != nil {
		return nil, err
	}
	history, err := masking.Fit(ctx, p.Job, r.Train.Settings, corpus, p.Folder, first.fact(opened), r.fact())
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if before, after := history[0], history[slices.IndexFunc(history, func(t model.Trial) bool { return t.Chosen })]; after.ValLoss >= before.ValLoss {
		const remedy = "add comments, or lower train.rate"
		if _, err := os.Stat(filepath.Join(p.Out, pretrainingFile)); err == nil {
			p.Folder.Clear() // going on would only end here again
			return nil, fmt.Errorf("the held-out loss did not fall (%.3f before, %.3f after), so %s is left as it was: %s", before.ValLoss, after.ValLoss, p.Out, remedy)
		}
		p.Caution("the held-out loss did not fall, so the first checkpoint is likely the better one: " + remedy)
	}
	r.Train.SaveEvery = 0 // a resumed run may have another, and still writes the same folder
	return history, pretrainingRecord{Recipe: r, Seed: p.Seed, History: history}.save(os.DirFS(dir), p.Out)
}

// distinct gives the comments after the text steps, once each, so that none is both learnt and held out.
func (p Pretraining) distinct() []model.Comment {
	comments := p.Recipe.Prepare(p.Comments, p.Lexicon, p.Threads)
	kept := comments[:0]
	for i, repeats := range Repeats(comments, p.Threads) {
		if !repeats {
			kept = append(kept, comments[i])
		}
	}
	if len(kept) < len(comments) {
		p.Tell(dataset.Count(len(comments)-len(kept), "duplicate") + " left out")
	}
	return kept
}

// save writes a checkpoint's files as dir, with the record beside them.
func (record pretrainingRecord) save(checkpoint fs.FS, dir string) error {
	entries, err := fs.ReadDir(checkpoint, ".")
	if err != nil {
		return err
	}
	files := model.Files{}
	for _, entry := range entries {
		file, err := mapped.Open(checkpoint, entry.Name())
		if err != nil {
			return err
		}
		defer runtime.KeepAlive(file)
		files[entry.Name()] = file.Bytes()
	}
	return record.saveFiles(files, dir)
}

func (record pretrainingRecord) saveFiles(files model.Files, dir string) (err error) {
	record.Checksums = map[string]string{}
	for name, data := range files {
		record.Checksums[name] = checksum(data)
	}
	if files[pretrainingFile], err = json.MarshalIndent(record, "", "  "); err != nil {
		return err
	}
	if err := CheckPretrainingTarget(dir); err != nil {
		return err
	}
	return safefile.WriteFolder(dir, files)
}
