package peft

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/engine/lora"
)

// ConfigFile is the file that makes a folder an adapter.
const ConfigFile = "adapter_config.json"

const (
	loraType, classifierTask = "LORA", "SEQ_CLS"
	maxConfig                = 4 << 20
	mergeRemedy              = "merge the adapter with PEFT's merge_and_unload, and use the merged model"
)

// Config says what an adapter was trained on, and how.
type Config struct {
	// Base is a hub id or a folder, as the adapter's maker spelt it. Revision may be empty.
	Base, Revision string
	lora.Settings
}

// configJSON is the keys that are both read and written.
type configJSON struct {
	Type           string  `json:"peft_type"`
	Task           string  `json:"task_type"`
	Base           string  `json:"base_model_name_or_path"`
	Revision       string  `json:"revision,omitempty"`
	Rank           int     `json:"r"`
	Alpha          float64 `json:"lora_alpha"`
	Dropout        float32 `json:"lora_dropout"`
	RankStabilised bool    `json:"use_rslora"`
}

// understood lists the keys that may be set. Any other must be off, as PEFT keeps gaining variants
// whose tensors look like plain LoRA's.
var understood = []string{
	"peft_type", "task_type", "base_model_name_or_path", "revision", "r", "lora_alpha", "lora_dropout", "use_rslora",
	"auto_mapping", "init_lora_weights", "trainable_token_indices",
	// These chose which tensors were saved, which the tensors themselves tell.
	"target_modules", "exclude_modules", "layers_to_transform", "layers_pattern", "modules_to_save", "bias",
	// These change no result.
	"inference_mode", "peft_version", "runtime_config", "eva_config", "megatron_core", "qalora_group_size",
}

// plainStarts are the values of init_lora_weights that leave the base as it is, unlike PiSSA or LoftQ.
var plainStarts = []string{"", "true", "false", `"gaussian"`, `"eva"`, `"orthogonal"`}

func readConfig(folder fs.FS) (Config, []int32, error) {
	file, err := folder.Open(ConfigFile)
	if err != nil {
		return Config{}, nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxConfig+1))
	if err != nil {
		return Config{}, nil, err
	}
	c, err := parseConfig(data)
	if err != nil {
		return Config{}, nil, fmt.Errorf("%s: %w", ConfigFile, err)
	}
	var tokens struct {
		IDs tokenIndices `json:"trainable_token_indices"`
	}
	if json.Unmarshal(data, &tokens) != nil {
		return Config{}, nil, errTokens
	}
	return c, tokens.IDs, nil
}

func parseConfig(data []byte) (Config, error) {
	var keys map[string]json.RawMessage
	if len(data) > maxConfig || json.Unmarshal(data, &keys) != nil {
		return Config{}, errors.New("it is not a JSON object of at most 4 MB; download or copy it again")
	}
	var c struct {
		configJSON
		Mapping struct {
			Class string `json:"base_model_class"`
		} `json:"auto_mapping"`
	}
	c.Rank, c.Alpha = 8, 8 // PEFT's defaults
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(data, &c)); ok {
		return Config{}, fmt.Errorf("%s has the wrong type; use the file as PEFT saved it", strings.TrimPrefix(mistyped.Field, "configJSON."))
	}
	switch {
	case c.Type != loraType:
		return Config{}, fmt.Errorf("the peft_type %.60q is not supported; use a LoRA adapter", c.Type)
	case c.Task != classifierTask && (c.Task != "" || !strings.HasSuffix(c.Mapping.Class, "ForSequenceClassification")):
		return Config{}, fmt.Errorf("the task_type is %.60q; use an adapter trained to classify texts (%s)", c.Task, classifierTask)
	case c.Base == "":
		return Config{}, errors.New("base_model_name_or_path is empty; set it to the model that the adapter was trained on")
	case c.Rank < 1 || c.Dropout < 0 || c.Dropout >= 1:
		return Config{}, errors.New("r must be at least 1, and lora_dropout from 0 to below 1; use the file as PEFT saved it")
	case !slices.Contains(plainStarts, string(keys["init_lora_weights"])):
		return Config{}, fmt.Errorf("this init_lora_weights changes the base's weights, which is not supported; %s", mergeRemedy)
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if !slices.Contains(understood, key) && !isOff(keys[key]) {
			return Config{}, fmt.Errorf("the setting %.60q is not supported; %s", key, mergeRemedy)
		}
	}
	return Config{c.Base, c.Revision, lora.Settings{Rank: c.Rank, Alpha: c.Alpha, Dropout: c.Dropout, RankStabilised: c.RankStabilised}}, nil
}

func isOff(value json.RawMessage) bool {
	return slices.Contains([]string{"null", "false", "{}", "[]"}, strings.Join(strings.Fields(string(value)), ""))
}

func (c Config) encode(targets, wholeModules []string, tokens Tokens) ([]byte, error) {
	data, err := json.MarshalIndent(struct {
		configJSON
		Targets []string           `json:"target_modules"`
		Whole   []string           `json:"modules_to_save"`
		Tokens  map[string][]int32 `json:"trainable_token_indices,omitempty"`
	}{configJSON{loraType, classifierTask, c.Base, c.Revision, c.Rank, c.Alpha, c.Dropout, c.RankStabilised}, targets, wholeModules, tokens.indices()}, "", "  ")
	return append(data, '\n'), err
}
