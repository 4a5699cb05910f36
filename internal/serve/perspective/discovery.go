package perspective

import (
	"net/http"
	"reflect"
	"strings"

	"github.com/tameez/tameez/internal/serve/api"
)

const serviceName = "commentanalyzer"

// description is what Google's client libraries build themselves from.
type description struct {
	Kind             string            `json:"kind"`
	DiscoveryVersion string            `json:"discoveryVersion"`
	ID               string            `json:"id"`
	Name             string            `json:"name"`
	Version          string            `json:"version"`
	Title            string            `json:"title"`
	Protocol         string            `json:"protocol"`
	RootURL          string            `json:"rootUrl"`
	BaseURL          string            `json:"baseUrl"`
	ServicePath      string            `json:"servicePath"`
	BasePath         string            `json:"basePath"`
	BatchPath        string            `json:"batchPath"`
	Parameters       map[string]schema `json:"parameters"`
	Schemas          schemas           `json:"schemas"`
	Resources        struct {
		Comments struct {
			Methods map[string]method `json:"methods"`
		} `json:"comments"`
	} `json:"resources"`
}

type method struct {
	ID             string            `json:"id"`
	Description    string            `json:"description"`
	Path           string            `json:"path"`
	FlatPath       string            `json:"flatPath"`
	HTTPMethod     string            `json:"httpMethod"`
	Parameters     map[string]schema `json:"parameters"`
	ParameterOrder []string          `json:"parameterOrder"`
	Request        *schema           `json:"request"`
	Response       *schema           `json:"response"`
}

type schema struct {
	ID                   string             `json:"id,omitempty"`
	Ref                  string             `json:"$ref,omitempty"`
	Type                 string             `json:"type,omitempty"`
	Location             string             `json:"location,omitempty"`
	Properties           map[string]*schema `json:"properties,omitempty"`
	AdditionalProperties *schema            `json:"additionalProperties,omitempty"`
	Items                *schema            `json:"items,omitempty"`
}

type schemas map[string]*schema

func (all schemas) of(t reflect.Type) *schema {
	switch t.Kind() {
	case reflect.Pointer:
		return all.of(t.Elem())
	case reflect.Slice:
		return &schema{Type: "array", Items: all.of(t.Elem())}
	case reflect.Map:
		return &schema{Type: "object", AdditionalProperties: all.of(t.Elem())}
	case reflect.Struct:
		own := &schema{ID: t.Name(), Type: "object", Properties: map[string]*schema{}}
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				own.Properties[name] = all.of(field.Type)
			}
		}
		all[t.Name()] = own
		return &schema{Ref: t.Name()}
	}
	return &schema{Type: map[reflect.Kind]string{reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer", reflect.Float64: "number"}[t.Kind()]}
}

func (s Settings) discovery(methods []api.Route) func(*api.Call) error {
	d := description{Kind: "discovery#restDescription", DiscoveryVersion: "v1", ID: serviceName + ":" + version, Name: serviceName,
		Version: version, Title: "tameez, in place of the Perspective API", Protocol: "rest", BatchPath: batchPath,
		Parameters: map[string]schema{}, Schemas: schemas{}}
	for _, name := range []string{"key", "alt", "fields", "prettyPrint", "quotaUser"} { // a client refuses to send any that is not listed
		d.Parameters[name] = schema{Type: "string", Location: "query"}
	}
	d.Resources.Comments.Methods = map[string]method{}
	for _, route := range methods {
		d.Resources.Comments.Methods[route.ID] = method{ID: serviceName + ".comments." + route.ID, Description: route.Summary,
			Path: route.Path[1:], FlatPath: route.Path[1:], HTTPMethod: route.Method,
			Request: d.Schemas.of(route.Request), Response: d.Schemas.of(route.Response)}
	}
	return func(c *api.Call) error {
		if asked := c.Request.URL.Query().Get("version"); asked != "" && asked != version {
			return &api.Problem{Status: http.StatusNotFound, Code: "not_found", Message: "the only version is " + version}
		}
		here := d
		here.RootURL = s.root(c.Request)
		here.BaseURL = here.RootURL
		c.Header.Set("Cache-Control", "no-store") // it follows the request's host
		return api.Append(c, &here)
	}
}

func (s Settings) root(r *http.Request) string {
	switch {
	case s.URL != "":
		return strings.TrimSuffix(s.URL, "/") + "/"
	case strings.HasPrefix(r.Header.Get("X-Forwarded-Proto"), "https"):
		return "https://" + r.Host + "/"
	}
	return "http://" + r.Host + "/"
}
