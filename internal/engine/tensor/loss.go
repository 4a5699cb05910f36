package tensor

// Loss turns each row of logits into one number, and training lowers the sum of those over a
// batch. Weights of rows and classes, and the division that makes a mean, go into the targets.
type Loss int

// The losses, which are all cross-entropies.
const (
	// SoftmaxLoss takes from the batch's Targets, for each text, how much each class counts.
	SoftmaxLoss Loss = iota
	// SigmoidLoss takes from them, for each text and output, how much a yes counts and then how
	// much a no does. Where the truth is unknown, both are zero.
	SigmoidLoss
	// AnswerLoss is SoftmaxLoss on Asked rows, against the batch's Answers.
	AnswerLoss
)

// Loss applies a loss to logits.
func (t *Tensor) Loss(loss Loss) *Tensor {
	must(!t.Rows.areTokens() && (t.Rows.Kind == Asked) == (loss == AnswerLoss), loss)
	return apply(loss, 1, t)
}

func (Loss) params() []*Param { return nil }

// Answer is the class that the network should give at one token.
type Answer struct {
	// Token is an index into the batch's IDs.
	Token, Class int
	Weight       float32
}

// Ask keeps, for each of the batch's Answers, the token that is Shift places after its own, in the same text.
type Ask struct {
	plain
	Shift int
}

// Ask keeps a row for each of the batch's Answers.
func (t *Tensor) Ask() *Tensor { return t.AskBeside(0) }

// AskBeside is Ask for a network that must answer from a token nearby.
func (t *Tensor) AskBeside(shift int) *Tensor {
	must(t.Rows.Kind == Tokens, Ask{})
	return &Tensor{Op: Ask{Shift: shift}, In: []*Tensor{t}, Rows: Rows{Kind: Asked}, Width: t.Width}
}

// Match is a loss: each row of its first input must pick out its own row of the second, by the
// softmax of their products. Its rivals are the other texts that the back end runs with it, and
// the batch's Targets say how much each text counts.
type Match struct{ plain }

// Match applies that loss to two vectors of each text.
func (t *Tensor) Match(other *Tensor) *Tensor {
	must(t.Rows.Kind == Texts && t.Rows == other.Rows && t.Width == other.Width, Match{})
	return apply(Match{}, 1, t, other)
}
