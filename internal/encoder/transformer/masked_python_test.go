//go:build checkpoints

package transformer

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/model"
)

func TestTransformersFindsTheMaskedLossThatIsReported(t *testing.T) {
	type job struct {
		Folder string
		*tensor.Batch
	}
	var jobs []job
	var want []model.Trial
	configs := []string{`"model_type": "distilbert", "dim": 32, "hidden_dim": 32, "n_layers": 1, "n_heads": 2`}
	for _, kind := range []string{"bert", "roberta", "xlm-roberta", "mpnet", "deberta-v2"} {
		configs = append(configs, strings.Replace(maskedBERT, "bert", kind, 1))
	}
	for i, config := range configs {
		r := readMasked(t, untrained(t, config, i%2 == 0), onTopics(200))
		must(t, r.fit(t.Context(), model.Job{}, "", false))
		jobs, want = append(jobs, job{r.dir, r.held}), append(want, r.best())
	}
	input, err := json.Marshal(jobs)
	must(t, err)
	python := exec.CommandContext(t.Context(), os.Getenv("TAMEEZ_PYTHON"), "../../../bench/reference/masked.py")
	python.Stdin, python.Stderr = bytes.NewReader(input), t.Output()
	output, err := python.Output()
	must(t, err)
	var got []struct{ Loss, Accuracy float64 }
	must(t, json.Unmarshal(output, &got))
	for i, want := range want {
		if math.Abs(got[i].Loss-want.ValLoss) > 1e-4 || math.Abs(got[i].Accuracy-want.ValAccuracy) > 1e-6 {
			t.Errorf("%s: transformers finds %+v, and the run %+v", configs[i], got[i], want)
		}
	}
}
