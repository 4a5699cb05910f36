package loop

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
)

// Fact is one thing that a run was started with. Its value must hold no text of a comment.
// If that is a JSON object, a change is named by its keys, as in train.rate.
type Fact struct{ Name, Value string }

// changedFacts names all that is fresh and was not saved.
func changedFacts(saved, fresh []Fact) (names []string) {
	values := map[string]string{}
	for _, fact := range saved {
		values[fact.Name] = fact.Value
	}
	for _, fact := range fresh {
		if !slices.Contains(saved, fact) {
			names = append(names, changedKeys(fact.Name, "", []byte(values[fact.Name]), []byte(fact.Value))...)
		}
	}
	return names
}

// changedKeys gives the paths at which two objects differ, or else just the name.
func changedKeys(name, prefix string, a, b []byte) (paths []string) {
	var old, now map[string]json.RawMessage
	if json.Unmarshal(a, &old) == nil && json.Unmarshal(b, &now) == nil {
		for _, key := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))))) {
			if !bytes.Equal(old[key], now[key]) {
				paths = append(paths, changedKeys(prefix+key, prefix+key+".", old[key], now[key])...)
			}
		}
	}
	if paths == nil {
		return []string{name}
	}
	return paths
}
