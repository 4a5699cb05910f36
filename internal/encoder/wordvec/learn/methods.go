package learn

import "context"

// SkipGram has each word of a window predict its centre. The window shares its negatives.
func (t *Task) SkipGram(ctx context.Context) ([]float32, error) {
	return t.sample(ctx, t.wholeWords(), func(s *shard, from, to int) { s.eachContext(from, to, s.contrast) })
}

// CBOW has the mean of a window predict its centre.
func (t *Task) CBOW(ctx context.Context) ([]float32, error) {
	return t.sample(ctx, t.wholeWords(), func(s *shard, from, to int) {
		s.eachContext(from, to, func(inputs []*float32, target *float32) {
			s.contrast(s.compose(inputs), target)
			s.Kernels.MoveRows(inputs, s.before, s.hidden)
		})
	})
}

// FastText has the mean of a word's parts, which are among so many rows, predict each word of its window.
func (t *Task) FastText(ctx context.Context, rows int, appendParts func(dst []int32, word int32) []int32) ([]float32, error) {
	return t.sample(ctx, t.newParts(rows, appendParts), func(s *shard, from, to int) {
		targets := s.targets[from:to]
		for centre, word := range s.kept[from:to] {
			inputs := s.inputs(s.parts.of(word))
			hidden := s.compose(inputs)
			first, end := s.window(centre, len(targets))
			for i := first; i < end; i++ {
				if i != centre {
					s.contrast(hidden, targets[i])
				}
			}
			s.Kernels.MoveRows(inputs, s.before, s.hidden)
		}
	})
}

// eachContext calls learn with the input rows around each word of a text, and the word's output row.
func (s *shard) eachContext(from, to int, learn func(inputs []*float32, target *float32)) {
	inputs := s.inputs(s.kept[from:to])
	for centre, target := range s.targets[from:to] {
		first, end := s.window(centre, len(inputs))
		// The first word stands in the centre's place for a while, which leaves the context in one piece.
		own := inputs[centre]
		inputs[centre] = inputs[first]
		learn(inputs[first+1:end], target)
		inputs[centre] = own
	}
}

// compose sets hidden and before to the mean of some rows, and gives hidden as a list of one row.
func (s *shard) compose(rows []*float32) []*float32 {
	s.Kernels.MeanOfRows(s.hidden, rows)
	copy(s.before, s.hidden)
	return s.onlyHidden[:]
}
