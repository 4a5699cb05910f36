package serve

import (
	"maps"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tameez/tameez/internal/serve/api"
)

var keySchemes = map[string]*huma.SecurityScheme{
	"bearer":       {Type: "http", Scheme: "bearer"},
	"header":       {Type: "apiKey", In: "header", Name: "X-Api-Key"},
	"googleHeader": {Type: "apiKey", In: "header", Name: "X-Goog-Api-Key"},
	"query":        {Type: "apiKey", In: "query", Name: "key"},
}

func (s *Server) writeOpenAPI(c *api.Call) error {
	document, err := s.openAPI()
	c.Out = append(c.Out, document...)
	return err
}

// describe makes the OpenAPI document from the routes' own types.
func (s *Server) describe() ([]byte, error) {
	schemas := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	document := huma.OpenAPI{OpenAPI: "3.1.0", Components: &huma.Components{Schemas: schemas, SecuritySchemes: keySchemes},
		Info: &huma.Info{Title: "tameez", Version: "1", Description: "Scores for hate, abuse and sarcasm in code-mixed text."}}
	content := func(body reflect.Type, otherwise string) map[string]*huma.MediaType {
		if body == nil {
			return map[string]*huma.MediaType{otherwise: {}}
		}
		return map[string]*huma.MediaType{"application/json": {Schema: schemas.Schema(body, true, "")}}
	}
	for _, path := range slices.Sorted(maps.Keys(s.routes)) {
		r := s.routes[path]
		if r.ID == "" {
			continue
		}
		operation := &huma.Operation{OperationID: r.ID, Method: r.Method, Path: r.Path, Summary: r.Summary, Responses: map[string]*huma.Response{
			"200":     {Description: "Success", Content: content(r.Response, r.Gives)},
			"default": {Description: "An error. With 429 or 503, Retry-After says when to try again.", Content: content(r.Dialect.Shape, "")},
		}}
		if r.Request != nil || r.Takes != "" {
			operation.RequestBody = &huma.RequestBody{Required: true, Content: content(r.Request, r.Takes)}
		}
		for _, name := range slices.Sorted(maps.Keys(r.Query)) {
			operation.Parameters = append(operation.Parameters,
				&huma.Param{Name: name, In: "query", Description: r.Query[name], Schema: &huma.Schema{Type: huma.TypeString}})
		}
		for _, name := range slices.Sorted(maps.Keys(keySchemes)) {
			if r.Access == api.Guarded && *s.keys.Load() != nil {
				operation.Security = append(operation.Security, map[string][]string{name: {}})
			}
		}
		document.AddOperation(operation)
	}
	return document.MarshalJSON()
}
