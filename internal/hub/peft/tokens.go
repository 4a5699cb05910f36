package peft

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub/checkpoint"
)

// tokenWrapper follows the name of a table that has trainable tokens, and rowsSuffix then names their rows.
const (
	tokenWrapper = ".token_adapter"
	rowsSuffix   = tokenWrapper + ".trainable_tokens_delta"
)

// Tokens is the rows that an adapter replaces in a table of embeddings, by PEFT's trainable_token_indices.
type Tokens struct {
	// Table names the weight, and is empty if there are no such rows.
	Table string
	IDs   []int32
	Rows  tensor.Floats
}

// tokenIndices is a list of ids, which may stand alone in an object under the name of its table.
type tokenIndices []int32

func (t *tokenIndices) UnmarshalJSON(data []byte) error {
	var byTable map[string][]int32
	if json.Unmarshal(data, &byTable) == nil && len(byTable) <= 1 {
		*t = slices.Concat(slices.Collect(maps.Values(byTable))...)
		return nil
	}
	return json.Unmarshal(data, (*[]int32)(t))
}

var errTokens = errors.New("trainable_token_indices does not match the rows of one table in the adapter's weights; " + mergeRemedy)

func (t *Tokens) read(name string, rows *checkpoint.Tensor) error {
	shape := rows.Shape()
	if t.Table != "" || len(shape) != 2 || shape[0] != len(t.IDs) || len(t.IDs) == 0 || slices.Min(t.IDs) < 0 {
		return errTokens
	}
	t.Table, t.Rows = strings.TrimSuffix(name, rowsSuffix)+".weight", make(tensor.Floats, shape[0]*shape[1])
	rows.Read(t.Rows, 0)
	return nil
}

func (t Tokens) indices() map[string][]int32 {
	if t.Table == "" {
		return nil
	}
	return map[string][]int32{moduleOf(t.Table): t.IDs}
}
