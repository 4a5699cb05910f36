// Package transformer runs a Hugging Face checkpoint on comments: it packs their tokens into
// batches, reads a long text in windows, and gives logits or vectors. It also readies a
// checkpoint for training, and writes the result.
package transformer

import (
	"cmp"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/encoder/window"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/tokenize"
)

// firstCost is that of a very large model. Each call corrects it.
const firstCost = model.Cost(time.Millisecond)

// network takes comments through a tokenizer and a compiled graph, window by window.
type network struct {
	settings Settings
	vocabulary
	window.Runner

	cost    atomic.Int64
	packers sync.Pool
}

// newNetwork does all that needs no weights. usual is the window that the checkpoint was made for, or zero.
func newNetwork(from Source, in arch.Input, s Settings, usual int) (*network, error) {
	folder, err := from.tokenizerFolder()
	if err != nil {
		return nil, err
	}
	tokenizer, err := tokenize.Load(folder)
	if err != nil {
		return nil, err
	}
	return networkOf(tokenizer, in, s, usual)
}

func networkOf(tokenizer *tokenize.Tokenizer, in arch.Input, s Settings, usual int) (n *network, err error) {
	n = &network{}
	if n.vocabulary, err = newVocabulary(tokenizer, in); err != nil {
		return nil, err
	}
	n.cost.Store(int64(firstCost))
	if n.settings, err = s.settle(in.MaxTokens, cmp.Or(usual, tokenizer.MaxLength())); err != nil {
		return nil, err
	}
	if n.settings.Window < tokenizer.Overhead(true)+minRoom {
		return nil, fmt.Errorf("its special tokens leave no room for text in a window of %d", n.settings.Window)
	}
	return n, nil
}

func (n *network) compile(config *arch.Config, g graph, from Source, threads int) error {
	m, err := newMethod(n.settings, config)
	if err != nil {
		return err
	}
	weights, err := from.bind(m, g, n.vocabulary)
	if err != nil {
		return err
	}
	n.Runner, err = window.Compile(g.out, weights, cpu.Options{Precision: n.settings.Precision, Threads: threads})
	return err
}

// Settings gives the settings in use, with nothing left to a default.
func (n *network) Settings() Settings { return n.settings }

// Cost is what the latest call cost, as that depends on the machine as much as on the model.
func (n *network) Cost() model.Cost { return model.Cost(n.cost.Load()) }

// Reads reports whether the vocabulary has tokens for at least half of the letters at the start of a text.
func (n *network) Reads(text string) bool {
	const sampleBytes = 1 << 10
	unknown, ok := n.tokenizer.Special(tokenize.Unknown)
	if !ok {
		return true
	}
	p, lost := n.packer(), 0
	defer p.release()
	text = head(text, sampleBytes)
	p.text.start(text)
	for _, token := range p.text.first(math.MaxInt) {
		if token.ID == unknown {
			lost += letters(text[token.Start:token.End])
		}
	}
	return lost == 0 || 2*lost <= letters(text)
}

func letters(text string) (n int) {
	for _, r := range text {
		if unicode.IsLetter(r) {
			n++
		}
	}
	return n
}
