package transformer

import (
	"context"
	"errors"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/encoder/window"
	"github.com/tameez/tameez/internal/model"
)

// Labels names the outputs of a checkpoint's head, and says whether several may hold at once.
// It reads only the config.
func Labels(from Source) (names []string, several bool, err error) {
	config, err := readHead(from)
	if err != nil {
		return nil, false, err
	}
	return config.Labels, config.ProblemType == arch.MultiLabel, nil
}

func readHead(from Source) (*arch.Config, error) {
	config, err := from.config()
	switch {
	case err != nil:
	case config.ProblemType == arch.Regression:
		err = errors.New("its head predicts amounts (problem_type is regression), not labels: use a model fine-tuned to classify texts")
	case len(config.Labels) == 0:
		_, err = config.Classifier(nil) // it says what is wrong with them
	}
	return config, err
}

// Classifier is a checkpoint with a head. It is safe for concurrent use.
type Classifier struct {
	*network
	head window.Head
	// start lists the rows whose mean integrated gradients start from.
	start []int32
}

// LoadClassifier opens a checkpoint whose Labels are those of task, in any order.
func LoadClassifier(from Source, s Settings, task model.Task, threads int) (*Classifier, error) {
	config, err := readHead(from)
	if err != nil {
		return nil, err
	}
	c := &Classifier{}
	if c.head, err = window.NewHead(task, config.Labels, s.Harms); err != nil {
		return nil, err
	}
	if c.network, err = newNetwork(from, config.Input, s, 0); err != nil {
		return nil, err
	}
	c.start = c.startRows(config.ModelType == "llama")
	g, err := from.classifier(config, c.vocabulary)
	if err != nil {
		return nil, err
	}
	return c, c.compile(config, g, from, threads)
}

// Logits fills a row of out for each comment, which is read with its context if it has any.
func (c *Classifier) Logits(ctx context.Context, comments []model.Comment, out model.Matrix, threads int) error {
	return c.run(ctx, comments, threads, c.head.Into(out))
}
