package hub

import (
	"bytes"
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
	adapters := []string{"adapter_model.safetensors", "adapter_model.safetensors.index.json", "adapter_model.bin"}
	vocabularies := []string{"tokenizer.json", "vocab.txt", "vocab.json", "sentencepiece.bpe.model", "spiece.model", "spm.model", "tokenizer.model"}
	switch {
	case slices.Contains(weights, name):
		return r.hasAny(weights...)
	case slices.Contains(adapters, name):
		return r.hasAny(adapters...)
	case name == "adapter_config.json": // of an adapter, which comes without its base's weights
		return !r.isKnownPresent(name) && r.hasAny(weights...)
	case slices.Contains(vocabularies, name):
		return r.hasAny(vocabularies...)
	case name == "merges.txt", name == "added_tokens.json", name == "special_tokens_map.json":
		return r.hasAny("tokenizer.json") || !r.isKnownPresent(name) && r.hasWholeWordList()
	}
	return !r.isKnownPresent(name) && r.isImplausible(name)
}

// isImplausible reports whether the cached files show that the commit has no such file.
func (r *Repo) isImplausible(name string) bool {
	switch {
	case name == "model.json": // of a tameez model, which has neither of these
		return r.hasAny("config.json", "adapter_config.json")
	case name == "modules.json":
		return slices.ContainsFunc(r.config().Architectures, func(a string) bool { return strings.HasSuffix(a, "ForSequenceClassification") })
	case name == "config_sentence_transformers.json", name == "sentence_bert_config.json", strings.HasSuffix(name, "_Normalize/config.json"):
		// We and sentence-transformers both ask for the first two before the pooling, and Normalize has nothing to set.
		return r.hasAny("1_Pooling/config.json")
	}
	return false
}

func (r *Repo) hasAny(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return exists(r.cache.snapshot(r.Commit, name)) })
}

// hasWholeWordList reports whether vocab.txt has a line for every embedding, which leaves none for added tokens.
func (r *Repo) hasWholeWordList() bool {
	words, err := os.ReadFile(r.cache.snapshot(r.Commit, "vocab.txt"))
	return err == nil && bytes.Count(bytes.TrimSuffix(words, []byte("\n")), []byte("\n"))+1 == r.config().VocabularySize
}

type config struct {
	Architectures  []string `json:"architectures"`
	VocabularySize int      `json:"vocab_size"`
}

// config reads the cached config.json. One that is missing or damaged is evidence of nothing.
func (r *Repo) config() (c config) {
	if data, err := os.ReadFile(r.cache.snapshot(r.Commit, "config.json")); err != nil || json.Unmarshal(data, &c) != nil {
		return config{}
	}
	return c
}
