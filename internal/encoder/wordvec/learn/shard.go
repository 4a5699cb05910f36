package learn

import "github.com/tameez/tameez/internal/engine/kernel"

// shard learns from its share of a round, on its own copies of rows.
type shard struct {
	*sampler
	spans  []span
	random dice
	rate   float32

	// copied has a bit for each row of the table, which says whether its entry in copies is of this round.
	copied []uint64
	copies []*float32
	// pages hold the copies, of which there are used.
	pages []kernel.Matrix
	used  int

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
}

const pageRows = 256

func newShard(r *sampler) *shard {
	rows := r.outputs + len(r.Counts)
	hidden := kernel.Aligned(r.table.Stride)
	return &shard{
		sampler: r, copied: make([]uint64, (rows+63)/64), copies: make([]*float32, rows),
		hidden: hidden, before: kernel.Aligned(r.table.Stride), onlyHidden: [1]*float32{&hidden[0]},
	}
}

func (s *shard) has(row int) bool { return s.copied[uint(row)/64]>>(uint(row)%64)&1 != 0 }

// own gives the shard's copy of a row.
func (s *shard) own(row int) *float32 {
	if !s.has(row) {
		s.copyRow(row)
	}
	return s.copies[row]
}

func (s *shard) copyRow(row int) {
	if s.used == len(s.pages)*pageRows {
		s.pages = append(s.pages, kernel.Matrix{Data: kernel.Aligned(pageRows * s.table.Stride), Stride: s.table.Stride})
	}
	values := s.pages[s.used/pageRows].Row(s.used % pageRows)
	copy(values, s.table.Row(row))
	s.copies[row] = &values[0]
	s.copied[row/64] |= 1 << (row % 64)
	s.used++
}

// ownAll gives the copies of some rows, in memory that the next call uses again.
func (s *shard) ownAll(rows []int32) []*float32 {
	s.rows = s.rows[:0]
	for _, row := range rows {
		s.rows = append(s.rows, s.own(int(row)))
	}
	return s.rows
}

func (s *shard) run(learn func(s *shard, from, to int)) {
	clear(s.copied)
	s.used = 0
	s.thin()
	s.fillNoise()
	from := 0
	for _, to := range s.ends {
		if to-from > 1 {
			learn(s, from, to)
		}
		from = to
	}
}

func (s *shard) thin() {
	s.kept, s.targets, s.ends = s.kept[:0], s.targets[:0], s.ends[:0]
	for _, text := range s.spans {
		for _, word := range s.Words[text.from:text.to] {
			if uint32(s.random.next()) <= s.odds[word].keep {
				s.kept, s.targets = append(s.kept, word), append(s.targets, s.own(s.outputs+int(word)))
			}
		}
		s.ends = append(s.ends, len(s.kept))
	}
}

// fillNoise lists each kept word as often as its noise asks, twice on average.
func (s *shard) fillNoise() {
	var total, due float32
	for _, word := range s.kept {
		total += s.odds[word].noise
	}
	scale := float32(2*len(s.kept)) / total
	s.noise = s.noise[:0]
	for i, word := range s.kept {
		for due += s.odds[word].noise * scale; due >= 0.5; due-- {
			s.noise = append(s.noise, s.targets[i])
		}
	}
}

// window draws the range of a word's context, within a text of so many words. It includes the word.
func (s *shard) window(centre, words int) (from, to int) {
	reach := 1 + s.random.below(s.Window)
	return max(centre-reach, 0), min(centre+reach+1, words)
}

// contrast teaches each of the inputs to tell the target from one set of negatives.
func (s *shard) contrast(inputs []*float32, target *float32) {
	c := &s.contest
	c.Outputs[0], c.Labels[0], c.Rates[0] = target, 1, s.rate
	for first, left := 1, s.Negatives; left > 0; first, c.Labels[0] = 0, 0 {
		for i := first; i < kernel.Rivals; i++ {
			c.Outputs[i], c.Rates[i] = s.noise[s.random.below(len(s.noise))], s.rate
			if left--; left < 0 || c.Outputs[i] == target {
				c.Rates[i] = 0
			}
		}
		s.Kernels.Contrast(inputs, s.table.Stride, c)
	}
}
