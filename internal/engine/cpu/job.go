package cpu

import (
	"sync/atomic"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// job takes a few texts through a program, on a team of threads. It keeps its memory for the next.
type job struct {
	*Program
	texts tensor.Batch
	// textOf gives each token's text.
	textOf []int
	// kept holds the tokens of each type, if the program tells them apart.
	kept [2]part
	// slots are cut from memory.
	memory []float32
	slots  [][]float32
	// seed decides what dropout drops.
	seed    uint64
	tracing tracing

	workers []*worker
	relay
}

// part lists the tokens of one type, and where each text's end among them.
type part struct{ tokens, ends []int }

func (p *part) find(b *tensor.Batch, which int32) {
	p.tokens, p.ends = p.tokens[:0], p.ends[:0]
	for text := range b.Ends {
		for token, end := b.Span(text); token < end; token++ {
			if b.Types[token] == which {
				p.tokens = append(p.tokens, token)
			}
		}
		p.ends = append(p.ends, len(p.tokens))
	}
}

// worker is one thread of a team, with its scratch memory.
type worker struct {
	kernel.Worker
	*job
	// help is made once, as starting a goroutine on a method would allocate each time.
	help      func()
	helping   atomic.Bool
	attention attentionScratch
	turns     turns
	lstm      lstmScratch
	memo      memoScratch
	// spare holds a few rows for whichever step is running.
	spare, tracingRows []float32
	// blank is never written.
	blank  []float32
	packed kernel.Weights
	adam   kernel.Adam
}

func (w *worker) zeros(n int) []float32 { return kernel.Grown(&w.blank, n) }

func newJob(p *Program) *job { return &job{Program: p, slots: make([][]float32, len(p.slots))} }

// load copies a range of a batch's texts.
func (j *job) load(b *tensor.Batch, from, to int) {
	j.texts.Reset()
	j.texts.AppendTexts(b, from, to)
	j.textOf = j.textOf[:0]
	for text, end := range j.texts.Ends {
		for len(j.textOf) < end {
			j.textOf = append(j.textOf, text)
		}
	}
	for which := 0; j.limits.parts && which < len(j.kept); which++ {
		j.kept[which].find(&j.texts, int32(which))
	}
}

// span gives the range of a text's tokens among rows of tokens.
func (j *job) span(r tensor.Rows, text int) (from, to int) {
	if r.Kind == tensor.Part {
		return (&tensor.Batch{Ends: j.kept[r.At].ends}).Span(text)
	}
	return j.texts.Span(text)
}

// count is the number of rows of a kind.
func (j *job) count(r tensor.Rows) int {
	switch r.Kind {
	case tensor.Tokens:
		return len(j.texts.IDs)
	case tensor.Part:
		return len(j.kept[r.At].tokens)
	case tensor.Asked:
		return len(j.texts.Answers)
	case tensor.Fixed:
		return r.Count
	}
	return len(j.texts.Ends)
}

// within gives the rows that belong to a text, and the position of the first of them.
func (j *job) within(r tensor.Rows, text int) (from, to, position int) {
	start, end := j.texts.Span(text)
	switch {
	case r.Kind == tensor.Tokens:
		return start, end, 0
	case r.At < 0:
		return text, text + 1, max(end-start+r.At, 0)
	}
	return text, text + 1, r.At
}

// position is where a row's token stands in its text.
func (j *job) position(r tensor.Rows, row int) int {
	text := row
	if r.Kind == tensor.Tokens {
		text = j.textOf[row]
	}
	from, _, position := j.within(r, text)
	return position + row - from
}

func (j *job) matrix(v *value) kernel.Matrix {
	if v.constant != nil {
		return kernel.Matrix{Data: v.constant, Stride: v.stride}
	}
	return kernel.Matrix{Data: j.slots[v.slot], Stride: v.stride}
}

// layOut gives each slot room for the loaded texts.
func (j *job) layOut() {
	size := func(s shape) int { return (j.count(s.rows) + kernel.SpareRows) * s.stride }
	total := 0
	for _, s := range j.Program.slots {
		total += size(s)
	}
	if total > len(j.memory) {
		j.memory = kernel.Aligned(total + total/4)
	}
	rest := j.memory
	for i, s := range j.Program.slots {
		j.slots[i], rest = rest[:size(s)], rest[size(s):]
	}
}
