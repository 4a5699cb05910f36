package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/encoder/transformer"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/hub"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/normalize"
)

// Options adjust a model as it is opened. One that does not apply to the model is an error.
type Options struct {
	// Precision, LongText and Window replace a transformer's own, unless they are zero.
	Precision cpu.Precision
	LongText  transformer.LongText
	Window    int
	// Positive and Harmless say which of a checkpoint's classes to flag, or not to.
	Positive, Harmless string

	Threads int
	// Progress follows a download, and Note is told of waits and guesses. Either may be nil.
	Progress func(file string, done, total int64)
	Note     func(line string)
}

// Validate names an option that no model could take.
func (o Options) Validate() error { return o.over(transformer.Settings{}).Validate() }

func (o Options) over(s transformer.Settings) transformer.Settings {
	s.Precision, s.LongText, s.Window = cmp.Or(o.Precision, s.Precision), cmp.Or(o.LongText, s.LongText), cmp.Or(o.Window, s.Window)
	return s
}

// Open loads the built-in model, a model folder, the folder of a checkpoint or a PEFT adapter or, for
// an ORG/NAME that cannot be meant as a path, one of those from the hub.
func Open(ctx context.Context, name string, o Options) (*Model, error) {
	return open(ctx, name, o, origin.model)
}

// vectorEndings keep the mistyped name of a file off the network.
var vectorEndings = []string{".txt", ".vec", ".bin", ".gz"}

// OpenEmbedder finds a model as Open does, and loads it to give vectors. It also takes a file
// of word vectors, and the folder of an embedding.
func OpenEmbedder(ctx context.Context, name string, o Options) (model.Embedder, error) {
	if info, err := os.Stat(name); err == nil && !info.IsDir() || err != nil && slices.Contains(vectorEndings, filepath.Ext(name)) {
		return fileEmbedder(ctx, name, o)
	}
	return open(ctx, name, o, origin.embedder)
}

func open[T any](ctx context.Context, name string, o Options, load func(origin, Options) (T, error)) (loaded T, err error) {
	if err := o.Validate(); err != nil {
		return loaded, err
	}
	from, err := find(ctx, name, o)
	if err != nil {
		return loaded, err
	}
	from.hub = o.hub(ctx)
	loaded, err = load(from, o)
	return loaded, from.blame(err)
}

// Load opens a model folder or a checkpoint's folder, and never asks the hub: an adapter's base must be in its cache.
func Load(dir string) (*Model, error) {
	from, err := onDisk(dir)
	if err != nil {
		return nil, err
	}
	m, err := from.offline()
	return m, from.blame(err)
}

// LoadFS opens the model or the checkpoint at the root of folder. Anything amiss is an error.
func LoadFS(folder fs.FS) (*Model, error) {
	return origin{FS: folder}.offline()
}

// OpenSaved loads the built-in model or a model folder, for a command that needs its recipe.
// It refuses a checkpoint without loading or downloading it.
func OpenSaved(ctx context.Context, name string, o Options) (*Model, error) {
	if name == BuiltinName {
		return Builtin()
	}
	if !isSaved(name) {
		return nil, fmt.Errorf("%s is not a folder that tameez saved, and a checkpoint has no recipe: "+
			"give the folder that \"tameez train --out\" wrote, or train the checkpoint with --recipe xlmr --set transformer.checkpoint=%[1]s", name)
	}
	return Open(ctx, name, o)
}

// isSaved is false of a name that is known to mean a checkpoint.
func isSaved(name string) bool {
	from, err := onDisk(name)
	return !onHub(name) && (err != nil || !from.isCheckpoint())
}

// hub opens the base of an adapter, which is downloaded unless it is cached.
func (o Options) hub(ctx context.Context) func(id string) (fs.FS, error) {
	return bases(ctx, hub.Options{Progress: o.Progress, Note: o.Note})
}

func bases(ctx context.Context, o hub.Options) func(id string) (fs.FS, error) {
	return func(id string) (fs.FS, error) {
		repo, err := hub.Open(ctx, id, o)
		if err != nil {
			return nil, fmt.Errorf("its base: %w", err)
		}
		return repo, nil
	}
}

// offline loads the model without asking the hub for an adapter's base.
func (from origin) offline() (*Model, error) {
	from.hub = bases(context.Background(), hub.Options{Offline: true})
	m, err := from.model(Options{})
	if errors.Is(err, hub.ErrNotCached) {
		err = fmt.Errorf("%w: load the model once with Open, or with \"tameez score\", to download it", err)
	}
	return m, err
}

// origin is the files of a model, and where they were found.
type origin struct {
	fs.FS
	// shown is its name in messages, and id and commit are what a saved copy records.
	shown, id, commit string
	// local says that it is a folder on disk.
	local bool
	// hub opens the base of an adapter.
	hub func(id string) (fs.FS, error)
}

