package export

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/classifier/neural"
	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub/peft"
)

// baseFolder holds a base that is not on the hub.
const baseFolder = "base"

// loading is what the code that loads an adapter must know.
type loading struct {
	peft.Config
	// Quantised lists the ends of the names of the modules that are held in NF4.
	Quantised []string
	// Head is empty for the architecture's own. Otherwise Encoder names the module below it, which gives Width values.
	Head          neural.Head
	Encoder       string
	Width, Hidden int
}

// planAdapter makes a folder for PEFT's PeftModel.
func planAdapter(parts catalog.Parts) (*plan, error) {
	if parts.Adapter == nil {
		remedy := "train it with --set transformer.adapter.rank=8"
		if _, err := planCheckpoint(parts); err == nil {
			remedy = "export it --to hf, or " + remedy
		}
		return nil, errors.New("no adapter was trained for it: " + remedy)
	}
	n, s := newNetwork(parts), parts.Recipe.Transformer
	n.Weights = n.Adapter.Weights
	for key, value := range n.Adapter.ConfigKeys {
		n.keys[key] = value
	}
	if n.head == neural.First && n.Config.ModelType == "distilbert" {
		if err := n.foldFirst(); err != nil {
			return nil, err
		}
	}
	p, err := n.plan()
	if err != nil {
		return nil, err
	}
	p.peft = &loading{Config: peft.Config{Base: s.Checkpoint, Revision: s.Commit, Settings: s.Adapter.LoRA()}}
	if s.Quantised() {
		p.peft.Quantised = n.matrices()
	}
	if n.head != neural.Own {
		p.renameHead()
	}
	if n.HoldsBase {
		if err := p.includeBase(); err != nil {
			return nil, err
		}
	}
	tokens, whole := n.addedRows()
	files, err := p.peft.Files(n.Adapter.Attach(n.Out), n.Weights, func(name string) bool {
		return n.Config.Place(name).Part == arch.Head || slices.ContainsFunc(whole, func(table *tensor.Param) bool { return table.Name == name })
	}, tokens)
	maps.Copy(p.files, files)
	return p, err
}

// addedRows gives the added tokens' rows or else their whole tables, as BART's two sides read theirs through modules of their own.
func (n *network) addedRows() (tokens peft.Tokens, whole []*tensor.Param) {
	tables := n.Adapter.Tables
	if len(tables) == 0 || strings.HasSuffix(n.Config.ModelType, "bart") {
		return tokens, tables
	}
	name, width := tables[0].Name, tables[0].Shape[1]
	tokens = peft.Tokens{Table: name, IDs: n.Adapter.Added, Rows: make(tensor.Floats, len(n.Adapter.Added)*width)}
	for i, id := range tokens.IDs {
		n.Weights[name].Read(tokens.Rows[i*width:][:width], int(id)*width)
	}
	return tokens, nil
}

// matrices names the modules of attention and the feed-forward parts, within their layer.
func (n *network) matrices() []string {
	inLayer, names := regexp.MustCompile(`\.\d+(\..+)\.weight$`), map[string]bool{}
	for _, p := range tensor.Params(n.Out) {
		if n.Config.Place(p.Name).Role != "" {
			names[inLayer.FindStringSubmatch(p.Name)[1]] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// renameHead calls one of our heads "classifier", a module that PEFT saves whole. Loading it without its class then fails.
func (p *plan) renameHead() {
	encoder := p.Config.Encoder()
	p.peft.Head, p.peft.Width, p.peft.Hidden = p.head, encoder.Width, p.Recipe.Neural.Hidden
	p.peft.Encoder, _, _ = strings.Cut(tensor.Params(encoder)[0].Name, ".")
	for _, param := range tensor.Params(p.Out) {
		if name, inHead := strings.CutPrefix(param.Name, "head."+string(p.head)); inHead {
			p.Weights["classifier"+name], param.Name = p.Weights[param.Name], "classifier"+name
		}
	}
}

// includeBase writes the encoder alone, as the adapter holds all of the head.
func (p *plan) includeBase() (err error) {
	p.peft.Base, p.peft.Revision = baseFolder, ""
	p.large[baseFolder+"/"+weightsFile] = stream{p.Config.Encoder(), p.Weights}
	p.files[baseFolder+"/"+configFile], err = p.configWith(map[string]any{"architectures": nil})
	return err
}
