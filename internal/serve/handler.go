package serve

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/tameez/tameez/internal/serve/api"
	"github.com/tameez/tameez/internal/serve/batch"
	"github.com/tameez/tameez/internal/serve/roster"
)

// statusLeft is counted for a request whose client did not wait.
const statusLeft = 499

var (
	errNoPath   = &api.Problem{Status: http.StatusNotFound, Code: "not_found", Message: "there is no such path: /openapi.json lists them"}
	errCrowded  = &api.Problem{Status: http.StatusServiceUnavailable, Code: "overloaded", Message: "the server has too many connections: try again shortly"}
	errInternal = &api.Problem{Status: http.StatusInternalServerError, Code: "internal", Message: "the server failed, and its log says why"}
	// Sending such a request again would only waste the time again.
	errSlow = &api.Problem{Status: http.StatusRequestEntityTooLarge, Code: "too_large", Message: roster.ErrSlowExplanation.Error()}

	jsonType = []string{"application/json"}
)

// ServeHTTP answers a request. Neither its address nor its body is ever logged.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	began := time.Now()
	route := s.routes[r.URL.Path]
	if route == nil {
		route = s.unknown
	}
	c := s.budget.Begin(r, w.Header(), s.models.Lineup())
	defer c.End()
	c.Header["Content-Type"] = jsonType
	if err := s.handle(c, route); err != nil {
		s.fail(c, route, err)
	}
	if r.Method != http.MethodPost {
		c.Header.Set("X-Content-Type-Options", "nosniff")
	}
	if len(c.Out) > 1<<10 { // net/http counts a short answer itself
		c.Header.Set("Content-Length", strconv.Itoa(len(c.Out)))
	}
	took := time.Since(began)
	route.count(c.Status, took)
	_ = http.NewResponseController(w).SetWriteDeadline(began.Add(took + c.Limits.SlowClient)) // a part of a batch has none
	w.WriteHeader(c.Status)
	_, _ = w.Write(c.Out) // there is nobody to tell
}

func (s *Server) handle(c *api.Call, route *route) (err error) {
	defer roster.Recover(&err)
	r := c.Request
	if route.Access != api.Probe && s.isSurplus(r) {
		c.Header.Set("Connection", "close")
		return errCrowded
	}
	if s.allowPages(c) {
		return nil
	}
	if err := s.guard(c, route); err != nil {
		return err
	}
	switch {
	case route == s.unknown:
		return errNoPath
	case r.Method == http.MethodPost && route.Method == http.MethodPost:
		if err := c.ReadBody(); err != nil {
			return err
		}
	case r.Method != route.Method && (r.Method != http.MethodHead || route.Method != http.MethodGet):
		c.Header.Set("Allow", route.Method)
		return &api.Problem{Status: http.StatusMethodNotAllowed, Code: "wrong_method", Message: "this path takes " + route.Method}
	}
	// A short answer is never refused: its work is done, and the limit on connections bounds them all.
	if err := route.Handle(c); err != nil || len(c.Out) < 16<<10 || route.Method != http.MethodPost {
		return err
	}
	return c.Hold(len(c.Out))
}

func (s *Server) fail(c *api.Call, route *route, err error) {
	p, told := errors.AsType[*api.Problem](err)
	switch {
	case told:
	case errors.Is(err, batch.ErrFull):
		p = api.Busy
	case errors.Is(err, roster.ErrSlowExplanation):
		p = errSlow
	case c.Request.Context().Err() != nil:
		p = &api.Problem{Status: statusLeft, Code: "cancelled", Message: "the client closed its connection"}
	default:
		p = errInternal
		s.log.Error("a request failed", "route", route.Path, "error", err)
	}
	if p.Status == http.StatusTooManyRequests || p.Status == http.StatusServiceUnavailable {
		c.Header.Set("Retry-After", "1")
	}
	c.Out, c.Status, c.Header["Content-Type"] = nil, p.Status, jsonType
	route.Dialect.Write(c, p)
}
