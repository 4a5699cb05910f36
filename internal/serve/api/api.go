// Package api is what the server's APIs share: routes, limits, requests and errors.
package api

import (
	"fmt"
	"net/http"
	"reflect"
	"time"
)

// Route is one operation: how it is served, and how the OpenAPI document describes it.
type Route struct {
	Method, Path string
	Handle       func(*Call) error
	Dialect      *Dialect
	Access       Access
	// Inner, if set, gives the first of the requests that a body holds, whose key will also do, or nil.
	Inner func(*http.Request) *http.Request

	// A route without an ID is left out of the document.
	ID, Summary string
	// Request and Response are the types of JSON bodies. Where one is nil, Takes or Gives may name another media type.
	Request, Response reflect.Type
	Takes, Gives      string
	// Query describes each parameter, by name.
	Query map[string]string
}

// Access says who may call a route.
type Access int

const (
	// Guarded routes need a key or, on a keyless server, a caller that is not another site's page.
	Guarded Access = iota
	// Public routes hold nothing but what ships in the binary.
	Public
	// Probe routes also answer to any host name, and under overload.
	Probe
)

// Dialect is the way that an API writes errors.
type Dialect struct {
	Shape reflect.Type
	Write func(c *Call, p *Problem)
}

// Problem is an error to tell the client.
type Problem struct {
	Status int
	// Code is for programs, and Message for people.
	Code, Message string
	// Cause holds what a dialect has more to say.
	Cause error
}

func (p *Problem) Error() string { return p.Message }

// Invalid is the problem of a request that will never do.
func Invalid(message string) *Problem {
	return &Problem{Status: http.StatusBadRequest, Code: "invalid_request", Message: message}
}

// TooLarge is the problem of something that is past a limit.
func TooLarge(what string, limit int, unit string) *Problem {
	return &Problem{Status: http.StatusRequestEntityTooLarge, Code: "too_large", Message: fmt.Sprintf("%s is past the limit of %d %s", what, limit, unit)}
}

// Busy is the problem of a request that may be sent again.
var Busy = &Problem{Status: http.StatusTooManyRequests, Code: "overloaded", Message: "the server has too much to do: try again shortly"}

// Limits bound what clients can ask of a server.
type Limits struct {
	BodyBytes    int `yaml:"body_bytes"`
	CommentBytes int `yaml:"comment_bytes"`
	Batch        int `yaml:"batch"`
	FileRows     int `yaml:"file_rows"`
	// MemoryBytes is for the bodies and answers of all requests together.
	MemoryBytes int `yaml:"memory_bytes"`
	Connections int `yaml:"connections"`
	// SlowClient is the time to send a request in, and again to take the answer.
	SlowClient time.Duration `yaml:"slow_client"`
	// Wait is the longest that a request is expected to wait for the work of others.
	Wait time.Duration `yaml:"wait"`
}

// DefaultLimits suit a machine of a few cores.
func DefaultLimits() Limits {
	return Limits{BodyBytes: 4 << 20, CommentBytes: 64 << 10, Batch: 1000, FileRows: 50_000, MemoryBytes: 64 << 20,
		Connections: 4096, SlowClient: 15 * time.Second, Wait: 2 * time.Second}
}

// Validate names a limit that would let nothing through.
func (l Limits) Validate() error {
	for field, value := range reflect.ValueOf(l).Fields() {
		if value.Int() <= 0 {
			return fmt.Errorf("limits.%s must be above zero", field.Tag.Get("yaml"))
		}
	}
	return nil
}
