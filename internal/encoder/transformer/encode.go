package transformer

import (
	"github.com/tameez/tameez/internal/encoder/window"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/model"
)

// Encode gives the tokens to train on, and counts the comments that do not fit. A label belongs
// to a whole text and not to each part of it, so only the first window is learnt from.
// If the window is to cover a share of the rows, it is settled here.
func (t *Tuning) Encode(comments []model.Comment) (texts *tensor.Batch, long int) {
	texts, long = t.firstWindows(comments)
	if t.settings.Covers == 0 {
		return texts, long
	}
	t.settings.AskedWindow = t.settings.Window
	t.settings.Window = max(window.Covering(texts, t.settings.Covers), minWindow, t.tokenizer.Overhead(true)+minRoom)
	return t.firstWindows(comments)
}

func (n *network) firstWindows(comments []model.Comment) (texts *tensor.Batch, long int) {
	p, texts := n.packer(), new(tensor.Batch)
	defer p.release()
	for i := range comments {
		context, room, pair := p.start(&comments[i])
		if len(p.text.first(room+1)) > room {
			long++
		}
		p.frame(texts, p.text.first(room), context, pair)
	}
	return texts, long
}
