package neural

import (
	"context"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/train"
	"github.com/tameez/tameez/internal/train/loop"
)

// Learner is an encoder with a head on it.
type Learner interface {
	// Network ends in the logits, and so does each of Lighter, which may be nil.
	Network() loop.Network
	Lighter() iter.Seq2[string, loop.Network]
	// Scorer scores comments with weights of the Network.
	Scorer(tensor.Weights, cpu.Options) (model.Scorer, error)
}

// Fitting is a learner, with what it is to learn from.
type Fitting struct {
	model.Job
	Learner
	Settings train.Settings
	// Outputs and Sigmoid describe the logits, as Settings.Outputs does.
	Outputs []string
	Sigmoid bool

	Train, Val model.Examples
	// Texts holds the tokens of Train.
	Texts *tensor.Batch

	Folder *loop.Folder
	// Identity is what a resumed run must share, beside the seed and the rows.
	Identity []loop.Fact
	// Afterwards is the job's work once the weights are chosen, which a time budget must leave room for.
	Afterwards Work
}

// Fit trains the learner, and gives its best weights with the history of the run.
func (f *Fitting) Fit(ctx context.Context) (tensor.Weights, []model.Trial, error) {
	loss, chance := tensor.SoftmaxLoss, math.Log(float64(len(f.Outputs)))
	if f.Sigmoid {
		loss, chance = tensor.SigmoidLoss, math.Ln2
	}
	withLoss := func(n loop.Network) loop.Network {
		n.Out = n.Out.Loss(loss)
		return n
	}
	c := newChecker(f)
	f.Texts.Targets = f.targets()
	course := loop.Course{
		Network: withLoss(f.Network()), Texts: f.Texts, Teach: takeMean, Chance: chance,
		Check: c.check, CheckRows: c.val.Len() + c.train.Len(), Closing: c.closing,
		Identity: append([]loop.Fact{{Name: "set of rows", Value: fmt.Sprintf("%q %s", f.Task, dataset.Digest(f.Train, f.Val))}}, f.Identity...),
	}
	if lighter := f.Lighter(); lighter != nil {
		course.Lighter = func(yield func(string, loop.Network) bool) {
			lighter(func(advice string, n loop.Network) bool { return yield(advice, withLoss(n)) })
		}
	}
	return loop.Run(ctx, f.Job, f.Settings.Settings, course, f.Folder)
}

func takeMean(batch *tensor.Batch, rows []int, _ *rand.Rand) {
	for i := range batch.Targets {
		batch.Targets[i] /= float32(len(rows))
	}
}
