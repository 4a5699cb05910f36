package metric

import (
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model"
)

// Summary holds the overall figures. Of two classes, precision, recall, specificity, F1 and
// AUC are the positive class's; otherwise they are plain means over the labels.
type Summary struct {
	Accuracy         Figure `json:"accuracy"`
	BalancedAccuracy Figure `json:"balanced_accuracy"`
	Precision        Figure `json:"precision"`
	Recall           Figure `json:"recall"`
	Specificity      Figure `json:"specificity"`
	F1               Figure `json:"f1"`
	MacroF1          Figure `json:"macro_f1"`
	WeightedF1       Figure `json:"weighted_f1"`
	AUC              Figure `json:"auc"`
	ECE              Figure `json:"ece"`
}

// Names lists a summary's figures as JSON calls them, in the order of Figures.
var Names = []string{"accuracy", "balanced_accuracy", "precision", "recall", "specificity", "f1", "macro_f1", "weighted_f1", "auc", "ece"}

// Title words one of Names for a reader.
func Title(name string) string {
	return strings.NewReplacer("_", " ", "f1", "F1", "auc", "AUC", "ece", "calibration error").Replace(name)
}

// Figures lists the summary in the order of Names.
func (s Summary) Figures() []Figure {
	return []Figure{s.Accuracy, s.BalancedAccuracy, s.Precision, s.Recall, s.Specificity, s.F1, s.MacroF1, s.WeightedF1, s.AUC, s.ECE}
}

// Label holds one label's figures, against all the others.
type Label struct {
	Support     int    `json:"support"`
	Predicted   int    `json:"predicted"`
	Precision   Figure `json:"precision"`
	Recall      Figure `json:"recall"`
	Specificity Figure `json:"specificity"`
	F1          Figure `json:"f1"`
	AUC         Figure `json:"auc"`
	// Intervals covers precision, recall and f1.
	Intervals map[string]Interval `json:"intervals"`
}

// Sheet holds a model's answers beside the truth, ready to be measured many times.
type Sheet struct {
	// Progress, if set, hears of each resample, from several goroutines at once.
	Progress func(done, total int)
	// Groups, if set, lists rows that are resampled together, such as those of one author.
	Groups [][]int

	task model.Task
	// questions has one for each label.
	questions []Question
	// confidence asks, of many classes, whether the top score's class is the true one.
	confidence Question
	// right says which rows have every label right.
	right []bool
	// truths and guesses are each row's class; nil for several labels.
	truths, guesses []int

	weights []float64
	// shares is the prevalence that each question is restated for, or zero.
	shares []float64
}

// NewSheet compares scores, and the labels that a decision makes of them, with targets.
// A prevalence other than zero makes every figure hold for traffic in which that share of
// rows deserves an alarm. Of several labels, each is restated for that share on its own.
func NewSheet(task model.Task, decision model.Decision, scores, targets model.Matrix, prevalence float64) *Sheet {
	rows := scores.Rows()
	s := &Sheet{
		task:      task,
		questions: make([]Question, len(task.Labels)),
		right:     slices.Repeat([]bool{true}, rows),
		weights:   slices.Repeat([]float64{1}, rows),
		shares:    make([]float64, len(task.Labels)),
	}
	for r := 0; r < rows && task.Kind != model.SeveralLabels; r++ {
		row := scores.Row(r)
		s.truths, s.guesses = append(s.truths, task.Class(targets.Row(r))), append(s.guesses, decision.Label(task, row))
		if task.Kind == model.ManyClasses {
			top := task.Class(row)
			s.confidence = append(s.confidence, Case{Score: row[top], Row: int32(r), Truth: top == s.truths[r]})
		}
	}
	for label := range s.questions {
		cases := make([]Case, 0, rows)
		for r := range rows {
			c := Case{Score: task.Score(scores.Row(r), label), Row: int32(r)}
			switch {
			case s.truths != nil:
				c.Truth, c.Guess = s.truths[r] == label, s.guesses[r] == label
			case model.Known(targets.At(r, label)):
				c.Truth, c.Guess = task.Holds(targets.Row(r), label), decision.Passes(scores.Row(r), label)
			default:
				continue
			}
			cases, s.right[r] = append(cases, c), s.right[r] && c.Truth == c.Guess
		}
		s.questions[label] = NewQuestion(cases)
	}
	if prevalence != 0 {
		s.restate(prevalence)
	}
	return s
}

