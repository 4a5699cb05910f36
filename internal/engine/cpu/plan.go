package cpu

import (
	"slices"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// shape is the room that a value takes.
type shape struct {
	rows   tensor.Rows
	stride int
}

// value is a tensor's place in memory. A float32 row is padded to its stride with zeros.
type value struct {
	shape
	width int
	// It lies in one of a job's slots, unless it is a constant.
	slot     int
	constant []float32
}

func newValue(rows tensor.Rows, width int, format kernel.Format) *value {
	return &value{shape: shape{rows, format.Stride(width)}, width: width}
}

// split is how a step's work is shared out.
type split int

const (
	// byRows makes each row from the same row of the inputs.
	byRows split = iota
	// byColumns shares out the blocks of columns of a stage's linear layers as one stretch.
	byColumns
	byUnits
	byTexts
	// byWalks shares out the texts of a stage's LSTMs as one stretch.
	byWalks
)

// step makes a value, or several, or adds to the gradient of a weight.
type step struct {
	in    []*value
	out   *value
	also  []*value
	split split
	// units is the number of blocks of columns, or of heads.
	units int
	// inPlace is the result, if any, that may be written over an input.
	inPlace *value
	// number tells one step's dropout from another's.
	number int
	// balance is set for a step that encodes in int8 with one.
	balance *balance
	// run does a range of rows, texts or units.
	run func(w *worker, from, to int)
}

func (s *step) results() []*value {
	if s.out == nil {
		return s.also
	}
	return append([]*value{s.out}, s.also...)
}

// stage is steps between which threads need not wait for one another. Steps by rows are fused:
// a few rows pass through them all, such as add, norm and encode, while in the nearest cache.
type stage []*step

func (s stage) admits(next *step) bool {
	switch {
	case next.split != s[0].split:
		return false
	case next.split == byRows:
		return next.out.rows == s[0].out.rows
	}
	return !slices.ContainsFunc(s, next.reads)
}

func (s *step) reads(other *step) bool {
	return slices.ContainsFunc(other.results(), func(v *value) bool { return slices.Contains(s.in, v) })
}

// pairWalks brings the two directions of an LSTM into one stage. Each thread then reads only
// one's weights, and multiplies them with twice as many texts.
func pairWalks(steps []*step) []*step {
	steps = slices.Clone(steps)
	for i := 0; i < len(steps); i++ {
		for j := i + 1; steps[i].split == byWalks && j < len(steps); j++ {
			if steps[j].split != byWalks {
				continue
			}
			if needed, rest := neededBy(steps[j], steps[i:j]); rest != nil && rest[0] == steps[i] {
				copy(steps[i:], slices.Concat(needed, rest[:1], steps[j:j+1], rest[1:]))
				i += len(needed) + 1
				break
			}
		}
	}
	return steps
}

// neededBy parts some steps into those that lead to a later one, and the rest.
func neededBy(last *step, steps []*step) (needed, rest []*step) {
	for _, s := range slices.Backward(steps) {
		if last.reads(s) || slices.ContainsFunc(needed, func(later *step) bool { return later.reads(s) }) {
			needed = append(needed, s)
		} else {
			rest = append(rest, s)
		}
	}
	slices.Reverse(needed)
	slices.Reverse(rest)
	return needed, rest
}

func fuse(steps []*step) (stages []stage) {
	for _, s := range steps {
		if last := len(stages) - 1; last >= 0 && stages[last].admits(s) {
			stages[last] = append(stages[last], s)
		} else {
			stages = append(stages, stage{s})
		}
	}
	return stages
}

// assignSlots lets values share memory once they are no longer read, the latest freed first,
// so that every layer works in the same few warm buffers.
func assignSlots(stages []stage, out *value) (slots []shape) {
	lastReader := map[*value]*step{}
	for _, s := range slices.Concat(stages...) {
		for _, in := range s.in {
			lastReader[in] = s
		}
	}
	delete(lastReader, out)
	free := map[shape][]int{}
	for _, stage := range stages {
		var ended []*value
		for _, s := range stage {
			unplaced := s.results()
			for i, in := range s.in {
				switch {
				case lastReader[in] != s || in.constant != nil || slices.Index(s.in, in) < i:
				case slices.Contains(unplaced, s.inPlace) && in.shape == s.inPlace.shape:
					s.inPlace.slot, unplaced = in.slot, slices.DeleteFunc(unplaced, func(v *value) bool { return v == s.inPlace })
				default:
					ended = append(ended, in)
				}
			}
			for _, v := range unplaced {
				if spare := free[v.shape]; len(spare) > 0 {
					v.slot, free[v.shape] = spare[len(spare)-1], spare[:len(spare)-1]
				} else {
					v.slot, slots = len(slots), append(slots, v.shape)
				}
			}
		}
		for _, v := range ended { // not before, as another thread may be at an earlier step
			free[v.shape] = append(free[v.shape], v.slot)
		}
	}
	return slots
}
