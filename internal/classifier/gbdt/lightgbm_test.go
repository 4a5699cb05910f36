package gbdt

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/tameez/tameez/internal/model"
)

// bench/reference/trees.py writes the cases.
func TestLogitsAreLightGBMs(t *testing.T) {
	cases, err := os.ReadFile("testdata/lightgbm.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(cases) {
		c := struct {
			Name                     string
			Settings                 Settings
			X                        []*float32
			Targets, Weights, Logits []float64
		}{Settings: plain}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.Name, func(t *testing.T) {
			rows, task := len(c.Weights), twoClasses
			if len(c.Targets) > rows {
				task = threeClasses
			}
			d := Data{model.NewVectors(rows, len(c.X)/rows), model.Examples{Targets: model.Matrix{Columns: len(c.Targets) / rows, Data: c.Targets}, Weights: c.Weights}}
			for i, value := range c.X {
				if d.X.Data[i] = nan; value != nil {
					d.X.Data[i] = *value
				}
			}
			forest, _ := mustFit(t, model.Job{Task: task}, c.Settings, nil, d, Data{})
			for i, logit := range logitsOf(forest, d.X).Data {
				near(t, "a logit", logit, c.Logits[i], 1e-4)
			}
		})
	}
}
