package words

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tameez/tameez/internal/encoder/window"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/normalize"
	"github.com/tameez/tameez/internal/train/loop"
)

// Design is a head on an embedding, but for its weights.
type Design struct {
	Settings
	Embedding *Embedding
	Text      *normalize.Normalizer
	// Head turns the words' vectors into a logit for each of Outputs.
	Head    func(tokens *tensor.Tensor, outputs int) *tensor.Tensor
	Outputs []string
	Task    model.Task
}

func (d Design) graph() *tensor.Tensor { return d.Head(d.Embedding.graph(false), len(d.Outputs)) }

func isHeadWeight(name string) bool { return !isOwnWeight(name) }

// Network is a design with its weights. It is safe for concurrent use.
type Network struct {
	Design
	// head holds the weights that are not the embedding's.
	head tensor.Weights
}

// Fresh gives the head random weights, but for those that fit of another network, which may be nil.
func (d Design) Fresh(seed uint64, from *Network) *Network {
	n, out, earlier := &Network{d, tensor.Weights{}}, d.graph(), map[string]int{}
	if from != nil {
		for _, p := range tensor.Params(from.graph()) {
			earlier[p.Name] = p.Size()
		}
	}
	for _, p := range tensor.Params(out) {
		isLast := p.Name == out.Params()[0].Name || p.Name == out.Params()[1].Name
		switch {
		case isOwnWeight(p.Name):
		case earlier[p.Name] == p.Size() && (!isLast || from.Answers(d.Outputs)):
			n.head[p.Name] = from.head[p.Name]
		default:
			n.head[p.Name] = nn.Init{Seed: seed}.Fresh(out, p)
		}
	}
	return n
}

// Answers reports whether the head's outputs are the given ones.
func (d Design) Answers(outputs []string) bool { return slices.Equal(d.Outputs, outputs) }

// Load reads the head's weights from what Bytes gave.
func (d Design) Load(data []byte) (*Network, error) {
	file, err := safetensors.Parse(data)
	if err != nil {
		return nil, err
	}
	head, err := take(file, d.graph(), isHeadWeight)
	return &Network{d, head}, err
}

// Bytes is the head's weights as a file.
func (n *Network) Bytes() []byte {
	var file safetensors.File
	put(&file, n.graph(), n.head)
	return file.Bytes()
}

// Network is what the training loop takes.
func (n *Network) Network() loop.Network {
	weights := n.Embedding.weights()
	maps.Copy(weights, n.head)
	return loop.Network{Out: n.graph(), Weights: weights, Trains: func(name string) bool { return n.Tuned || isHeadWeight(name) }}
}

// Lighter advises freezing a tuned embedding.
func (n *Network) Lighter() iter.Seq2[string, loop.Network] {
	return func(yield func(string, loop.Network) bool) {
		if frozen := n.Network(); n.Tuned && n.Embedding.Method != Own {
			frozen.Trains = isHeadWeight
			yield("--set vectors.tuned=false", frozen)
		}
	}
}

// With gives a copy that has the weights that training found.
func (n *Network) With(trained tensor.Weights) *Network {
	changed := &Network{n.Design, collect(n.graph(), trained, isHeadWeight)}
	if n.Tuned {
		changed.Embedding = n.Embedding.with(trained)
	}
	return changed
}

// Encode gives the tokens to train on, and counts the comments that do not fit. A label belongs
// to a whole text, so only its first window is learnt from. It settles Reads.
func (n *Network) Encode(comments []model.Comment, threads int) (texts *tensor.Batch, long int) {
	n.Reads = n.Length
	if texts, long = n.firstWindows(comments, threads); n.Covers > 0 {
		n.Reads = max(window.Covering(texts, n.Covers), shortest)
		return n.firstWindows(comments, threads)
	}
	return texts, long
}

func (n *Network) firstWindows(comments []model.Comment, threads int) (texts *tensor.Batch, long int) {
	r, texts := &reader{Embedding: n.Embedding, framing: framing{n.Reads, n.Pairs}, known: map[uint64]int32{}}, new(tensor.Batch)
	for words, context := range split(n.Text, comments, threads) {
		context, room := r.share(words, context)
		if len(words) > room {
			words, long = words[:room], long+1
		}
		r.frame(texts, words, context)
	}
	return texts, long
}

// Scorer scores with weights of the Network.
func (n *Network) Scorer(weights tensor.Weights, o cpu.Options) (model.Scorer, error) {
	head, err := window.NewHead(n.Task, n.Outputs, n.Harms)
	if err != nil {
		return nil, err
	}
	compiled, err := window.Compile(n.graph(), weights, o)
	return &scorer{runner{compiled, n.Embedding, framing{cmp.Or(n.Reads, n.Length), n.Pairs}, n.Text, new(sync.Pool)}, head}, err
}

type scorer struct {
	runner
	head window.Head
}

// Cost is about that of a BiLSTM, for which even a few comments are worth all the threads.
func (*scorer) Cost() model.Cost { return model.Cost(time.Microsecond) }

func (s *scorer) Logits(ctx context.Context, comments []model.Comment, out model.Matrix, threads int) error {
	return s.run(ctx, comments, threads, func(first int) window.Gather {
		return s.head.Into(out.Range(first, out.Rows()))
	})
}
