package learn

import (
	"slices"

	"golang.org/x/sys/cpu"

	"github.com/tameez/tameez/internal/engine/kernel"
)

// shard learns from its share of a round, on its own copies of rows.
type shard struct {
	*sampler
	spans  []span
	random dice
	rate   float32

	// copied is the rows of the table that this round needs, and copies says where in memory each of them is.
	copied rowSet
	copies []*float32
	memory []float32

	// kept is the words left after thinning, targets their output rows, and ends the ends of their texts.
	kept    []int32
	targets []*float32
	ends    []int
	// noise is the output rows to draw negatives from. They are those of the kept words, and so need no more copies.
	noise []*float32

	contest kernel.Contest
	rows    []*float32
	// hidden is a mean of rows, and before what it was until it was trained.
	hidden, before []float32
	onlyHidden     [1]*float32

	_ cpu.CacheLinePad
}

func newShard(r *sampler) *shard {
	rows := len(r.table.Data) / r.table.Stride
	hidden := kernel.Aligned(r.table.Stride)
	return &shard{
		sampler: r, copied: make(rowSet, (rows+63)/64), copies: make([]*float32, rows),
		hidden: hidden, before: kernel.Aligned(r.table.Stride), onlyHidden: [1]*float32{&hidden[0]},
	}
}

func (s *shard) run(learn func(s *shard, from, to int)) {
	s.thin()
	s.copyRows()
	s.fillNoise()
	from := 0
	for _, to := range s.ends {
		if to-from > 1 {
			learn(s, from, to)
		}
		from = to
	}
}

// thin writes every word and counts only those that stay, as a branch could not be foretold.
func (s *shard) thin() {
	s.kept, s.ends = s.kept[:0], s.ends[:0]
	random, odds := s.random, s.odds
	for _, text := range s.spans {
		words, count := s.Words[text.from:text.to], len(s.kept)
		kept := slices.Grow(s.kept, len(words))[:count+len(words)]
		for _, word := range words {
			if kept[count] = word; uint32(random.next()) <= odds[word].keep {
				count++
			}
		}
		s.kept, s.ends = kept[:count], append(s.ends, count)
	}
	s.random = random
}

// copyRows goes in the table's order, so that memory is read and written as streams, here and in reconciling.
func (s *shard) copyRows() {
	clear(s.copied)
	for _, word := range s.kept {
		s.copied.add(s.outputs + int(word))
	}
	for row := range s.copied.from(s.outputs) {
		for _, part := range s.parts.of(int32(row - s.outputs)) {
			s.copied.add(int(part))
		}
	}
	stride := s.table.Stride
	if size := s.copied.count() * stride; size > len(s.memory) {
		s.memory = kernel.Aligned(size + size/8)
	}
	free := s.memory
	for row := range s.copied.from(0) {
		s.copies[row] = &s.table.Row(row)[0]
		s.Kernels.MeanOfRows(free[:stride], s.copies[row:row+1]) // faster than copy, on memory that is not cached
		s.copies[row], free = &free[0], free[stride:]
	}
	s.targets = appendCopies(s.targets[:0], s.copies[s.outputs:], s.kept)
}

func appendCopies(dst, copies []*float32, rows []int32) []*float32 {
	for _, row := range rows {
		dst = append(dst, copies[row])
	}
	return dst
}

// inputs gives the copies of some input rows, in memory that the next call uses again.
func (s *shard) inputs(rows []int32) []*float32 {
	s.rows = appendCopies(s.rows[:0], s.copies, rows)
	return s.rows
}

// fillNoise lists each kept word as often as its noise asks, twice on average.
func (s *shard) fillNoise() {
	const atOnce = 4
	var total float64
	for _, word := range s.kept {
		total += float64(s.odds[word].noise)
	}
	size := 2 * len(s.kept)
	noise := slices.Grow(s.noise[:0], size+atOnce)[:size+atOnce]
	scale, due, filled := float64(size)/total, 0.5, 0
	for i, word := range s.kept {
		due += float64(s.odds[word].noise) * scale
		// The next word writes over what is too much, and most words need only one pass.
		row, end := s.targets[i], min(int(due), size)
		for at := filled; at == filled || at < end; at += atOnce {
			*(*[atOnce]*float32)(noise[at:]) = [...]*float32{row, row, row, row}
		}
		filled = end
	}
	s.noise = noise[:filled]
}

// window draws the range of a word's context, within a text of so many words. It includes the word.
func (s *shard) window(centre, words int) (from, to int) {
	reach := 1 + s.random.below(s.Window)
	return max(centre-reach, 0), min(centre+reach+1, words)
}

// contrast teaches each of the inputs to tell the target from one set of negatives.
func (s *shard) contrast(inputs []*float32, target *float32) {
	c, random, noise, rate := &s.contest, s.random, s.noise, s.rate
	c.Outputs[0], c.Labels[0], c.Rates[0] = target, 1, rate
	for first, left := 1, s.Negatives; left > 0; first, c.Labels[0] = 0, 0 {
		for i := first; i < kernel.Rivals; i++ {
			negative := noise[random.below(len(noise))]
			c.Outputs[i], c.Rates[i] = negative, rate
			if left--; left < 0 || negative == target {
				c.Rates[i] = 0
			}
		}
		s.Kernels.Contrast(inputs, s.table.Stride, c)
	}
	s.random = random
}
