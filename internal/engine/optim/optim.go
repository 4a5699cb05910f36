// Package optim says how weights follow their gradients. A back end does the arithmetic.
package optim

// Kind names an optimiser.
type Kind string

// The optimisers, each as PyTorch defines it.
const (
	// AdamW shrinks weights apart from their gradients. Adam and SGD add the decay to the gradient.
	AdamW Kind = "adamw"
	Adam  Kind = "adam"
	SGD   Kind = "sgd"
)

// Optimiser is an optimiser with its settings, but for the rate, which each step is given.
type Optimiser struct {
	Kind Kind
	// Beta1 is the momentum, of SGD too.
	Beta1, Beta2, Epsilon float64
	// Decay applies to matrices, and not to biases or the gains of norms.
	Decay float64
	// Clip, if above zero, is the most that the length of the whole gradient may be.
	Clip float64
	// EveryRow also updates the rows of embedding tables that a step did not use, as PyTorch does.
	// Otherwise they rest, with their running means, and cost nothing.
	EveryRow bool
}
