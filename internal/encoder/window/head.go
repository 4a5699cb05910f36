package window

import (
	"fmt"
	"math"
	"slices"

	"github.com/tameez/tameez/internal/model"
)

// Head reads a network's outputs as the logits of a task.
type Head []contest

// contest is some rival classes, whose probabilities add up to one. Two or many classes are one
// contest. Each of several labels is a contest of its own, against its absence.
type contest struct {
	// outputs gives each class's place among the network's outputs, or absent.
	outputs []int
	// harms lists the classes that are harms. It may be empty.
	harms []int
}

// absent is the class that a sigmoid implies: its logit is zero.
const absent = -1

// NewHead matches a task's labels with the names of a network's outputs.
func NewHead(task model.Task, names, harms []string) (Head, error) {
	var all contest
	var each []contest
	matched := 0
	for class, label := range task.Labels {
		output := slices.Index(names, label)
		alone := contest{outputs: []int{output, absent}}
		if all.outputs = append(all.outputs, output); slices.Contains(harms, label) {
			all.harms, alone.harms = append(all.harms, class), []int{0}
		}
		if each = append(each, alone); output != absent {
			matched++
		}
	}
	switch {
	case matched != len(names) || len(task.Outputs()) > len(names) || len(task.Attributes) > 0:
		return nil, fmt.Errorf("its head has the labels %q, not %q", names, task.ScoreNames())
	case task.Kind == model.SeveralLabels:
		return each, nil
	}
	return []contest{all}, nil
}

// Into fills a row of out for each comment.
func (h Head) Into(out model.Matrix) Gather {
	classes, columns := len(h[0].outputs), out.Columns/len(h)
	window, text := make([]float64, classes), model.NewMatrix(len(h), classes)
	return func(comment, before int, outputs []float32) {
		for i, contest := range h {
			contest.read(window, outputs)
			contest.merge(text.Row(i), window, before)
			contest.write(out.Row(comment)[i*columns:][:columns], text.Row(i))
		}
	}
}

// read fills logs with the logarithm of each class's probability in one window.
func (c contest) read(logs []float64, outputs []float32) {
	total := math.Inf(-1)
	for class, output := range c.outputs {
		if logs[class] = 0; output != absent {
			logs[class] = float64(outputs[output])
		}
		total = logSum(total, logs[class])
	}
	for class := range logs {
		logs[class] -= total
	}
}

// merge takes one more window into a text's log-probabilities. With harms, the most harmful
// window speaks for the text, and otherwise their mean does. Either way they add up to one.
func (c contest) merge(text, window []float64, before int) {
	switch {
	case before == 0 || len(c.harms) > 0 && c.harmlessness(window) < c.harmlessness(text):
		copy(text, window)
	case len(c.harms) == 0:
		for class := range text {
			text[class] = logSum(text[class]+math.Log(float64(before)), window[class]) - math.Log(float64(before+1))
		}
	}
}

// harmlessness is the log-odds against all the harms together.
func (c contest) harmlessness(logs []float64) float64 {
	harm, other := math.Inf(-1), math.Inf(-1)
	for class, log := range logs {
		if slices.Contains(c.harms, class) {
			harm = logSum(harm, log)
		} else {
			other = logSum(other, log)
		}
	}
	return other - harm
}

// write gives logits as a task wants them: one for a contest of two, and otherwise one a class.
func (c contest) write(logits, logs []float64) {
	if len(logits) == 1 {
		logits[0] = logs[0] - logs[1]
	} else {
		copy(logits, logs)
	}
}

// logSum is log(exp(a) + exp(b)), without overflow. b is finite.
func logSum(a, b float64) float64 { return max(a, b) + math.Log1p(math.Exp(-math.Abs(a-b))) }
