package learn

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/model"
)

func drawTexts(t *rapid.T) Texts {
	const words = 40
	texts := Texts{Counts: make([]int, words)}
	for _, text := range rapid.SliceOfN(rapid.SliceOfN(rapid.Int32Range(0, words-1), 0, 30), 1, 10).Draw(t, "texts") {
		for _, word := range text {
			texts.Counts[word]++
		}
		texts.Words = append(texts.Words, text...)
		texts.Ends = append(texts.Ends, len(texts.Words))
	}
	return texts
}

func plainCounts(t *Task) map[[2]int32]float64 {
	counts, from := map[[2]int32]float64{}, 0
	for _, to := range t.Ends {
		for i := from; i < to; i++ {
			for j := from; j < to; j++ {
				if distance := max(i-j, j-i); distance > 0 && distance <= t.Window && t.Words[i] <= t.Words[j] {
					counts[[2]int32{t.Words[i], t.Words[j]}] += 1 / float64(distance)
				}
			}
		}
		from = to
	}
	return counts
}

func TestTheCommonestPairsAreCountedUpToALimit(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		told, limit := false, rapid.SampledFrom([]int{10, 1000}).Draw(t, "limit")
		task := &Task{Job: model.Job{Note: func(string) { told = true }}, Texts: drawTexts(t), Window: rapid.IntRange(1, 8).Draw(t, "window")}
		found, err := task.countPairs(ctx, limit)
		if err != nil {
			t.Fatal(err)
		}
		left, rarest := plainCounts(task), math.Inf(1)
		all := len(left)
		for cell := range groups * groups {
			for _, p := range found[cell/groups][cell%groups] {
				want := left[[2]int32{p.a, p.b}]
				if int(p.b%groups*groups+p.a%groups) != cell || math.Abs(float64(logOf(p.level))-math.Log(want)) > 0.004 {
					t.Fatalf("%v is in cell %d, and its count should be %v", p, cell, want)
				}
				rarest = min(rarest, want)
				delete(left, [2]int32{p.a, p.b})
			}
		}
		if all-len(left) > limit || told != (all > limit) || told != (len(left) > 0) {
			t.Fatalf("%d of %d pairs are left out, and it was told: %v", len(left), all, told)
		}
		for words, count := range left {
			if count > rarest {
				t.Fatalf("%v, counted %v, is left out for a pair counted %v", words, count, rarest)
			}
		}
	})
}

func TestThinningAndNegativesFollowWord2Vec(t *testing.T) {
	task := &Task{Kernels: kernel.Runnable()[0], Width: 1, Sample: 0.04, Texts: Texts{Counts: []int{8100, 1600, 256, 44}, Ends: []int{10_000}}}
	for word, count := range task.Counts {
		task.Words = append(task.Words, slices.Repeat([]int32{int32(word)}, count)...)
	}
	s := newShard(&sampler{Task: task, table: task.newTable(8, 0, 0), outputs: 4, parts: task.wholeWords(), odds: task.odds()})
	s.spans = task.spans()
	s.run(func(*shard, int, int) {})
	wantKept, wantNoise := []float64{2200, 1200, 256, 44}, []float64{0.719, 0.213, 0.0539, 0.0144}
	for word := range task.Counts {
		uses := func(rows []*float32) float64 {
			return float64(len(slices.DeleteFunc(slices.Clone(rows), func(row *float32) bool { return row != s.copies[4+word] })))
		}
		kept, noise := uses(s.targets), uses(s.noise)/float64(len(s.noise))
		if math.Abs(kept/wantKept[word]-1) > 0.06 || math.Abs(noise/wantNoise[word]-1) > 0.06 {
			t.Errorf("word %d is kept %v times, and is %.3f of the negatives", word, kept, noise)
		}
	}
}
