package gbdt

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/memory"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
)

// check refuses a run that cannot work, or cannot fit in memory.
func check(job model.Job, s Settings, from *Forest, fit, val Data) error {
	if err := s.Validate(); err != nil {
		return err
	}
	width, outputs := fit.X.Width, len(job.Task.Outputs())
	shaped := func(d Data) bool {
		return len(d.X.Data) == d.X.Rows()*width && len(d.Targets.Data) == d.X.Rows()*outputs && (d.Weights == nil || len(d.Weights) == d.X.Rows())
	}
	priced := func(d Data) bool {
		return !slices.ContainsFunc(d.Targets.Data, func(target float64) bool { return target < 0 || target > 1 }) &&
			!slices.ContainsFunc(d.Weights, func(weight float64) bool { return !(weight >= 0 && weight <= 1e20) })
	}
	switch {
	case width < 1 || fit.X.Rows() == 0:
		return errors.New("boosted trees need at least one row and one feature to learn from")
	case !shaped(fit) || !shaped(val):
		return fmt.Errorf("boosted trees need %d features and %d targets in every row", width, outputs)
	case !priced(fit) || !priced(val):
		return errors.New("boosted trees need targets from 0 to 1, and weights from 0 to 1e20")
	case from != nil && (from.width != width || from.outputs != outputs):
		return fmt.Errorf("the trees to go on from have %d features and %d outputs, and these rows have %d and %d", from.width, from.outputs, width, outputs)
	}
	what := fmt.Sprintf("boosting trees on %d rows of %d features", fit.X.Rows(), width)
	return memory.Check(what, s.bytes(fit.X.Rows(), val.X.Rows(), width, outputs, parallel.Threads(job.Threads)))
}

// bytes is about the most memory that a run takes beside its data.
func (s Settings) bytes(fitRows, valRows, width, outputs, threads int) int64 {
	rows, panels := int64(fitRows+valRows), int64(s.panelsFor(width))
	leaves := int64(min(s.Leaves, 1<<min(s.Depth, 12), fitRows/s.LeastRows+1))
	sorting := int64(min(threads, width/lanes+1)) * int64(min(fitRows, edgeRows)) * (lanes + 1) * 4
	bins := (rows+2*int64(unsafe.Sizeof(ruler{})))*int64(width) + int64(fitRows)*panels*lanes
	state := rows * (4*int64(unsafe.Sizeof(kernel.Entry{})) + 16 + 24*int64(outputs))
	histograms := min(leaves, int64(s.Leaves/2+2)) * panels * int64(unsafe.Sizeof(kernel.Histogram{}))
	forest := int64(s.Trees) * int64(outputs) * 2 * leaves * int64(unsafe.Sizeof(node{})+unsafe.Sizeof(fork{}))
	return sorting + bins + state + histograms + forest
}