func find(ctx context.Context, name string, o Options) (origin, error) {
	switch {
	case name == "" || name == BuiltinName:
		return origin{FS: builtinFolder(), shown: BuiltinName}, nil
	case !onHub(name):
		from, err := onDisk(name)
		if err != nil && !hub.IsID(name) {
			err = fmt.Errorf("%w; a model on the hub is named ORG/NAME", err)
		}
		return from, err
	}
	repo, err := hub.Open(ctx, name, hub.Options{Progress: o.Progress, Note: o.Note})
	if err != nil {
		return origin{}, fmt.Errorf("there is no such folder here, so the hub was asked for %w", err)
	}
	return origin{FS: repo, shown: name, id: repo.ID, commit: repo.Commit}, nil
}

// onHub keeps a mistyped path off the network: ORG must not be the name of anything here.
func onHub(name string) bool {
	org, _, _ := strings.Cut(name, "/")
	_, err := os.Lstat(org)
	return hub.IsID(name) && errors.Is(err, fs.ErrNotExist)
}

func onDisk(dir string) (origin, error) {
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		whole, err := filepath.Abs(dir)
		return origin{FS: os.DirFS(dir), shown: dir, id: filepath.Base(whole), local: true}, err
	}
	if org, _, _ := strings.Cut(dir, "/"); hub.IsID(dir) && !onHub(dir) {
		return origin{}, fmt.Errorf("%s is not a folder, and the hub is not asked for it while %s exists here: correct the name, or work in another folder", dir, org)
	}
	return origin{}, fmt.Errorf("%s is not a folder: give the folder that \"tameez train --out\" wrote, or that of a checkpoint", dir)
}

func (from origin) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", from.shown, err)
}

// isCheckpoint tells Hugging Face's layout from ours. Whatever is on the hub is taken for the first.
func (from origin) isCheckpoint() bool {
	return from.commit != "" || !has(from, manifestFile) && (has(from, configFile) || isAdapter(from))
}

func (from origin) model(o Options) (*Model, error) {
	if from.isCheckpoint() {
		return from.pretrained(o)
	} else if from.isEmbedding() {
		return nil, errors.New("it is an embedding, which gives no scores: train a model on it with --set vectors.from, or use \"tameez embed\"")
	}
	manifest, err := from.manifest(o)
	if err != nil {
		return nil, err
	}
	m := &Model{Manifest: manifest}
	stored, err := m.read(from.FS)
	if err != nil {
		return nil, damaged(err)
	}
	stored.threads, stored.hub = o.Threads, from.hub
	if err := m.assemble(stored); err != nil {
		return nil, err
	}
	return m, nil
}

func (from origin) embedder(o Options) (model.Embedder, error) {
	if from.isCheckpoint() {
		files, err := from.checkpoint()
		if err != nil {
			return nil, err
		}
		return embedTransformer(from.recipe(o), source{checkpoint: from.FS, base: files.Base, threads: o.Threads}, normalize.New(noSteps, nil))
	}
	if from.isEmbedding() {
		return from.savedEmbedding(o)
	}
	manifest, err := from.manifest(o)
	if err != nil {
		return nil, err
	}
	f, _ := familyOf(manifest.Recipe) // the manifest is valid
	if f.embed == nil {
		return nil, fmt.Errorf("a model with the encoder %s gives no vectors: use one with word vectors, such as fasttext-gbdt, or a checkpoint of sentence-transformers", f.encoder)
	}
	m := &Model{Manifest: manifest}
	stored, err := m.read(from.FS)
	if err != nil {
		return nil, damaged(err)
	}
	stored.threads, stored.hub = o.Threads, from.hub
	return f.embed(manifest.Recipe, stored, normalize.New(m.Recipe.Text, m.lexicon))
}

// manifest reads model.json, with the options in place of its settings.
func (from origin) manifest(o Options) (Manifest, error) {
	m, err := readManifest(from.FS)
	switch settings := m.Recipe.Transformer; {
	case err != nil:
	case o.Positive+o.Harmless != "":
		err = errors.New("the classes of a saved model are settled, so --positive and --harmless do not apply: give them when it is made")
	case settings != nil:
		*settings = o.over(*settings)
	case m.Recipe.precision() != nil && o.LongText == "" && o.Window == 0:
		*m.Recipe.precision() = cmp.Or(o.Precision, *m.Recipe.precision())
	default:
		err = o.refuseNetworkOptions()
	}
	return m, err
}

func (o Options) refuseNetworkOptions() error {
	if o.Precision != "" || o.LongText != "" || o.Window != 0 {
		return errors.New("the model is no transformer, so --precision, --long-text and --window do not apply: leave them out")
	}
	return nil
}
