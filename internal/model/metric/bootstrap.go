package metric

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/tameez/tameez/internal/parallel"
)

// Interval is the lower and upper end of a 95% interval.
type Interval [2]Figure

// String gives both ends, or a dash.
func (i Interval) String() string {
	if !i[0].Defined() {
		return i[0].String()
	}
	return i[0].String() + " to " + i[1].String()
}

// labelNames lists the figures of a label that get an interval.
var labelNames = []string{"precision", "recall", "f1"}

// Draws holds the figures of each resample of a sheet's rows: the summary's, then each label's.
type Draws [][]Figure

// Draw resamples the rows. Sheets of the same rows get the same resamples from the same
// stream, so their draws can be compared in pairs, and a second run gives the same numbers.
func (s *Sheet) Draw(ctx context.Context, stream uint64, threads int) (Draws, error) {
	// Large files have narrow intervals, which need fewer resamples to be right to three places.
	const most, fewest, rowBudget = 1000, 100, 3_000_000
	samples := make(Draws, min(max(rowBudget/s.Rows(), fewest), most))
	var done atomic.Int64
	parallel.For(threads, len(samples), 25, func(from, to int) {
		weights := make([]float64, s.Rows())
		for i := from; i < to && ctx.Err() == nil; i++ {
			clear(weights)
			random := rand.New(rand.NewPCG(uint64(i), 0x5eed+stream))
			s.resample(weights, random)
			var ofLabels []Figure
			summary := s.summarise(weights, func(o outcome) { ofLabels = append(ofLabels, o.Precision(), o.Recall(), o.F1()) })
			samples[i] = append(summary.Figures(), ofLabels...)
			if s.Progress != nil {
				s.Progress(int(done.Add(1)), len(samples))
			}
		}
	})
	return samples, ctx.Err()
}

func (s *Sheet) resample(weights []float64, random *rand.Rand) {
	for range s.Groups {
		for _, r := range s.Groups[random.IntN(len(s.Groups))] {
			weights[r] += s.weights[r]
		}
	}
	for i := 0; s.Groups == nil && i < len(weights); i++ {
		r := random.IntN(len(weights))
		weights[r] += s.weights[r]
	}
}

// Intervals gives a percentile interval for each figure of the summary, by name.
func (d Draws) Intervals() map[string]Interval { return percentiles(d, 0, Names) }

// Bootstrap gives the summary's intervals, and measures each label that some row says something about.
func (s *Sheet) Bootstrap(ctx context.Context, threads int) (map[string]Interval, map[string]Label, error) {
	samples, err := s.Draw(ctx, 0, threads)
	if err != nil {
		return nil, nil, err
	}
	labels := map[string]Label{}
	for i, name := range s.task.Labels {
		if o, rows := s.questions[i].measure(s.weights, s.shares[i]), s.plainCounts(i); len(s.questions[i]) > 0 {
			labels[name] = Label{int(rows.Positives()), int(rows.Flagged()), o.Precision(), o.Recall(), o.Specificity(), o.F1(), o.auc,
				percentiles(samples, len(Names)+i*len(labelNames), labelNames)}
		}
	}
	return samples.Intervals(), labels, nil
}

// percentiles reads the intervals of the named figures, which stand in each sample from first on.
func percentiles(samples Draws, first int, names []string) map[string]Interval {
	intervals := map[string]Interval{}
	for i, name := range names {
		var values []Figure
		for _, sample := range samples {
			if sample[first+i].Defined() {
				values = append(values, sample[first+i])
			}
		}
		if intervals[name] = (Interval{Undefined, Undefined}); len(values) > 0 {
			slices.Sort(values)
			tail := len(values) / 40
			intervals[name] = Interval{values[tail], values[len(values)-1-tail]}
		}
	}
	return intervals
}

// Wilson is the 95% score interval of a share.
func Wilson(part, whole float64) Interval {
	const z = 1.959964
	centre := (part + z*z/2) / (whole + z*z)
	margin := z / (whole + z*z) * math.Sqrt(part*(whole-part)/whole+z*z/4)
	return Interval{Figure(max(centre-margin, 0)), Figure(min(centre+margin, 1))}
}
