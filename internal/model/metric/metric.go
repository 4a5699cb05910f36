// Package metric measures scores and labels against the truth, as scikit-learn defines it.
package metric

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// Figure is a measurement. One that the rows leave undefined is NaN, and null in JSON.
type Figure float64

// Undefined is the Figure that cannot be measured.
var Undefined = Figure(math.NaN())

// Defined reports whether the figure could be measured.
func (f Figure) Defined() bool { return !math.IsNaN(float64(f)) }

// String gives three decimal places, or a dash.
func (f Figure) String() string {
	if !f.Defined() {
		return "-"
	}
	return strconv.FormatFloat(float64(f), 'f', 3, 64)
}

// Percent gives a share to one decimal place, or a dash.
func (f Figure) Percent() string {
	if !f.Defined() {
		return f.String()
	}
	return strconv.FormatFloat(100*float64(f), 'f', 1, 64) + "%"
}

// MarshalJSON writes a number or null.
func (f Figure) MarshalJSON() ([]byte, error) {
	if !f.Defined() {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, float64(f), 'f', -1, 64), nil
}

// UnmarshalJSON reads a number or null.
func (f *Figure) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		*f = Undefined
		return nil
	}
	n, err := strconv.ParseFloat(string(data), 64)
	*f = Figure(n)
	return err
}

// Case is one row's answer to a yes-or-no question.
type Case struct {
	Score        float64
	Row          int32
	Truth, Guess bool
}

// Question is the cases of one yes-or-no question, by rising score.
type Question []Case

// NewQuestion sorts cases into a question.
func NewQuestion(cases []Case) Question {
	slices.SortFunc(cases, func(a, b Case) int { return cmp.Or(cmp.Compare(a.Score, b.Score), cmp.Compare(a.Row, b.Row)) })
	return cases
}

// Counts is the outcome of a question, in weighted rows.
type Counts struct {
	TruePositives, FalsePositives, FalseNegatives, TrueNegatives float64
}

// ratio is zero where there is nothing to divide by, as in scikit-learn.
func ratio(part, whole float64) Figure {
	if whole == 0 {
		return 0
	}
	return Figure(part / whole)
}

// Positives is the weight of the rows that truly are a yes.
func (c Counts) Positives() float64 { return c.TruePositives + c.FalseNegatives }

// Negatives is the weight of the rows that truly are a no.
func (c Counts) Negatives() float64 { return c.TrueNegatives + c.FalsePositives }

// Flagged is the weight of the rows that were answered yes.
func (c Counts) Flagged() float64 { return c.TruePositives + c.FalsePositives }

// Precision is the share of flagged rows that are positive.
func (c Counts) Precision() Figure { return ratio(c.TruePositives, c.Flagged()) }

// Recall is the share of positive rows that are flagged.
func (c Counts) Recall() Figure { return ratio(c.TruePositives, c.Positives()) }

// Specificity is the share of negative rows that are not flagged.
func (c Counts) Specificity() Figure { return ratio(c.TrueNegatives, c.Negatives()) }

// FalseAlarms is the share of negative rows that are flagged.
func (c Counts) FalseAlarms() Figure { return ratio(c.FalsePositives, c.Negatives()) }

// F1 is the harmonic mean of precision and recall.
func (c Counts) F1() Figure { return ratio(2*c.TruePositives, c.Flagged()+c.Positives()) }

// At restates the counts for traffic of which the given share is positive.
// A prevalence of zero leaves them as they are.
func (c Counts) At(prevalence float64) Counts {
	yes, no := c.reweighting(prevalence)
	return Counts{yes * c.TruePositives, no * c.FalsePositives, yes * c.FalseNegatives, no * c.TrueNegatives}
}

func (c Counts) reweighting(prevalence float64) (yes, no float64) {
	if prevalence == 0 || c.Positives() == 0 || c.Negatives() == 0 {
		return 1, 1
	}
	total := c.Positives() + c.Negatives()
	return prevalence * total / c.Positives(), (1 - prevalence) * total / c.Negatives()
}

// calibrationBins is the number of equal bins behind the calibration error.
const calibrationBins = 15

// outcome is all that one pass over a question gives.
type outcome struct {
	Counts
	auc, ece Figure
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// measure weighs each row as given, then restates the result for a prevalence, if not zero.
func (q Question) measure(weights []float64, prevalence float64) outcome {
	var cells [2][2]float64              // by truth, then guess
	var gaps [calibrationBins][2]float64 // score less truth, by bin, then truth
	var tied [2]float64
	var negativesBelow, ordered float64
	for i, c := range q {
		weight, truth := weights[c.Row], bit(c.Truth)
		cells[truth][bit(c.Guess)] += weight
		gaps[min(int(c.Score*calibrationBins), calibrationBins-1)][truth] += weight * (c.Score - float64(truth))
		if tied[truth] += weight; i+1 == len(q) || q[i+1].Score != c.Score {
			ordered += tied[1] * (negativesBelow + tied[0]/2) // a tie is half right
			negativesBelow, tied = negativesBelow+tied[0], [2]float64{}
		}
	}
	counts := Counts{cells[1][1], cells[0][1], cells[1][0], cells[0][0]}
	yes, no := counts.reweighting(prevalence)
	gap := 0.0
	for _, bin := range gaps {
		gap += math.Abs(no*bin[0] + yes*bin[1])
	}
	return outcome{
		Counts: counts.At(prevalence),
		auc:    Figure(ordered / (counts.Positives() * counts.Negatives())),
		ece:    Figure(gap / (counts.Positives() + counts.Negatives())),
	}
}

// Cut is what a threshold does.
type Cut struct {
	Threshold float64
	Counts
}

// Cuts gives the outcome of flagging from each distinct score upward, by falling score.
func (q Question) Cuts() []Cut {
	var counts Counts
	for _, c := range q {
		counts.FalseNegatives += float64(bit(c.Truth))
		counts.TrueNegatives += float64(bit(!c.Truth))
	}
	cuts := []Cut{{math.Inf(1), counts}}
	for i, c := range slices.Backward(q) {
		if c.Truth {
			counts.TruePositives, counts.FalseNegatives = counts.TruePositives+1, counts.FalseNegatives-1
		} else {
			counts.FalsePositives, counts.TrueNegatives = counts.FalsePositives+1, counts.TrueNegatives-1
		}
		if i == 0 || q[i-1].Score != c.Score {
			cuts = append(cuts, Cut{c.Score, counts})
		}
	}
	return cuts
}
