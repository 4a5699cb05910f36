package window

import (
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// CompileSummary readies a classifier's graph to give what its last layer reads, in place of the logits.
func CompileSummary(logits *tensor.Tensor, weights tensor.Weights, o cpu.Options) (Runner, error) {
	return Compile(logits.In[0], weights, o)
}
