package serve

import (
	"bytes"
	"cmp"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/common/expfmt"

	"github.com/tameez/tameez/internal/serve/api"
	"github.com/tameez/tameez/internal/serve/native"
)

// route is an operation with its metrics, whose labels are its path and never a client's.
type route struct {
	api.Route
	requests  *prometheus.CounterVec
	succeeded prometheus.Counter
	seconds   prometheus.Observer
}

func (r *route) count(status int, took time.Duration) {
	if r.seconds.Observe(took.Seconds()); status == http.StatusOK {
		r.succeeded.Inc()
	} else {
		r.requests.WithLabelValues(r.Path, strconv.Itoa(status)).Inc()
	}
}

func (s *Server) addRoutes() error {
	perspective, err := s.settings.Perspective.Routes(s)
	if err != nil {
		return err
	}
	all := slices.Concat(native.Routes(), perspective, s.settings.OpenAI.Routes(), s.ownRoutes(), playgroundRoutes())
	metrics := promauto.With(s.registry)
	requests := metrics.NewCounterVec(prometheus.CounterOpts{Name: "tameez_requests_total", Help: "Requests answered."}, []string{"route", "status"})
	seconds := metrics.NewHistogramVec(prometheus.HistogramOpts{Name: "tameez_request_seconds", Help: "Time from a request's header to its answer.",
		Buckets: []float64{1e-4, 2.5e-4, 1e-3, 2.5e-3, 0.01, 0.025, 0.1, 0.25, 0.8, 2.5, 10}}, []string{"route"})
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "tameez_connections", Help: "Open connections."},
		func() float64 { return float64(s.connections.Load()) })
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "tameez_request_bytes", Help: "Memory counted against limits.memory_bytes."},
		func() float64 { return float64(s.budget.Held()) })
	s.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	measured := func(r api.Route) *route {
		r.Dialect = cmp.Or(r.Dialect, native.Dialect)
		return &route{r, requests, requests.WithLabelValues(r.Path, "200"), seconds.WithLabelValues(r.Path)}
	}
	s.routes, s.unknown = map[string]*route{}, measured(api.Route{Path: "other", Access: api.Public})
	for _, r := range all {
		s.routes[r.Path] = measured(r)
	}
	return nil
}

// Health is the answer of a probe that passed.
type Health struct {
	Status string `json:"status" enum:"ok"`
}

func (s *Server) ownRoutes() []api.Route {
	healthy := func(c *api.Call) error { return api.Append(c, &Health{"ok"}) }
	ready := func(c *api.Call) error {
		if s.stopping.Load() {
			return &api.Problem{Status: http.StatusServiceUnavailable, Code: "stopping", Message: "the server is stopping"}
		}
		return healthy(c)
	}
	return []api.Route{
		{Method: http.MethodGet, Path: "/healthz", Handle: healthy, Access: api.Probe,
			ID: "health", Summary: "Succeed while the process answers", Response: reflect.TypeFor[Health]()},
		{Method: http.MethodGet, Path: "/readyz", Handle: ready, Access: api.Probe,
			ID: "readiness", Summary: "Succeed until the server is told to stop", Response: reflect.TypeFor[Health]()},
		{Method: http.MethodGet, Path: "/metrics", Handle: s.writeMetrics,
			ID: "metrics", Summary: "Give metrics for Prometheus", Gives: "text/plain"},
		{Method: http.MethodGet, Path: "/openapi.json", Handle: s.writeOpenAPI, Access: api.Public,
			ID: "openAPI", Summary: "Give this document", Gives: "application/json"},
	}
}

func (s *Server) writeMetrics(c *api.Call) error {
	families, err := s.registry.Gather()
	out := bytes.NewBuffer(c.Out)
	for i := 0; i < len(families) && err == nil; i++ {
		_, err = expfmt.MetricFamilyToText(out, families[i])
	}
	c.Out = out.Bytes()
	c.Header.Set("Content-Type", string(expfmt.NewFormat(expfmt.TypeTextPlain)))
	return err
}
