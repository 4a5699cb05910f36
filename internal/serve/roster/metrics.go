package roster

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	promauto.Factory
	comments, warnings, reloads *prometheus.CounterVec
	steps                       *prometheus.HistogramVec
	info                        *prometheus.GaugeVec
}

func newMetrics(registry prometheus.Registerer) metrics {
	f := promauto.With(registry)
	counter := func(name, help, label string) *prometheus.CounterVec {
		return f.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{"model", label})
	}
	return metrics{Factory: f,
		comments: counter("tameez_comments_total", "Comments scored, by the policy's action.", "action"),
		warnings: counter("tameez_warnings_total", "Comments whose scores came with a warning.", "warning"),
		reloads:  counter("tameez_reloads_total", "Attempts to swap a model.", "outcome"),
		steps: f.NewHistogramVec(prometheus.HistogramOpts{Name: "tameez_batch_comments", Help: "Comments in each call of a batched model.",
			Buckets: prometheus.ExponentialBuckets(1, 2, 10)}, []string{"model"}),
		info: f.NewGaugeVec(prometheus.GaugeOpts{Name: "tameez_model_info", Help: "The hash of the model that is serving."}, []string{"model", "hash"}),
	}
}

// tally is one model's share of the metrics, looked up once.
type tally struct {
	name            string
	actions         [Block + 1]prometheus.Counter
	swapped, failed prometheus.Counter
	steps           prometheus.Observer
	warnings        *prometheus.CounterVec
	info            *prometheus.GaugeVec
}

func (m metrics) of(name string, live func() *Live) *tally {
	t := &tally{name: name, warnings: m.warnings, info: m.info, steps: m.steps.WithLabelValues(name),
		swapped: m.reloads.WithLabelValues(name, "swapped"), failed: m.reloads.WithLabelValues(name, "failed")}
	for action := range t.actions {
		t.actions[action] = m.comments.WithLabelValues(name, Action(action).String())
	}
	m.NewGaugeFunc(prometheus.GaugeOpts{Name: "tameez_queued_requests", Help: "Requests that wait for a batched model.",
		ConstLabels: prometheus.Labels{"model": name}}, func() float64 {
		if queue := live().queue; queue != nil {
			return float64(queue.Waiting())
		}
		return 0
	})
	return t
}

func (t *tally) count(v *Verdict) {
	if t.actions[v.Action].Inc(); v.Warning != "" {
		t.warnings.WithLabelValues(t.name, string(v.Warning)).Inc()
	}
}

// serve forgets the hash before, so that swaps do not add up to many series.
func (t *tally) serve(hash string) {
	t.info.DeletePartialMatch(prometheus.Labels{"model": t.name})
	t.info.WithLabelValues(t.name, hash).Set(1)
}
