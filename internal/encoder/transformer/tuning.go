package transformer

import (
	"cmp"
	"errors"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/encoder/window"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/lora"
	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/safefile"
	"github.com/tameez/tameez/internal/text/tokenize"
	"github.com/tameez/tameez/internal/train/loop"
)

// Goal is what a checkpoint is to become.
type Goal struct {
	Task model.Task
	// Outputs names the logits, and Sigmoid says that they are no rivals.
	Outputs []string
	Sigmoid bool
	Seed    uint64
	// Dir is a new folder for the trained checkpoint.
	Dir string
	// Allows, if not nil, says whether the run could be given other settings, and so be advised to.
	Allows func(Settings) bool
}

// Tuning is a checkpoint on its way to being a classifier.
type Tuning struct {
	Goal
	*network
	method method
	head   window.Head
	added  addedIDs
	graph  graph
	// start has the first weights, not yet quantised, and trained is the graph that learns.
	start   tensor.Weights
	trained loop.Network
	// NewHead says that the layer of logits starts afresh.
	NewHead bool
}

// Tune prepares a checkpoint for training, and writes all of the result but its weights. It reads
// no weights to speak of, and opens none before the config and the tokenizer have proved sound.
func Tune(from Source, s Settings, goal Goal) (*Tuning, error) {
	old, err := arch.ReadConfig(from.Folder)
	if err != nil {
		return nil, err
	}
	t := &Tuning{Goal: goal, NewHead: !slices.Equal(slices.Sorted(slices.Values(old.Labels)), slices.Sorted(slices.Values(goal.Outputs)))}
	if !t.NewHead {
		t.Outputs = old.Labels
	}
	config, err := t.writeStart(from, old, s)
	if err != nil {
		return nil, err
	}
	if t.head, err = window.NewHead(t.Task, t.Outputs, s.Harms); err != nil {
		return nil, err
	}
	if t.method, err = newMethod(s, config); err != nil {
		return nil, err
	}
	if t.graph, err = from.classifier(config, t.vocabulary); err != nil {
		return nil, err
	}
	t.added = t.idsOf(s.AddedTokens)
	if err := t.bind(from); err != nil {
		return nil, err
	}
	t.trained = t.trainedBy(t.method)
	return t, nil
}

// writeStart writes the tokenizer and the config, and reads text from then on as the saved model will.
func (t *Tuning) writeStart(from Source, old *arch.Config, s Settings) (*arch.Config, error) {
	if len(s.AddedTokens) > 0 { // they would fill the place of any that were lost
		before, err := tokenize.Load(from.Folder)
		if err == nil {
			err = checkWhole(before, old.Vocab)
		}
		if err != nil {
			return nil, err
		}
	}
	files, err := tokenizerFiles(from.Folder, s.AddedTokens)
	if err == nil {
		err = safefile.WriteFolder(t.Dir, files)
	}
	if err != nil {
		return nil, err
	}
	tokenizer, err := tokenize.Load(os.DirFS(t.Dir))
	if err != nil {
		return nil, err
	}
	changes := arch.Changes{Labels: t.Outputs, ProblemType: arch.SingleLabel, Dropout: s.Dropout}
	for _, token := range s.AddedTokens {
		id, _ := tokenizer.ID(token)
		changes.Vocab = max(changes.Vocab, int(id)+1)
	}
	if changes.Vocab > old.Vocab+len(s.AddedTokens)+spareTokens {
		changes.Vocab = 0 // the tokenizer is another model's, which newNetwork says
	}
	if pad, ok := tokenizer.Special(tokenize.Pad); ok && int(pad) < old.Vocab {
		changes.Pad = &pad
	}
	if t.Sigmoid {
		changes.ProblemType = arch.MultiLabel
	}
	config, err := old.With(changes)
	if err != nil {
		return nil, err
	}
	if t.network, err = networkOf(tokenizer, config.Input, s, 0); err != nil {
		return nil, err
	}
	saved := model.Files{configFile: config.JSON()}
	if from.Head != nil { // transformers can load only the encoder
		err = edit(saved, configFile, func(o object) error {
			o["architectures"] = []byte(strings.Replace(string(o["architectures"]), "ForSequenceClassification", "Model", 1))
			return nil
		})
	}
	return config, cmp.Or(err, os.WriteFile(filepath.Join(t.Dir, configFile), saved[configFile], 0o666))
}

const configFile = "config.json"

