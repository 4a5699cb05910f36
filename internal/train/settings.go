package train

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/train/loop"
)

// Settings is the part of a recipe that applies to every kind of model.
type Settings struct {
	// ClassWeights is none, sqrt, balanced, or a list such as "hate=3,offensive=2".
	ClassWeights string `yaml:"class_weights" json:"class_weights"`
	// ThresholdGoal is what the thresholds are chosen for.
	ThresholdGoal Goal `yaml:"threshold_goal" json:"threshold_goal"`
	// Folds, if two or more, lets a small set be calibrated on that many folds of its training rows too.
	Folds int `yaml:"folds" json:"folds"`
	// DropDuplicates and DropEmpty thin the training rows.
	DropDuplicates bool `yaml:"drop_duplicates" json:"drop_duplicates"`
	DropEmpty      bool `yaml:"drop_empty" json:"drop_empty"`

	// BestBy is loss, or the metric by which a neural network's best weights are chosen.
	BestBy string `yaml:"best_by" json:"best_by,omitempty"`
	// Settings is for neural networks too.
	loop.Settings `yaml:",inline"`
}

// balancing gives the power of the inverse class frequency for each named weighting.
var balancing = map[string]float64{"none": 0, "sqrt": 0.5, "balanced": 1}

// Validate names a setting that cannot work.
func (s Settings) Validate() error {
	if !slices.Contains(Goals, s.ThresholdGoal) {
		return fmt.Errorf("train.threshold_goal is %q, and must be one of %s", s.ThresholdGoal, Goals)
	}
	if s.Folds < 0 || s.Folds > 20 {
		return fmt.Errorf("train.folds is %d, and must be from 0 to 20", s.Folds)
	}
	if _, named := balancing[s.ClassWeights]; !named && !strings.Contains(s.ClassWeights, "=") {
		return fmt.Errorf("train.class_weights is %q, and must be none, sqrt, balanced or a list such as hate=3", s.ClassWeights)
	}
	return nil
}

// ValidateLoop names a setting that a neural network cannot be trained with.
func (s Settings) ValidateLoop() error {
	if goals := []string{"loss", "accuracy", "balanced_accuracy", "f1", "macro_f1", "weighted_f1", "auc"}; !slices.Contains(goals, s.BestBy) {
		return fmt.Errorf("train.best_by is %q, and must be one of %s", s.BestBy, goals)
	}
	return s.Settings.Validate()
}

// Settle calibrates on held-out rows and chooses thresholds. It turns their logits into scores.
func (s Settings) Settle(task model.Task, logits model.Matrix, held model.Examples) (Calibration, model.Decision) {
	calibration := Calibrate(task.Kind, logits, held)
	calibration.Apply(task.Kind, logits)
	return calibration, Decide(task, s.ThresholdGoal, logits, held)
}

// Weights says, for each output, how much more a yes counts than a no or, for the rivals of a softmax, than another class.
func (s Settings) Weights(task model.Task, train model.Examples, rivals bool) ([]float64, error) {
	outputs := task.Outputs()
	weights := slices.Repeat([]float64{1}, len(outputs))
	if power, named := balancing[s.ClassWeights]; named {
		for i := range weights {
			rate := baseRate(train, i)
			if weights[i] = math.Pow((1-rate)/rate, power); rivals {
				weights[i] = math.Pow(1/rate, power)
			}
		}
		return weights, nil
	}
	for item := range strings.SplitSeq(s.ClassWeights, ",") {
		label, number, _ := strings.Cut(strings.TrimSpace(item), "=")
		weight, err := strconv.ParseFloat(number, 64)
		switch at := dataset.IndexOf(outputs, label); {
		case err != nil || !(weight >= 1e-3 && weight <= 1e3):
			return nil, fmt.Errorf("train.class_weights: %q needs a weight from 0.001 to 1000, as in %s=3", item, task.Labels[0])
		case at >= 0:
			weights[at] *= weight
		case dataset.IndexOf(task.Labels, label) >= 0: // the negative one of two classes
			weights[0] /= weight
		default:
			return nil, fmt.Errorf("train.class_weights: %q is not among the labels %q", label, task.Labels)
		}
	}
	return weights, nil
}
