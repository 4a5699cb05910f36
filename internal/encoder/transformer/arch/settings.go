package arch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tameez/tameez/internal/engine/tensor"
)

// Limits far above any published model's, so that building a graph is quick whatever a file says.
const (
	maxFile   = 16 << 20
	maxLayers = 256
	maxWidth  = 1 << 17
	maxRows   = 1 << 24
)

// settings reads the keys of a JSON object. It keeps the first error and answers with the
// default in its place, so that the code that reads an architecture needs no branches.
type settings struct {
	file   string
	values map[string]json.RawMessage
	err    error
	// rates lists the keys that were read as rates of dropout.
	rates []string
}

func readSettings(folder fs.FS, file string) (*settings, error) {
	s := &settings{file: file}
	return s, readJSON(folder, file, &s.values)
}

// readOptionalSettings takes a missing file for an empty one.
func readOptionalSettings(folder fs.FS, file string) (*settings, error) {
	s, err := readSettings(folder, file)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	return s, err
}

func readJSON[T any](folder fs.FS, name string, into *T) error {
	file, err := folder.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	switch {
	case err != nil:
		return err
	case len(data) > maxFile:
		return fmt.Errorf("%s is over %d MiB, too large for a model's settings; download or copy it again", name, maxFile>>20)
	case json.Unmarshal(data, into) != nil:
		return fmt.Errorf("%s is not the JSON of a model's settings; download or copy it again", name)
	}
	return nil
}

func (s *settings) fail(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("%s: %s", s.file, fmt.Sprintf(format, args...))
	}
}

// check refuses settings that no sound model has.
func (s *settings) check(holds bool, format string, args ...any) {
	if !holds {
		s.fail(format+"; correct the file or download it again", args...)
	}
}

// has tells whether a key holds anything. Python writes an unset one in several ways.
func (s *settings) has(key string) bool {
	return !slices.Contains([]string{"", "null", "{}", "[]"}, string(bytes.Join(bytes.Fields(s.values[key]), nil)))
}

func (s *settings) without(key, why string) {
	if s.has(key) {
		s.fail("%s is set: %s", key, why)
	}
}

// alias lets a key stand for another, over which it wins as in transformers.
func (s *settings) alias(alias, key string) {
	if s.has(alias) {
		s.values[key] = s.values[alias]
	}
}

// within reads the keys of an inner object in place of the file's, until leave is called.
func (s *settings) within(key string) (leave func()) {
	outer := s.values
	s.values = get[map[string]json.RawMessage](s, key, nil)
	return func() { s.values = outer }
}

func get[T any](s *settings, key string, usual T) T {
	if !s.has(key) {
		return usual
	}
	var value T
	if json.Unmarshal(s.values[key], &value) != nil {
		s.check(false, "%s has a value of the wrong type", key)
		return usual
	}
	return value
}

func set[T any](s *settings, key string, value T) {
	data, err := json.Marshal(value)
	if s.values[key] = data; err != nil {
		s.fail("%s cannot be %v", key, value)
	}
}

// only refuses a setting that we implement for one value alone.
func only[T comparable](s *settings, key string, supported T) {
	if value := get(s, key, supported); value != supported {
		s.fail("%s is %.60q, and only %q is supported; use another model", key, fmt.Sprint(value), fmt.Sprint(supported))
	}
}

// oneOf reads a name, which may be the usual one or any of the others.
func oneOf(s *settings, key, usual string, others ...string) string {
	name := get(s, key, usual)
	if name != usual && !s.supports(key, name, others) {
		return usual
	}
	return name
}

func (s *settings) supports(key, name string, supported []string) bool {
	found := slices.Contains(supported, name)
	if !found {
		s.fail("the %s %.80q is not supported; use a model with one of these: %s", key, name, strings.Join(supported, ", "))
	}
	return found
}

// choose looks a name up in a table.
func choose[T any](s *settings, key, name string, table map[string]T) T {
	s.supports(key, name, slices.Sorted(maps.Keys(table)))
	return table[name]
}

func between[T int | float64](s *settings, key string, usual, least, most T) T {
	value := get(s, key, usual)
	if value < least || value > most {
		s.check(false, "%s is %v, outside the range from %v to %v", key, value, least, most)
		return max(usual, least)
	}
	return value
}

func (s *settings) size(key string, usual, most int) int { return between(s, key, usual, 1, most) }

func (s *settings) rate(key string, usual float32) float32 {
	s.rates = append(s.rates, key)
	return float32(between(s, key, float64(usual), 0, 0.999))
}

func (s *settings) epsilon(key string, usual float64) float32 {
	return float32(between(s, key, usual, 1e-30, 1))
}

// heads reads a number of heads, among which the width is shared.
func (s *settings) heads(key string, usual, width int) int {
	heads := s.size(key, usual, maxWidth)
	s.check(width%heads == 0, "%s is %d, which does not divide the width of %d", key, heads, width)
	return heads
}

// ids reads one token id or several.
func (s *settings) ids(key string, usual ...int32) []int32 { return get(s, key, list[int32](usual)) }

func (s *settings) activation(key, usual string) tensor.Activation {
	return choose(s, key, get(s, key, usual), map[string]tensor.Activation{
		"gelu": tensor.GELU, "gelu_python": tensor.GELU,
		"gelu_new": tensor.TanhGELU, "gelu_fast": tensor.TanhGELU, "gelu_accurate": tensor.TanhGELU,
		"gelu_pytorch_tanh": tensor.TanhGELU, "gelu_python_tanh": tensor.TanhGELU,
		"silu": tensor.SiLU, "swish": tensor.SiLU, "relu": tensor.ReLU, "tanh": tensor.Tanh,
	})
}

// list is a JSON array, or its only member.
type list[T any] []T

func (l *list[T]) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]T)(l))
}

// label is a JSON string, or the number or truth value that some models have in its place.
type label string

func (l *label) UnmarshalJSON(data []byte) error {
	_, err := strconv.ParseFloat(string(data), 64)
	if *l = label(data); err == nil || *l == "true" || *l == "false" {
		return nil
	}
	*l = ""
	return json.Unmarshal(data, (*string)(l))
}
