package main

import (
	"github.com/tameez/tameez/internal/classifier/neural"
	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/train/loop"
)

// bilstm is the network of the recipe word2vec-bilstm, with random weights.
func bilstm(m method) loop.Network {
	const table = "words.weight"
	head := neural.Settings{Head: neural.BiLSTM, Hidden: 256, Pooling: "max", InputDropout: 0.2, Dropout: 0.5}
	n := loop.Network{
		Out:     head.Apply(nn.Root.Embed("words", m.Words, 300, tensor.Index{Kind: tensor.ID}), 2),
		Weights: tensor.Weights{},
		Trains:  func(name string) bool { return m.Tuned || name != table },
	}
	for _, p := range tensor.Params(n.Out) {
		n.Weights[p.Name] = nn.Init{Seed: 1}.Fresh(n.Out, p)
	}
	return n
}
