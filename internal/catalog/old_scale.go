package catalog

import (
	"encoding/json"
	"errors"
	"slices"
	"sort"
)

// OldScale restates one of a model's scores on the scale of a service that the model replaces.
type OldScale struct {
	Score string `json:"score"`
	// Cuts holds the model's scores that stand for evenly spaced old ones, from 0 to 1.
	Cuts []float64 `json:"cuts"`
}

// UnmarshalJSON refuses a scale that Apply could not use.
func (s *OldScale) UnmarshalJSON(data []byte) error {
	type plain OldScale
	if err := json.Unmarshal(data, (*plain)(s)); err != nil {
		return err
	}
	if s.Score == "" || len(s.Cuts) < 2 || s.Cuts[0] != 0 || s.Cuts[len(s.Cuts)-1] != 1 || !slices.IsSorted(s.Cuts) {
		return errors.New("a scale for Perspective needs a score, and cuts that rise from 0 to 1")
	}
	return nil
}

// Apply restates a score. It keeps the order of scores.
func (s OldScale) Apply(score float64) float64 {
	above := sort.Search(len(s.Cuts), func(i int) bool { return s.Cuts[i] > score })
	switch {
	case !(score > 0):
		return 0
	case above == len(s.Cuts):
		return 1
	}
	low, high := s.Cuts[above-1], s.Cuts[above]
	return (float64(above-1) + (score-low)/(high-low)) / float64(len(s.Cuts)-1)
}
