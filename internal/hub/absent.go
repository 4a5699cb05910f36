package hub

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
)

// isKnownMissing reports a file that the hub has said is not in the commit.
func (r *Repo) isKnownMissing(name string) bool {
	if files := r.listing(); files != nil {
		_, isListed := files[name]
		return !isListed
	}
	marker, err := os.Stat(r.cache.missing(r.Commit, name))
	return err == nil && !marker.IsDir()
}

// isKnownPresent reports a file that is in the commit, even if its contents are not cached.
func (r *Repo) isKnownPresent(name string) bool {
	_, isListed := r.listing()[name]
	_, err := os.Lstat(r.cache.snapshot(r.Commit, name))
	return isListed || err == nil
}

// isSpare reports whether the cached files give the same results with or without this one.
//
// A cache does not say whether it is complete: Python fetches only what it uses, and downloads get
// interrupted. So when the hub cannot be asked, a file counts as missing only on the evidence below,
// and any other is an error. Above all, an encoder without its modules.json would pool in the wrong way.
func (r *Repo) isSpare(name string) bool {
	weights := []string{"model.safetensors", "model.safetensors.index.json", "pytorch_model.bin", "pytorch_model.bin.index.json"}
	vocabularies := []string{"tokenizer.json", "vocab.txt", "vocab.json", "sentencepiece.bpe.model", "spiece.model", "spm.model", "tokenizer.model"}
	switch {
	case slices.Contains(weights, name):
		return r.hasAny(weights...)
	case slices.Contains(vocabularies, name):
		return r.hasAny(vocabularies...)
	}
	switch name {
	case "merges.txt", "added_tokens.json", "special_tokens_map.json":
		return r.hasAny("tokenizer.json")
	case "model.json": // of a tameez model, which has no config.json
		return !r.isKnownPresent(name) && r.hasAny("config.json")
	case "modules.json":
		return !r.isKnownPresent(name) && r.isClassifier()
	}
	return false
}

func (r *Repo) hasAny(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return exists(r.cache.snapshot(r.Commit, name)) })
}

func (r *Repo) isClassifier() bool {
	var config struct{ Architectures []string }
	data, err := os.ReadFile(r.cache.snapshot(r.Commit, "config.json"))
	return err == nil && json.Unmarshal(data, &config) == nil &&
		slices.ContainsFunc(config.Architectures, func(name string) bool { return strings.HasSuffix(name, "ForSequenceClassification") })
}
