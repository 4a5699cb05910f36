package transformer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub/peft"
)

// quantiseKey, in the config.json beside an exported adapter, says that it learnt on a base in NF4, which PEFT does not record.
const quantiseKey = "tameez_base_quantisation"

// PEFT is an adapter in PEFT's folder, with all that it takes from its base.
type PEFT struct {
	adapter *peft.Adapter
	// config is the base's, with the adapter's labels and tokens.
	base, config *arch.Config
	quantise     string
	// Numbered says that no file names the labels.
	Numbered bool
}

// OpenPEFT reads an adapter's folder. findBase is given its base's name and revision, as the adapter has them.
func OpenPEFT(folder fs.FS, findBase func(name, revision string) (fs.FS, error)) (Source, error) {
	adapter, err := peft.Read(folder)
	if err != nil {
		return Source{}, err
	}
	p := &PEFT{adapter: adapter}
	from := Source{Folder: folder, PEFT: p}
	if from.Base, err = findBase(adapter.Base, adapter.Revision); err != nil {
		return from, err
	}
	if p.base, err = arch.ReadConfig(from.Base); err != nil {
		return from, fmt.Errorf("its base: %w", err)
	}
	changes, err := p.changes(folder)
	if err == nil {
		p.config, err = p.base.With(changes)
	}
	return from, err
}

// changes takes the numbers of labels and tokens from the adapter's weights, and the labels' names
// from the first config that has as many: one beside the adapter, or that of a base that is a classifier.
func (p *PEFT) changes(folder fs.FS) (arch.Changes, error) {
	var own struct {
		Pad      *int32 `json:"pad_token_id"`
		Quantise string `json:"tameez_base_quantisation"`
	}
	var namers []*arch.Config
	switch config, err := arch.ReadConfig(folder); {
	case err == nil:
		_ = json.Unmarshal(config.JSON(), &own) // a key of another type stays unset
		namers, p.quantise = append(namers, config), own.Quantise
	case !errors.Is(err, fs.ErrNotExist):
		return arch.Changes{}, err
	}
	if p.base.HasHead {
		namers = append(namers, p.base)
	}
	changes := arch.Changes{Pad: own.Pad, Vocab: p.tableRows()}
	if ids := p.adapter.Tokens.IDs; len(ids) > 0 {
		changes.Vocab = max(changes.Vocab, int(slices.Max(ids))+1)
	}
	labels := cmp.Or(p.rowsOf("classifier.weight", "classifier.out_proj.weight", "classification_head.out_proj.weight", "score.weight"), len(p.base.Labels))
	if i := slices.IndexFunc(namers, func(c *arch.Config) bool { return len(c.Labels) == labels }); i >= 0 {
		changes.Labels, changes.ProblemType = namers[i].Labels, namers[i].ProblemType
		return changes, nil
	}
	for i := range labels {
		changes.Labels = append(changes.Labels, "LABEL_"+strconv.Itoa(i))
	}
	p.Numbered = true
	return changes, nil
}

// rowsOf counts the rows of the first of some matrices that the adapter holds, or gives zero.
func (p *PEFT) rowsOf(names ...string) int {
	for _, name := range names {
		if shape := p.adapter.Shapes[name]; len(shape) == 2 && shape[1] > 0 {
			return shape[0]
		}
	}
	return 0
}

// tableRows counts the rows of the adapter's own table of tokens, or gives zero.
func (p *PEFT) tableRows() int { return p.rowsOf(tokenTables(p.base.Encoder())[0].Name) }

// bind gives the weights of the classifier, with the adapter merged as they are read. out may be
// only its encoder. The adapter's table of tokens, if it is shorter than the base's, shortens that of out.
func (p *PEFT) bind(out *tensor.Tensor, base fs.FS, v vocabulary) (tensor.Weights, error) {
	g, err := Source{}.classifier(p.config, v)
	if err == nil {
		err = p.checkTokens(tokenTables(g.out))
	}
	if err != nil {
		return nil, err
	}
	var weights tensor.Weights
	var fresh []string
	if _, err = p.base.Bind(p.base.Encoder(), base); err == nil { // BindTraining would make up rows that the base has lost
		weights, fresh, err = p.config.BindTraining(g.out, base, 0)
	}
	if err != nil {
		return nil, fmt.Errorf("its base: %w", err)
	}
	for _, name := range fresh {
		if p.adapter.Weights[name] == nil {
			return nil, fmt.Errorf("neither the adapter nor its base has the weight %s, so its scores would be random: "+
				"save it with PEFT's modules_to_save, or load the adapter with the code that came with it", name)
		}
	}
	method{Settings: Settings{Quantise: p.quantise, Adapter: Adapter{Rank: p.adapter.Rank}}, config: p.config}.quantise(g.out, weights, false)
	tokenTables(out)[0].Shape[0], tokenTables(g.out)[0].Shape[0] = int(v.ids), int(v.ids)
	tokens := p.adapter.Tokens
	if weights, err = p.adapter.Merge(g.out, weights); err == nil && tokens.Table != "" {
		weights[tokens.Table] = patched{weights[tokens.Table], tokens.IDs, tokens.Rows}
	}
	return weights, err
}

// checkTokens makes sure that the adapter has a row for each token that its base lacks.
func (p *PEFT) checkTokens(tables []*tensor.Param) error {
	tokens := p.adapter.Tokens
	if tokens.Table != "" && (tokens.Table != tables[0].Name || len(tokens.Rows) != len(tokens.IDs)*tables[0].Shape[1]) {
		return fmt.Errorf("the adapter's trainable tokens do not fit %s: use the base that it was trained on", tables[0].Name)
	}
	for _, table := range tables {
		for id := max(p.base.Vocab, p.rowsOf(table.Name)); id < p.config.Vocab; id++ {
			if table.Name != tokens.Table || !slices.Contains(tokens.IDs, int32(id)) {
				return fmt.Errorf("neither the adapter nor its base has an embedding for token %d: save the adapter with save_embedding_layers=True", id)
			}
		}
	}
	return nil
}

// tokenizerFolder is an adapter's own tokenizer, if it was saved with one, or else its base's.
func (from Source) tokenizerFolder() (fs.FS, error) {
	if from.PEFT == nil {
		return from.Folder, nil
	}
	for _, name := range []string{"tokenizer_config.json", "tokenizer.json"} {
		if _, err := fs.Stat(from.Folder, name); !errors.Is(err, fs.ErrNotExist) {
			return besideConfig{from.Folder, from.Base}, err
		}
	}
	return from.Base, nil
}

// besideConfig is a folder with the config.json of another.
type besideConfig struct{ folder, config fs.FS }

func (b besideConfig) Open(name string) (fs.File, error) {
	if name == configFile {
		return b.config.Open(name)
	}
	return b.folder.Open(name)
}
