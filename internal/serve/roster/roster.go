// Package roster holds the models that a server answers with, by name, and swaps them while it runs.
package roster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tameez/tameez/internal/catalog"
)

// Options are the same for every model of a roster.
type Options struct {
	Open func(context.Context, Spec) (*catalog.Model, error)
	// Check refuses a model that lacks a score which the server's settings name.
	Check    func(*Live) error
	Threads  int
	Patience time.Duration
	Log      *slog.Logger
	Metrics  prometheus.Registerer
}

// Roster is the models of one server.
type Roster struct {
	lineup atomic.Pointer[Lineup]
	seats  []*seat
}

// seat is a name, and all that outlasts the versions of its model.
type seat struct {
	Spec
	options    Options
	tally      *tally
	explaining chan struct{}
	// tried is the folder as it was last loaded, well or badly, and seen as it was last looked at.
	tried, seen stamp
	local       bool
}

// Open loads every model.
func Open(ctx context.Context, specs []Spec, o Options) (*Roster, error) {
	r, metrics, explaining := &Roster{}, newMetrics(o.Metrics), make(chan struct{}, max(o.Threads/2, 1))
	var lineup Lineup
	for i, spec := range specs {
		s := &seat{Spec: spec, options: o, explaining: explaining, tally: metrics.of(spec.Name, func() *Live { return r.Lineup()[i] })}
		live, err := s.load(ctx)
		if err != nil {
			return nil, fmt.Errorf("the model %s: %w", spec.Name, err)
		}
		r.seats, lineup = append(r.seats, s), append(lineup, live)
		s.announce(live)
	}
	r.lineup.Store(&lineup)
	return r, nil
}

// Lineup gives the models that answer now.
func (r *Roster) Lineup() Lineup { return *r.lineup.Load() }

var errChanging = errors.New("its folder changed while it was being loaded")

func (s *seat) load(ctx context.Context) (_ *Live, err error) {
	defer Recover(&err)
	if s.tried = stampOf(s.Path); s.local && s.tried == nil { // or ORG/NAME would be asked of the hub
		return nil, errors.New("its folder is gone or empty")
	}
	s.local = s.tried != nil
	m, err := s.options.Open(ctx, s.Spec)
	if err != nil {
		return nil, err
	}
	if !stampOf(s.Path).same(s.tried) { // it may have parts of two models
		return nil, errChanging
	}
	return s.newLive(ctx, m)
}

func (s *seat) announce(l *Live) {
	s.tally.serve(l.Hash)
	s.options.Log.Info("serving a model", "name", s.Name, "path", s.Path, "hash", l.Hash)
	if l.Policy == nil {
		s.options.Log.Warn("none of the model's labels is known to be a harm, so it allows and blocks nothing: give it a policy", "name", s.Name)
	}
}

// Watch reloads a model once its folder has changed and then kept still for a tick,
// and every model when asked. It returns when ctx ends.
func (r *Roster) Watch(ctx context.Context, ticks <-chan time.Time, asked <-chan struct{}) {
	for {
		all := false
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		case <-asked:
			all = true
		}
		for i, s := range r.seats {
			before := s.seen
			if s.seen = stampOf(s.Path); all || s.seen.same(before) && !s.seen.same(s.tried) {
				r.reload(ctx, i)
			}
		}
	}
}

func (r *Roster) reload(ctx context.Context, i int) {
	s := r.seats[i]
	live, err := s.load(ctx)
	if err == nil {
		err = r.Lineup()[i].givesWayTo(live)
	}
	switch {
	case ctx.Err() != nil:
		return
	case err != nil:
		s.tally.failed.Inc()
		s.options.Log.Error("the new model cannot be used, so the old one goes on serving", "name", s.Name, "hash", r.Lineup()[i].Hash, "error", err)
	default:
		lineup := slices.Clone(r.Lineup())
		lineup[i] = live
		r.lineup.Store(&lineup)
		s.tally.swapped.Inc()
		s.announce(live)
	}
	// Weights are unmapped once they are collected, which a server that makes little garbage would put off.
	time.AfterFunc(s.options.Patience+time.Second, debug.FreeOSMemory)
}

// stamp describes the entries of a folder. That of anything else is empty.
type stamp []os.FileInfo

func stampOf(path string) (s stamp) {
	if path == catalog.BuiltinName {
		return nil
	}
	entries, _ := os.ReadDir(path) // loading says what is wrong with a folder
	for _, entry := range entries {
		if info, err := os.Stat(path + string(os.PathSeparator) + entry.Name()); err == nil {
			s = append(s, info)
		}
	}
	return s
}

func (s stamp) same(other stamp) bool {
	return slices.EqualFunc(s, other, func(a, b os.FileInfo) bool {
		return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
	})
}
