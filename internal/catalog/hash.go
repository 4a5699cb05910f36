package catalog

import (
	"encoding/json"
	"fmt"
	"maps"
	"runtime"

	"github.com/zeebo/xxh3"
)

// Hash names the model in 16 hex digits, which change with anything that changes a score or a label.
// It reads all the weights of a model that did not come from a model folder, so keep the result.
func (m *Model) Hash() string {
	named := m.Manifest
	named.Metrics, named.Changes, named.Checksums = nil, nil, m.scoringChecksums()
	if t := named.Recipe.Transformer; t != nil && t.Commit == "" { // the name of a folder on one machine
		unnamed := *t
		unnamed.Checkpoint, named.Recipe.Transformer = "", &unnamed
	}
	data, _ := json.Marshal(named) // without its metrics, every number is finite
	return fmt.Sprintf("%016x", xxh3.Hash(data))
}

// scoringChecksums covers the files that scores depend on.
func (m *Model) scoringChecksums() map[string]string {
	sums := map[string]string{}
	if maps.Copy(sums, m.Checksums); len(sums) == 0 {
		files := m.predictor.Files()
		m.saveMeta(files)
		for name, data := range files {
			sums[name] = checksum(data)
		}
		runtime.KeepAlive(m)
	}
	delete(sums, historyFile)
	delete(sums, seenFile)
	sums[lexiconFile] = checksum(m.lexicon.Bytes()) // WithWords outdates the folder's
	return sums
}
