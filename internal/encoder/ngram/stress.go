package ngram

import "math"

// Stress gives a factor for each feature, which grows from 1 with its weights in a trained model.
// So features that the model does not know still count, but less.
func (e *Encoder) Stress(p *Projection) []float32 {
	const ofUsualWeight = 2
	stress := make([]float32, len(e.scale))
	var sum, known float64
	for feature, key := range e.vocabulary.keys {
		theirs, ok := p.vocabulary.find(key)
		if !ok {
			continue
		}
		row, squares := p.rows[int(theirs)*p.width:][:p.width], 0.0
		for _, scaled := range row[1:] {
			squares += float64(scaled) * float64(scaled)
		}
		if weight := math.Sqrt(squares / float64(row[0])); weight <= math.MaxFloat32 {
			stress[feature], sum, known = float32(weight), sum+weight, known+1
		}
	}
	for feature, weight := range stress {
		if stress[feature] = 1; weight > 0 {
			stress[feature] += float32(ofUsualWeight * float64(weight) * known / sum)
		}
	}
	return stress
}
