//go:build !race

package tokenize_test

import (
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/text/tokenize"
)

// The race detector makes sync.Pool forget at random.
func TestAppendAndFrameDoNotAllocate(t *testing.T) {
	text := strings.Join(awkwardTexts(t), " ")
	for _, c := range tinyCheckpoints(t) {
		tokenizer := c.load(t)
		var tokens []tokenize.Token
		var ids, types []int32
		encode := func() {
			tokens = tokenizer.Append(tokens[:0], text)
			ids, types = tokenizer.Frame(ids[:0], types[:0], tokens, tokens, true)
		}
		encode()
		if allocations := testing.AllocsPerRun(20, encode); allocations > 0 {
			t.Errorf("%s allocates %v times a call", c.name, allocations)
		}
	}
}
