package workflow

import (
	"encoding/json"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/catalog"
)

func TestAScaleKeepsEveryThresholdsFlagRate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var old, ours []float64
		alike, largestTie := map[int]int{}, 0
		for _, score := range rapid.SliceOfN(rapid.IntRange(1, 99_999), 1, 200).Draw(t, "ours") {
			old, ours = append(old, float64(rapid.IntRange(0, 1000).Draw(t, "old"))/1000), append(ours, float64(score)/100_000)
			alike[score]++
			largestTie = max(largestTie, alike[score])
		}
		saved, _ := json.Marshal(catalog.OldScale{Score: Risk, Cuts: matchRates(old, ours)})
		var scale catalog.OldScale
		if err := json.Unmarshal(saved, &scale); err != nil {
			t.Fatal(err)
		}
		for step := range scaleSteps {
			threshold, gained := float64(step)/scaleSteps, 0.0
			for row := range old {
				if old[row] >= threshold {
					gained--
				}
				if scale.Apply(ours[row]) >= threshold {
					gained++
				}
			}
			if math.Abs(gained) > float64(largestTie/2) {
				t.Fatalf("%v flags %v rows more than it did", threshold, gained)
			}
		}
	})
}

func TestADamagedScaleIsRefused(t *testing.T) {
	for _, text := range []string{`{"score":"a","cuts":[]}`, `{"score":"a","cuts":[0,0.6,0.5,1]}`, `{"score":"a","cuts":[0.1,1]}`, `{"cuts":[0,1]}`, `null`} {
		if json.Unmarshal([]byte(`{"perspective":{"TOXICITY":`+text+`}}`), new(catalog.Manifest)) == nil {
			t.Errorf("%s was read", text)
		}
	}
}
