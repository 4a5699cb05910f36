package explain

// Highlights gives the words that a moderator should be shown as the cause, in the order of the text:
// those that weigh at least half as much as the heaviest. There are none unless the comment has the label.
func (e Explanation) Highlights() []Word {
	if !e.Holds {
		return nil
	}
	heaviest := 0.0
	for _, word := range e.Words {
		heaviest = max(heaviest, word.Weight)
	}
	var shown []Word
	for _, word := range e.Words {
		if word.Weight > 0 && word.Weight >= heaviest/2 {
			shown = append(shown, word)
		}
	}
	return shown
}
