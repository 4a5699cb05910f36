package catalog

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/tameez/tameez/internal/encoder/transformer"
	"github.com/tameez/tameez/internal/hub"
	"github.com/tameez/tameez/internal/hub/peft"
)

func has(folder fs.FS, name string) bool {
	_, err := fs.Stat(folder, name)
	return err == nil
}

func isAdapter(folder fs.FS) bool { return has(folder, peft.ConfigFile) }

// checkpoint gives the files of a checkpoint, or those of a PEFT adapter and its base.
func (from origin) checkpoint() (transformer.Source, error) {
	if !isAdapter(from) {
		return transformer.Source{Folder: from.FS}, nil
	}
	return transformer.OpenPEFT(from.FS, from.findBase)
}

// findBase looks inside the adapter, on disk and on the hub. Only an adapter that is on disk itself may name a path there.
func (from origin) findBase(name, revision string) (fs.FS, error) {
	if !hub.IsID(name) && fs.ValidPath(name) && has(from, path.Join(name, configFile)) {
		return fs.Sub(from.FS, name)
	}
	if from.local && has(os.DirFS(name), configFile) {
		return os.DirFS(name), nil
	}
	id := withOrganisation(name)
	if revision != "" {
		id += "@" + revision
	}
	if !hub.IsID(id) || from.local && !onHub(id) {
		return nil, fmt.Errorf("its base %.200q is neither a checkpoint's folder here nor an ORG/NAME on the hub: correct base_model_name_or_path in %s",
			name, peft.ConfigFile)
	}
	return from.hub(id)
}

// withOrganisation completes the names that the hub's oldest models had, which many adapters still use.
func withOrganisation(name string) string {
	family, _, _ := strings.Cut(strings.TrimPrefix(name, "xlm-"), "-")
	org := map[string]string{"bert": "google-bert", "roberta": "FacebookAI", "distilbert": "distilbert", "distilroberta": "distilbert"}[family]
	if org == "" || strings.Contains(name, "/") || !strings.Contains(name, "-base") && !strings.Contains(name, "-large") {
		return name
	}
	return org + "/" + name
}
