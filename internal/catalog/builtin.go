package catalog

import (
	"embed"
	"io/fs"
	"sync"
)

// BuiltinName stands for the built-in model where a folder is expected.
const BuiltinName = "builtin"

//go:embed builtin
var embedded embed.FS

// Builtin returns the model that ships in the binary. It is loaded once.
var Builtin = sync.OnceValues(func() (*Model, error) {
	folder, err := fs.Sub(embedded, "builtin")
	if err != nil {
		return nil, err
	}
	return LoadFS(folder)
})

// Open loads a model folder, or the built-in model for its name or for no name.
func Open(name string) (*Model, error) {
	if name == "" || name == BuiltinName {
		return Builtin()
	}
	return Load(name)
}
