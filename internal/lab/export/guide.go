package export

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/encoder/transformer"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/train"
)

const guideFile = "README.md"

//go:embed guide.md.tmpl
var guideTemplate string

// guide is what an export's README says: how to load it, and what is left to its caller.
type guide struct {
	catalog.Parts
	PEFT *loading
	// Slopes, if there are any, multiply the log-probabilities, before Curves.
	Slopes []float64
	Curves []curve
	Limits []limit
}

// curve is what must be added to one logit: Add, interpolated between the points At.
type curve struct {
	ID      int
	At, Add []float64
}

// limit is a label's threshold, and Plain the same on the score that the network gives without its curve.
type limit struct {
	Label            string
	Threshold, Plain float64
}

func newGuide(p *plan) guide {
	g := guide{Parts: p.Parts, PEFT: p.peft}
	if p.slopesDiffer() {
		g.Slopes = make([]float64, len(p.rest))
	}
	for i, label := range p.Outputs() {
		c := curveOf(p.rest[i])
		if c.ID = slices.Index(p.Config.Labels, label); g.Slopes != nil {
			g.Slopes[c.ID] = p.rest[i].Slope
		}
		if slices.ContainsFunc(c.Add, func(add float64) bool { return add != 0 }) {
			g.Curves = append(g.Curves, c)
		}
		g.Limits = append(g.Limits, limit{label, p.Thresholds[i], plainScore(p.rest[i], p.Thresholds[i])})
	}
	return g
}

// curveOf restates all of a scaling but its slope.
func curveOf(s train.Scaling) (c curve) {
	bends := s.Bends
	if bends == nil {
		bends = []float64{0}
	}
	for i, bend := range bends {
		c.At, c.Add = append(c.At, float64(i-len(bends)/2)*train.KnotSpacing-s.Intercept), append(c.Add, s.Intercept+s.Shift+bend)
	}
	return c
}

// plainScore finds the sigmoid of the logit that a scaling, which only ever rises, turns into score.
func plainScore(s train.Scaling, score float64) float64 {
	low, high, trial := -100.0, 100.0, model.NewMatrix(1, 1)
	for range 60 {
		middle := (low + high) / 2
		trial.Data[0] = middle
		if (train.Calibration{s}).Apply(model.TwoClasses, trial); trial.Data[0] < score {
			low = middle
		} else {
			high = middle
		}
	}
	return model.Sigmoid(high)
}

// Reads reports whether context is to be given.
func (g guide) Reads() bool { return g.Pretrained() || g.Recipe.Transformer.Pairs }

// left names what the caller must still do.
func (g guide) left() (jobs []string) {
	if g.PEFT != nil && g.PEFT.Head != "" {
		jobs = append(jobs, "the head's class")
	}
	if g.PEFT != nil && g.PEFT.Quantised != nil {
		jobs = append(jobs, "quantising the base")
	}
	if len(g.Recipe.Steps()) > 0 {
		jobs = append(jobs, "text steps")
	}
	if g.Slopes != nil || g.Curves != nil {
		jobs = append(jobs, "calibration")
	}
	if g.Recipe.Transformer.LongText == transformer.Windows {
		jobs = append(jobs, "windows for long text")
	}
	return append(jobs, "thresholds")
}

func (g guide) write() ([]byte, error) {
	t, err := template.New(guideFile).Funcs(template.FuncMap{
		"code":    catalog.CodeSpan,
		"codes":   func(texts []string) string { return list(texts, catalog.CodeSpan) },
		"strings": func(texts []string) string { return list(texts, strconv.Quote) },
		"numbers": func(numbers []float64) string {
			return list(numbers, func(n float64) string { return fmt.Sprintf("%.7g", n) })
		},
		"other": func(id int) int { return 1 - id },
	}).Parse(guideTemplate)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = t.Execute(&text, g)
	return text.Bytes(), err
}

func list[T any](items []T, format func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return strings.Join(texts, ", ")
}
