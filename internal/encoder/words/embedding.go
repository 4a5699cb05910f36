// Package words reads comments as words, and gives each word a vector by one of several methods.
// A classifier reads their mean, or a network reads them in order.
package words

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/encoder/wordvec"
	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub/safetensors"
)

// The methods beside those of wordvec.
const (
	// Own is a vocabulary whose vectors are learnt from the labels.
	Own wordvec.Method = "own"
	// USE is a deep averaging network over words and pairs of words.
	USE wordvec.Method = "use"
	// ELMo is a two-way language model over the letters of words.
	ELMo wordvec.Method = "elmo"
)

// method is what sets one kind of embedding apart. The zero value is plain word vectors.
type method struct {
	// rows appends those of the table whose mean is a word's first vector.
	rows func(r *reader, dst []int32, previous, word string) []int32
	// word gives the word that a row of the table is for, or "" if that is not a word.
	word func(key string) string
	// deep takes the first vectors through the method's layers: to a row for each word, or for each text if pooled.
	deep  func(x *tensor.Tensor, pooled bool) *tensor.Tensor
	learn func(context.Context, *Learning, *wordvec.Corpus) (*Embedding, error)
}

var methods map[wordvec.Method]method

func init() { // learning reads the table, so it cannot be a plain initialiser
	methods = map[wordvec.Method]method{
		wordvec.SkipGram: {}, wordvec.CBOW: {}, wordvec.GloVe: {}, wordvec.FastText: {},
		Own:  {rows: ownRows, word: ownWord, learn: learnOwn},
		USE:  {pairRows, unpaired, average, learnAveraging},
		ELMo: {letterRows, wholeWord, mixLayers, learnLanguageModel},
	}
}

// Embedding gives words their vectors. It never changes.
type Embedding struct {
	Method wordvec.Method
	table  *wordvec.Vectors
	// layers holds the weights of a deep method.
	layers tensor.Weights
}

// The names of the weights that belong to an embedding.
const (
	tableName            = "table"
	layersScope nn.Scope = "layers."
)

func isOwnWeight(name string) bool {
	return name == tableName || strings.HasPrefix(name, string(layersScope))
}

// IsPlain reports whether a word's vector is a row of a table, whatever stands around it.
func (e *Embedding) IsPlain() bool { return methods[e.Method].deep == nil }

// lookUp gives each token its first vector.
func (e *Embedding) lookUp() *tensor.Tensor {
	shape := []int{len(e.table.Table) / e.table.Width, e.table.Width}
	return tensor.Lookup(&tensor.Param{Name: tableName, Shape: shape}, tensor.Index{Kind: tensor.ID})
}

// graph gives a row for each word or, if pooled, for each text.
func (e *Embedding) graph(pooled bool) *tensor.Tensor {
	switch deep := methods[e.Method].deep; {
	case deep != nil:
		return deep(e.lookUp(), pooled)
	case pooled:
		return e.lookUp().Pool(tensor.Mean)
	}
	return e.lookUp()
}

// Width is the number of values in a vector.
func (e *Embedding) Width() int { return e.graph(true).Width }

func (e *Embedding) weights() tensor.Weights {
	weights := tensor.Weights{tableName: tensor.Floats(e.table.Table)}
	maps.Copy(weights, e.layers)
	return weights
}

// with gives a copy that has the values of some trained weights.
func (e *Embedding) with(trained tensor.Weights) *Embedding {
	changed := &Embedding{Method: e.Method, layers: collect(e.graph(true), trained, isOwnWeight)}
	changed.table = e.table.WithTable(changed.layers[tableName].(tensor.Floats))
	delete(changed.layers, tableName)
	return changed
}

// collect copies those of a graph's weights that are wanted.
func collect(out *tensor.Tensor, from tensor.Weights, wanted func(name string) bool) tensor.Weights {
	weights := tensor.Weights{}
	for _, p := range tensor.Params(out) {
		if wanted(p.Name) {
			weights[p.Name] = tensor.Floats(from.All(p))
		}
	}
	return weights
}

// Bytes is the embedding as a file.
func (e *Embedding) Bytes() []byte {
	var file safetensors.File
	e.table.Save(&file)
	put(&file, e.graph(true), e.layers)
	return file.Bytes()
}

// Load reads what Bytes gave.
func Load(data []byte, m wordvec.Method) (*Embedding, error) {
	e := &Embedding{Method: m}
	file, err := safetensors.Parse(data)
	if err == nil {
		e.table, err = wordvec.Load(file)
	}
	if err == nil {
		e.layers, err = take(file, e.graph(true), func(name string) bool { return name != tableName })
	}
	return e, err
}

// put adds those weights of a graph that are among the given ones.
func put(file *safetensors.File, out *tensor.Tensor, weights tensor.Weights) {
	for _, p := range tensor.Params(out) {
		if weights[p.Name] != nil {
			safetensors.Put(file, p.Name, weights.All(p), p.Shape...)
		}
	}
}

// take reads the wanted weights of a graph, which must be all that the file still holds.
func take(file *safetensors.File, out *tensor.Tensor, wanted func(name string) bool) (tensor.Weights, error) {
	weights := tensor.Weights{}
	for _, p := range slices.DeleteFunc(tensor.Params(out), func(p *tensor.Param) bool { return !wanted(p.Name) }) {
		values, err := safetensors.Take[float32](file, p.Name, p.Shape...)
		if err != nil {
			return nil, err
		}
		weights[p.Name] = tensor.Floats(values)
	}
	return weights, file.Done()
}

// String tells the size of the embedding.
func (e *Embedding) String() string {
	return fmt.Sprintf("%s vectors of %d", e.Method, e.Width())
}
