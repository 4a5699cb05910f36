// Package serve is the HTTP server: it guards, bounds and measures the APIs of its subpackages.
package serve

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/net/netutil"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/serve/api"
	"github.com/tameez/tameez/internal/serve/roster"
)

const (
	watchEvery = time.Second
	// idleTime outlasts that of the usual load balancers, so that they close first.
	idleTime = 120 * time.Second
	// finishTime is for the requests in hand when the server stops.
	finishTime = 25 * time.Second
)

// Options are what a server takes from the program around it.
type Options struct {
	Open    func(context.Context, roster.Spec) (*catalog.Model, error)
	Threads int
	Log     *slog.Logger
	// Reload asks for the models and the key file to be read again.
	Reload <-chan os.Signal
}

// Server answers the three APIs.
type Server struct {
	settings Settings
	reload   <-chan os.Signal
	log      *slog.Logger
	listener net.Listener
	models   *roster.Roster
	routes   map[string]*route
	unknown  *route
	openAPI  func() ([]byte, error)
	registry *prometheus.Registry
	budget   api.Budget
	sameSite http.CrossOriginProtection

	// keys points to nil for a server that has none.
	keys        atomic.Pointer[keys]
	connections atomic.Int64
	stopping    atomic.Bool
}

// Listen takes the address and loads the models, for valid settings. Serve must follow.
func Listen(ctx context.Context, settings Settings, o Options) (*Server, error) {
	s := &Server{settings: settings, reload: o.Reload, log: o.Log, registry: prometheus.NewRegistry(), budget: api.Budget{Limits: settings.Limits}}
	s.openAPI = sync.OnceValues(s.describe)
	keys, err := readKeys(settings.KeyFile)
	if err != nil {
		return nil, err
	}
	s.keys.Store(&keys)
	address, err := net.ResolveTCPAddr("tcp", settings.Addr)
	switch exposed := err == nil && keys == nil && !address.IP.IsLoopback(); {
	case err != nil:
		return nil, err
	case exposed && !settings.NoKey:
		return nil, fmt.Errorf("other machines could reach %s, so it needs an API key: set %s, give --key-file, or do without by --no-key", settings.Addr, KeysVariable)
	case exposed:
		s.log.Warn("there is no API key, so whoever can reach the address can use the server")
	}
	if err := s.addRoutes(); err != nil {
		return nil, err
	}
	if s.listener, err = net.ListenTCP("tcp", address); err != nil {
		return nil, fmt.Errorf("%w; choose another address with --addr", err)
	}
	s.models, err = roster.Open(ctx, settings.Models, roster.Options{Open: o.Open, Check: s.settings.check,
		Threads: parallel.Threads(o.Threads), Patience: settings.Limits.Wait, Log: o.Log, Metrics: s.registry})
	if err != nil {
		s.listener.Close()
		return nil, err
	}
	return s, nil
}

// URL is where the server listens.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() }

// Serve answers until ctx ends, and then finishes the requests in hand.
func (s *Server) Serve(ctx context.Context) error {
	limits := s.settings.Limits
	server := &http.Server{Handler: s, ReadTimeout: limits.SlowClient, IdleTimeout: idleTime, MaxHeaderBytes: 16 << 10,
		ConnContext: s.opened, ConnState: s.changed, DisableGeneralOptionsHandler: true, ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn)}
	watching, stopWatching := context.WithCancel(ctx)
	var watchers sync.WaitGroup
	defer watchers.Wait()
	defer stopWatching()
	asked := make(chan struct{}, 1)
	watchers.Go(func() { s.models.Watch(watching, time.Tick(watchEvery), asked) })
	watchers.Go(func() { s.awaitReloads(watching, asked) })

	// Connections past the limit are told so. Only those past twice the limit wait to be accepted.
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(netutil.LimitListener(s.listener, 2*limits.Connections)) }()
	s.log.Info("listening", "url", s.URL(), "keys", len(*s.keys.Load()))
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	s.stopping.Store(true)
	s.log.Info("stopping")
	time.Sleep(s.settings.Drain)
	finishing, cancel := context.WithTimeout(context.WithoutCancel(ctx), finishTime)
	defer cancel()
	if err := server.Shutdown(finishing); errors.Is(err, context.DeadlineExceeded) {
		s.log.Warn("some requests did not finish in time, and were cut off")
	}
	return server.Close()
}

func (s *Server) awaitReloads(ctx context.Context, asked chan<- struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.reload:
		}
		if keys, err := readKeys(s.settings.KeyFile); err != nil {
			s.log.Error("the new keys cannot be used, so the old ones stay", "error", err)
		} else {
			s.keys.Store(&keys)
		}
		select {
		case asked <- struct{}{}:
		default: // a reload is due already
		}
	}
}

// surplus marks the context of a connection that came when there were enough.
type surplus struct{}

func (s *Server) opened(ctx context.Context, _ net.Conn) context.Context {
	if s.connections.Add(1) > int64(s.settings.Limits.Connections) {
		return context.WithValue(ctx, surplus{}, true)
	}
	return ctx
}

func (s *Server) changed(_ net.Conn, state http.ConnState) {
	if state == http.StateClosed {
		s.connections.Add(-1)
	}
}

func (s *Server) isSurplus(r *http.Request) bool {
	return s.connections.Load() > int64(s.settings.Limits.Connections) && r.Context().Value(surplus{}) != nil
}
