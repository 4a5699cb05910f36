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
var Builtin = sync.OnceValues(func() (*Model, error) { return LoadFS(builtinFolder()) })

func builtinFolder() fs.FS {
	folder, _ := fs.Sub(embedded, "builtin") // the name is valid
	return folder
}
