package learn

import (
	"context"
	"math"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/memory"
	"github.com/tameez/tameez/internal/parallel"
)

// fullCount is GloVe's x_max, the count from which a pair has its whole weight. GloVe's own 100 is for billions
// of words and would leave most pairs of a small corpus next to none. This gives its demo's 10 at its 17 million.
func (t *Task) fullCount() float64 { return max(3, math.Cbrt(float64(len(t.Words)))/26) }

// glove fits the product of a word's vector and a context's, plus their biases, to the logarithm of their count.
type glove struct {
	*Task
	// table and states have two rows a word: as itself, and as a context.
	table   kernel.Matrix
	states  []rowState
	weights [levels]float32
}

// rowState is a row's bias, and AdaGrad's sums of squared gradients: one for the vector and one for the bias.
type rowState struct{ bias, squares, biasSquares float32 }

// GloVe gives the sum of each word's two vectors.
func (t *Task) GloVe(ctx context.Context) ([]float32, error) {
	pairs, err := t.countPairs(ctx, mostPairs)
	if err != nil {
		return nil, err
	}
	rows := 2 * groups * t.groupSize()
	if err := memory.Check("training word vectors", 6*int64(rows)*int64(t.stride())); err != nil {
		return nil, err
	}
	g := &glove{Task: t, table: t.newTable(rows, rows, 0.5/float32(t.Width)), states: make([]rowState, rows)}
	for level := range g.weights {
		g.weights[level] = float32(min(1, math.Exp(0.75*(float64(logOf(uint16(level)))-math.Log(t.fullCount())))))
	}
	// In a phase, each group meets the one that it adds up to the phase with. So no two meetings share a row.
	for phase := range t.Epochs * groups {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		parallel.For(t.Job.Threads, groups, 1, func(a, _ int) {
			b, random := (phase+groups-a)%groups, newDice(t.Job.Seed, phase*groups+a)
			if a <= b {
				g.fit(pairs[a][b], random)
			}
			if a < b {
				g.fit(pairs[b][a], random)
			}
		})
		t.Job.Report(stage, phase+1, t.Epochs*groups)
	}
	values := make([]float32, 0, len(t.Counts)*t.Width)
	for word := range t.Counts {
		row := t.rowOf(int32(word))
		t.Kernels.Exchange(g.table.Row(row), g.table.Row(row+1), 1, 0)
		values = append(values, g.table.Row(row)[:t.Width]...)
	}
	return values, nil
}

func (t *Task) groupSize() int { return (len(t.Counts) + groups - 1) / groups }

// rowOf keeps a group's rows together, and so out of the cache lines of other threads.
func (t *Task) rowOf(word int32) int { return 2 * (int(word%groups)*t.groupSize() + int(word/groups)) }

func (g *glove) fit(pairs []pair, random dice) {
	shuffle(pairs, random)
	for _, p := range pairs {
		a, b := g.rowOf(p.a), g.rowOf(p.b)
		if g.step(a, b+1, p.level); a != b {
			g.step(b, a+1, p.level)
		}
	}
}

func (g *glove) step(word, context int, level uint16) {
	x, y, p, q := g.table.Row(word), g.table.Row(context), &g.states[word], &g.states[context]
	xy, xx, yy := g.Kernels.Products(x, y)
	miss := g.weights[level] * (logOf(level) - xy - p.bias - q.bias)
	g.Kernels.Exchange(x, y, p.learn(miss, yy/float32(g.Width), float32(g.Rate)), q.learn(miss, xx/float32(g.Width), float32(g.Rate)))
}

// learn moves the bias, and gives the share of the other vector to add to this row's.
func (s *rowState) learn(miss, otherMeanSquare, rate float32) float32 {
	s.squares += miss * miss * otherMeanSquare
	s.biasSquares += miss * miss
	s.bias += rate * miss / float32(math.Sqrt(float64(1+s.biasSquares)))
	return rate * miss / float32(math.Sqrt(float64(1+s.squares)))
}
