package catalog

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/tameez/tameez/internal/classifier/neural"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/train"
)

// loadGuarded loads a newly trained network, in the precision that the recipe then names.
// Unless the recipe names a precision, that is
// int8 only if this model loses next to nothing by it.
func (t Training) loadGuarded(ctx context.Context, open func() (model.Predictor, error)) (model.Predictor, error) {
	load := func(precision cpu.Precision) (model.Predictor, error) {
		debug.FreeOSMemory() // so that two copies are never held
		*t.Recipe.precision() = precision
		return open()
	}
	if asked := *t.Recipe.precision(); asked != "" {
		return load(asked)
	}
	val := neural.Sample(t.Val, neural.CheckRows)
	var exact model.Matrix
	predictor, err := load(cpu.BFloat16)
	if err != nil {
		t.Caution("int8 could not be checked against bfloat16: " + err.Error())
		return load(cpu.Int8)
	}
	if exact, err = t.LogitsOf(ctx, "scoring in bfloat16", predictor, val); err != nil {
		return nil, err
	}
	if predictor, err = load(cpu.Int8); err != nil {
		return nil, err
	}
	rough, err := t.LogitsOf(ctx, "scoring in int8", predictor, val)
	if err != nil {
		return nil, err
	}
	harm := harmOfRounding(t.Task, t.Recipe.Train, val, exact, rough)
	if harm == "" {
		return predictor, nil
	}
	t.Tell("int8 " + harm + ", so the model is saved to score in bfloat16, which is slower; --precision int8 overrules that")
	return load(cpu.BFloat16)
}

// harmOfRounding says how rough logits are worse than exact ones, or gives "". It overwrites both.
func harmOfRounding(task model.Task, s train.Settings, val model.Examples, exact, rough model.Matrix) string {
	const mostChanged, mostLoss, noLoss = 0.005, 1.01, 0.002
	before, after := train.HeldOutLoss(task.Kind, exact, val), train.HeldOutLoss(task.Kind, rough, val)
	calibration, decision := s.Settle(task, exact, val)
	calibration.Apply(task.Kind, rough)
	changed := 0
	for row := range val.Len() {
		differs := decision.Label(task, exact.Row(row)) != decision.Label(task, rough.Row(row))
		for output := 0; task.Kind == model.SeveralLabels && output < exact.Columns; output++ {
			differs = differs || decision.Passes(exact.Row(row), output) != decision.Passes(rough.Row(row), output)
		}
		if differs {
			changed++
		}
	}
	switch share := float64(changed) / float64(val.Len()); {
	case changed > 1 && share > mostChanged:
		return fmt.Sprintf("changes the label of %.1f%% of val rows", 100*share)
	case after > mostLoss*before+noLoss:
		return fmt.Sprintf("raises the loss on val from %.3f to %.3f", before, after)
	}
	return ""
}
