package transformer

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
)

func TestOnlyMethodsThatAreAllowedAreAdvised(t *testing.T) {
	labels := []string{"abusive", "clean"}
	tuning, err := Tune(Source{Folder: modeltest.TwoClasses()}, Settings{Adapter: Adapter{Alpha: 16, Targets: []arch.Role{all}}}, Goal{
		Task: model.Task{Kind: model.TwoClasses, Labels: labels}, Outputs: labels, Dir: filepath.Join(t.TempDir(), "tuned"),
		Allows: func(s Settings) bool { return !s.Quantised() },
	})
	if err != nil {
		t.Fatal(err)
	}
	var methods []string
	for advice := range tuning.Lighter() {
		methods = append(methods, strings.Split(advice, ",")[0])
	}
	if !slices.Equal(methods, []string{"half the layers", "LoRA", "the head alone"}) {
		t.Errorf("it advises %q", methods)
	}
}
