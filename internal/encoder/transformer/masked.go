package transformer

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/tokenize"
	"github.com/tameez/tameez/internal/train/loop"
)

// Masking is a checkpoint that is to learn more of a language, by guessing masked tokens.
type Masking struct {
	// tuning holds the whole model, and writes it.
	tuning *Tuning
	// fresh names the weights of the head that the checkpoint lacks.
	fresh []string
}

// Mask prepares a checkpoint for masked-language training, and writes all of the result but its
// weights in dir. It opens no weights before the config and the tokenizer have proved suitable.
func Mask(folder fs.FS, s Settings, seed uint64, dir string) (*Masking, error) {
	config, err := arch.ReadConfig(folder)
	if err == nil {
		config, err = config.With(arch.Changes{Masked: true})
	}
	if err != nil {
		return nil, err
	}
	t := &Tuning{Goal: Goal{Seed: seed, Dir: dir}}
	if config, err = t.writeStart(Source{Folder: folder}, config, s); err != nil {
		return nil, err
	}
	if id, ok := t.tokenizer.Special(tokenize.Mask); !ok || id >= t.ids {
		return nil, errors.New("it has no mask token, so it cannot learn from masked text: use another checkpoint")
	}
	if t.method, err = newMethod(s, config); err != nil {
		return nil, err
	}
	out, err := config.MaskedLanguage()
	if err != nil {
		return nil, err
	}
	m := &Masking{tuning: t}
	t.graph = graph{out, out}
	t.start, m.fresh, err = config.BindTraining(out, folder, seed)
	return m, err
}

// Bytes is the size of the weights that Fit writes.
func (m *Masking) Bytes() int64 { return m.tuning.Bytes() }

// Fit trains on a corpus, and completes the checkpoint with the best weights. The first check of
// its history is from before the first step. A resumed run must share the identity.
func (m *Masking) Fit(ctx context.Context, job model.Job, s loop.Settings, c *Corpus, folder *loop.Folder, identity ...loop.Fact) ([]model.Trial, error) {
	t, course := m.tuning, loop.Course{Texts: c.train, Teach: c.teach, CheckFirst: true, Identity: append(identity, c.fact())}
	words, bias := t.graph.out.Op.(tensor.Linear).Weight, t.graph.out.Op.(tensor.Linear).Bias
	if m.fresh != nil {
		job.Tell("the checkpoint has no masked-language head, so a new one is trained alone first")
		course.NewHead = func(name string) bool { return name == bias.Name || slices.Contains(m.fresh, name) }
	}
	if slices.Contains(m.fresh, bias.Name) {
		t.start[bias.Name] = c.logFrequencies(bias.Size())
	}
	var err error
	if course.Network, err = m.network(c.cut); err != nil {
		return nil, err
	}
	course.Lighter = func(yield func(string, loop.Network) bool) {
		halved, lighter := t.settings, course.Network
		halved.FrozenLayers = half
		if method, err := newMethod(halved, t.method.config); err == nil {
			lighter.Trains = exceptStandIns(method)
			yield("half the layers, with --set transformer.frozen_layers="+half, lighter)
		}
	}
	checker := &maskedChecker{Job: job, Masking: m, Corpus: c}
	course.Check, course.Closing, course.CheckExtra = checker.check, checker.closing, int64(words.Size())
	course.CheckRows = 2 * len(c.held.Ends) // the whole vocabulary about doubles the cost of a row

	best, history, err := loop.Run(ctx, job, s, course, folder)
	if err != nil {
		return nil, err
	}
	return history, t.Write(c.cut.Restore(t.start, best))
}

// These name the frozen rows that stand in for all the tokens that a cut leaves out.
const standInWords, standInBias = "stand_ins.weight", "stand_ins.bias"

func exceptStandIns(m method) func(name string) bool {
	return func(name string) bool { return name != standInWords && name != standInBias && m.trains(name) }
}

// network is the cut model under its loss. A softmax over the kept tokens alone would let the
// logits of the others drift up unseen, so a sample of those joins it, weighted to count for all.
func (m *Masking) network(cut *arch.Cut) (loop.Network, error) {
	const mostStandIns = 1024
	t := m.tuning
	logits, err := cut.MaskedLanguage()
	if err != nil {
		return loop.Network{}, err
	}
	n := loop.Network{Weights: cut.Select(t.start), Trains: exceptStandIns(t.method)}
	var left []int
	for _, id := range rand.New(rand.NewPCG(t.Seed, 0)).Perm(t.graph.out.Width) {
		if _, kept := cut.ID(int32(id)); !kept {
			left = append(left, id)
		}
	}
	if sample := left[:min(len(left), mostStandIns)]; len(sample) > 0 {
		whole, width := t.graph.out.Op.(tensor.Linear), logits.In[0].Width
		words, biases := make(tensor.Floats, len(sample)*width), make(tensor.Floats, len(sample))
		for i, id := range sample {
			t.start[whole.Weight.Name].Read(words[i*width:][:width], id*width)
			t.start[whole.Bias.Name].Read(biases[i:i+1], id)
			biases[i] += float32(math.Log(float64(len(left)) / float64(len(sample))))
		}
		n.Weights[standInWords], n.Weights[standInBias] = words, biases
		n.Scaffolding = len(words) + len(biases) - len(left)*(width+1) // the rows left out are parameters still
		logits = logits.Concat(logits.In[0].Linear(
			&tensor.Param{Name: standInWords, Shape: []int{len(sample), width}}, &tensor.Param{Name: standInBias, Shape: []int{len(sample)}}))
	}
	n.Out = logits.Loss(tensor.AnswerLoss)
	return n, nil
}