// Rows is the number of rows.
func (s *Sheet) Rows() int { return len(s.weights) }

func (s *Sheet) restate(prevalence float64) {
	if s.task.Kind == model.SeveralLabels {
		s.shares = slices.Repeat([]float64{prevalence}, len(s.shares))
		return
	}
	alarm := s.task.Alarms()[0]
	question := s.questions[alarm.Output]
	if alarm.Inverse {
		prevalence = 1 - prevalence
	}
	yes, no := question.measure(s.weights, 0).reweighting(prevalence)
	for _, c := range question {
		s.weights[c.Row] *= [2]float64{no, yes}[bit(c.Truth)]
	}
}

// Summary measures the overall figures.
func (s *Sheet) Summary() Summary { return s.summarise(s.weights, func(outcome) {}) }

// mean averages the figures that are defined.
type mean struct{ sum, weight float64 }

func (m *mean) add(f Figure, weight float64) {
	if f.Defined() {
		m.sum, m.weight = m.sum+weight*float64(f), m.weight+weight
	}
}

func (m *mean) figure() Figure { return Figure(m.sum / m.weight) }

func (s *Sheet) summarise(weights []float64, eachLabel func(outcome)) Summary {
	var accuracy, balanced, precision, recall, specificity, f1, macroF1, weightedF1, auc, ece mean
	for r, right := range s.right {
		accuracy.add(Figure(bit(right)), weights[r])
	}
	for label, question := range s.questions {
		o := question.measure(weights, s.shares[label])
		eachLabel(o)
		// scikit-learn leaves out a class that is neither true of any row nor guessed.
		present := float64(bit(o.Positives()+o.Flagged() > 0 || s.task.Kind == model.SeveralLabels && len(question) > 0))
		macroF1.add(o.F1(), present)
		weightedF1.add(o.F1(), o.Positives())
		if s.task.Kind != model.SeveralLabels {
			balanced.add(o.Recall(), float64(bit(o.Positives() > 0)))
		} else if o.Positives() > 0 && o.Negatives() > 0 {
			balanced.add((o.Recall()+o.Specificity())/2, 1)
		}
		if s.task.Kind == model.TwoClasses {
			present = float64(bit(label == 0))
		}
		precision.add(o.Precision(), present)
		recall.add(o.Recall(), present)
		specificity.add(o.Specificity(), present)
		f1.add(o.F1(), present)
		auc.add(o.auc, present)
		ece.add(o.ece, present)
	}
	summary := Summary{accuracy.figure(), balanced.figure(), precision.figure(), recall.figure(), specificity.figure(),
		f1.figure(), macroF1.figure(), weightedF1.figure(), auc.figure(), ece.figure()}
	if s.task.Kind == model.ManyClasses {
		summary.ECE = s.confidence.measure(weights, 0).ece
	}
	return summary
}

// Counts gives a label's outcome, restated for the sheet's prevalence.
func (s *Sheet) Counts(label int) Counts {
	return s.questions[label].measure(s.weights, s.shares[label]).Counts
}

// plainCounts gives a label's outcome in rows.
func (s *Sheet) plainCounts(label int) Counts {
	return s.questions[label].measure(slices.Repeat([]float64{1}, len(s.right)), 0).Counts
}

// Confusion counts rows by true class, then by answer. Of several labels it gives
// each label's "tp", "fp", "fn" and "tn".
func (s *Sheet) Confusion() map[string]map[string]int {
	confusion := map[string]map[string]int{}
	for i, name := range s.task.Labels {
		if s.truths == nil {
			c := s.plainCounts(i)
			confusion[name] = map[string]int{"tp": int(c.TruePositives), "fp": int(c.FalsePositives), "fn": int(c.FalseNegatives), "tn": int(c.TrueNegatives)}
			continue
		}
		confusion[name] = map[string]int{}
		for _, answer := range s.task.Labels {
			confusion[name][answer] = 0
		}
	}
	for r, truth := range s.truths {
		confusion[s.task.Labels[truth]][s.task.Labels[s.guesses[r]]]++
	}
	return confusion
}
