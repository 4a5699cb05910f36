package tensor

import "slices"

// Batch is some texts, packed: their tokens follow one another with no padding.
type Batch struct {
	IDs, Types []int32
	// Ends gives, for each text, the index after its last token. No text is empty.
	Ends []int
	// Targets holds as many numbers for each text as the graph's Loss takes.
	Targets []float32
	// Answers is in the order of the tokens. A graph that asks needs at least one in each text.
	Answers []Answer
	// Bags, if not nil, lets a negative id stand for the mean of some rows, or for zeros.
	Bags *Bags
}

// Span gives the range of a text's tokens.
func (b *Batch) Span(text int) (from, to int) {
	if text > 0 {
		from = b.Ends[text-1]
	}
	return from, b.Ends[text]
}

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() {
	*b = Batch{b.IDs[:0], b.Types[:0], b.Ends[:0], b.Targets[:0], b.Answers[:0], nil}
}

// AnswersOf gives the range of a text's Answers.
func (b *Batch) AnswersOf(text int) (from, to int) {
	start, end := b.Span(text)
	order := func(a Answer, token int) int { return a.Token - token }
	from, _ = slices.BinarySearchFunc(b.Answers, start, order)
	to, _ = slices.BinarySearchFunc(b.Answers, end, order)
	return from, to
}

// AppendTexts copies a range of another batch's texts to the end of b, which then shares its bags.
func (b *Batch) AppendTexts(other *Batch, from, to int) {
	b.Bags = other.Bags
	start, _ := other.Span(from)
	end, shift, targets := other.Ends[to-1], len(b.IDs)-start, len(other.Targets)/len(other.Ends)
	b.IDs, b.Targets = append(b.IDs, other.IDs[start:end]...), append(b.Targets, other.Targets[from*targets:to*targets]...)
	if len(other.Types) > 0 {
		b.Types = append(b.Types, other.Types[start:end]...)
	}
	for text := from; text < to; text++ {
		b.Ends = append(b.Ends, other.Ends[text]+shift)
		first, last := other.AnswersOf(text)
		for _, answer := range other.Answers[first:last] {
			answer.Token += shift
			b.Answers = append(b.Answers, answer)
		}
	}
}

// Bags holds lists of a table's rows, such as those of a word's letters.
type Bags struct {
	rows []int32
	ends []int
}

// Add makes a bag, and gives the id that stands for it, which is negative.
func (b *Bags) Add(rows ...int32) int32 {
	b.rows = append(b.rows, rows...)
	b.ends = append(b.ends, len(b.rows))
	return -int32(len(b.ends))
}

// Holds reports whether an id stands for one of the bags. b may be nil.
func (b *Bags) Holds(id int32) bool { return b != nil && id < 0 && int(^id) < len(b.ends) }

// Of gives the rows that a bag's id stands for.
func (b *Bags) Of(id int32) []int32 {
	if id == -1 {
		return b.rows[:b.ends[0]]
	}
	return b.rows[b.ends[^id-1]:b.ends[^id]]
}

// Reset forgets the bags and keeps their memory.
func (b *Bags) Reset() { b.rows, b.ends = b.rows[:0], b.ends[:0] }
