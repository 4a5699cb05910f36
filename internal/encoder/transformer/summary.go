package transformer

import (
	"context"

	"github.com/tameez/tameez/internal/encoder/window"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/model"
)

// Summarise gives the vector that the head's last layer reads of each comment. A compiled
// network gives only its logits, so this one is loaded again, from the classifier's own source.
func (c *Classifier) Summarise(ctx context.Context, from Source, comments []model.Comment, threads int) (x model.Vectors, err error) {
	config, err := readHead(from)
	if err != nil {
		return x, err
	}
	g, err := from.classifier(config, c.vocabulary)
	if err != nil {
		return x, err
	}
	m, err := newMethod(c.settings, config)
	if err != nil {
		return x, err
	}
	weights, err := from.bind(m, g, c.vocabulary)
	if err != nil {
		return x, err
	}
	n := &network{settings: c.settings, vocabulary: c.vocabulary}
	if n.Runner, err = window.CompileSummary(g.out, weights, cpu.Options{Precision: n.settings.Precision, Threads: threads}); err != nil {
		return x, err
	}
	x = model.NewVectors(len(comments), n.Width())
	return x, n.run(ctx, comments, threads, window.Average(x.Data, x.Width))
}
