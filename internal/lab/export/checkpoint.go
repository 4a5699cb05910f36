package export

import (
	"fmt"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/classifier/neural"
)

// planCheckpoint makes a checkpoint of the architecture's ForSequenceClassification class.
func planCheckpoint(parts catalog.Parts) (*plan, error) {
	n := newNetwork(parts)
	if kind := n.Config.ModelType; n.head == neural.First && (kind == "distilbert" || kind == "deberta-v2") {
		if err := n.foldFirst(); err != nil {
			return nil, err
		}
		if kind == "deberta-v2" {
			n.keys["pooler_hidden_act"] = "relu"
		}
	}
	if n.head != neural.Own {
		remedy := "train it with --set neural.head=own"
		if n.Adapter != nil {
			remedy = "export it --to peft, or " + remedy
		}
		return nil, fmt.Errorf("transformers has no class for a %s with the head %q: %s", n.Config.ModelType, n.head, remedy)
	}
	p, err := n.plan()
	if err == nil {
		p.large[weightsFile] = stream{n.Out, n.Weights}
	}
	return p, err
}