// bind takes each weight from the source if that has it, and otherwise starts it afresh.
func (t *Tuning) bind(from Source) error {
	weights, file, out := from.Folder, headFile, t.method.adapt(t.graph.out)
	if from.Base != nil {
		weights, file = from.Base, adapterFile
	}
	start, fresh, err := t.method.config.BindTraining(t.graph.standard, weights, t.Seed)
	if err != nil {
		return err
	}
	saved, err := from.readTrained(file, out, t.method.trains, t.added)
	if saved == nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	maps.Copy(start, saved)
	t.added.patch(out, start, saved)
	logits := t.graph.out.Params()[0].Name
	t.NewHead = t.NewHead || start[logits] == nil || saved[logits] == nil && slices.Contains(fresh, logits)
	for _, p := range tensor.Params(t.graph.out) {
		if t.NewHead && slices.Contains(t.graph.out.Params(), p) {
			start[p.Name] = nn.Init{Seed: t.Seed, Deviation: 0.02}.Fresh(t.graph.out, p)
		} else if start[p.Name] == nil {
			start[p.Name] = nn.Init{Seed: t.Seed}.Fresh(t.graph.out, p)
		}
	}
	t.start = start
	return nil
}

// trainedBy is the network that a method trains.
func (t *Tuning) trainedBy(m method) loop.Network {
	out := m.adapt(t.graph.out)
	weights := lora.Fresh(out, t.Seed)
	maps.Copy(weights, t.start)
	m.quantise(t.graph.out, weights, true)
	if !m.whole() && !m.FreezeAdded {
		out = t.added.shift(out, weights)
	}
	network := loop.Network{Out: out, Weights: weights, Trains: m.trains}
	for _, p := range tensor.Params(out) {
		if strings.HasSuffix(p.Name, markSuffix) {
			network.Scaffolding += p.Size()
		}
	}
	return network
}

// Network is the graph that learns, which ends in a logit for each of Outputs.
func (t *Tuning) Network() loop.Network { return t.trained }

// Lighter gives the networks of methods that may take less memory, each with the flags that choose it.
func (t *Tuning) Lighter() iter.Seq2[string, loop.Network] {
	// The rates are those of the recipes for these methods, as few weights learn little at the rate for all.
	const set, adapterRate, headRate = " --set transformer.", " --set train.rate=5e-4", " --set train.rate=1e-3"
	halved, adapted, headOnly := t.settings, t.settings, t.settings
	halved.FrozenLayers, headOnly.FrozenLayers = half, all
	adapter := ""
	if adapted.Adapter.Rank == 0 {
		adapted.Adapter.Rank, adapter = 8, set+"adapter.rank=8"+adapterRate
	}
	quantised := adapted
	quantised.Quantise = quantisedNF4
	advice := []string{
		"half the layers, with" + set + "frozen_layers=" + half, "LoRA, with" + adapter,
		"QLoRA, with" + adapter + set + "quantise=" + quantisedNF4, "the head alone, with" + set + "frozen_layers=" + all + headRate,
	}
	return func(yield func(string, loop.Network) bool) {
		for i, s := range []Settings{halved, adapted, quantised, headOnly} {
			m, err := newMethod(s, t.method.config)
			if err == nil && s.Validate() == nil && (t.Allows == nil || t.Allows(s)) && !yield(advice[i], t.trainedBy(m)) {
				return
			}
		}
	}
}

// Scorer scores with weights of the Network, as the saved model will.
func (t *Tuning) Scorer(weights tensor.Weights, o cpu.Options) (model.Scorer, error) {
	n := &network{settings: t.settings, vocabulary: t.vocabulary}
	n.cost.Store(int64(firstCost))
	var err error
	n.Runner, err = window.Compile(t.trained.Out, weights, o)
	return &Classifier{network: n, head: t.head}, err
}

// params lists the weights that the trained checkpoint keeps, by file.
func (t *Tuning) params() map[string][]*tensor.Param {
	if t.settings.Adapter.Rank > 0 {
		return map[string][]*tensor.Param{adapterFile: trainedParams(t.method.adapt(t.graph.out), t.method.trains, t.added)}
	}
	standard := tensor.Params(t.graph.standard)
	files := map[string][]*tensor.Param{weightsFile: standard}
	if t.graph.out != t.graph.standard {
		files[headFile] = trainedParams(t.graph.out, func(name string) bool { return t.method.config.Place(name).Part == arch.Head }, nil)
	}
	return files
}

// Bytes is the size of the weights that Write writes.
func (t *Tuning) Bytes() (bytes int64) {
	for _, params := range t.params() {
		for _, p := range params {
			bytes += 4 * int64(p.Size())
		}
	}
	return bytes
}

// Write completes the checkpoint in Dir with weights of the Network.
func (t *Tuning) Write(trained tensor.Weights) error {
	weights := maps.Clone(trained)
	for _, table := range t.added.tables(t.graph.out) {
		weights[t.added.rowsOf(table).Name] = t.added.rows(table, trained)
	}
	t.added.patch(t.graph.out, weights, weights)
	for name, params := range t.params() {
		var tensors []safetensors.Source
		for _, p := range params {
			tensors = append(tensors, safetensors.Source{Name: p.Name, Shape: p.Shape, Read: weights[p.Name].Read})
		}
		file, err := os.Create(filepath.Join(t.Dir, name))
		if err != nil {
			return err
		}
		if err := cmp.Or(safetensors.Write(file, tensors), file.Close()); err != nil {
			return err
		}
	}
	return nil
}
