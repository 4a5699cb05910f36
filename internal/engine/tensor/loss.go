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
	must(t.Rows.Kind != Tokens && (t.Rows.Kind == Asked) == (loss == AnswerLoss), loss)
	return apply(loss, 1, t)
}

func (Loss) params() []*Param { return nil }

// Answer is the class that the network should give at one token.
type Answer struct {
	// Token is an index into the batch's IDs.
	Token, Class int
	Weight       float32
}

// Ask keeps the tokens that the batch has Answers for.
type Ask struct{ plain }

// Ask keeps a row for each of the batch's Answers.
func (t *Tensor) Ask() *Tensor {
	must(t.Rows.Kind == Tokens, Ask{})
	return &Tensor{Op: Ask{}, In: []*Tensor{t}, Rows: Rows{Kind: Asked}, Width: t.Width}
}
