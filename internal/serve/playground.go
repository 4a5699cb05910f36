package serve

import (
	"embed"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"

	"github.com/tameez/tameez/internal/serve/api"
)

//go:embed playground
var playground embed.FS

// contentPolicy lets a page load and call this server alone, and run no inline script or style.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// pageTypes overrule the system's own table, which on Windows may be wrong.
var pageTypes = map[string]string{".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8"}

// playgroundRoutes serves index.html at /, and each file of assets/ under its own name.
func playgroundRoutes() (routes []api.Route) {
	folder, _ := fs.Sub(playground, "playground") // the name is valid
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry.IsDir() || name != "index.html" && !strings.HasPrefix(name, "assets/") {
			return nil
		}
		routes = append(routes, api.Route{Method: http.MethodGet, Path: "/" + strings.TrimPrefix(name, "index.html"), Access: api.Public,
			Handle: func(c *api.Call) (err error) {
				kind, known := pageTypes[path.Ext(name)]
				if !known {
					kind = mime.TypeByExtension(path.Ext(name))
				}
				c.Header.Set("Content-Type", kind)
				c.Header.Set("Content-Security-Policy", contentPolicy)
				c.Header.Set("Referrer-Policy", "no-referrer")
				c.Header.Set("Cache-Control", "no-cache")
				c.Out, err = fs.ReadFile(folder, name)
				return err
			}})
		return nil
	})
	return routes
}
