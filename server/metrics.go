package server

import (
	"context"
	"net"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/vektah/gqlparser/v2/ast"
)

const codeOK = "OK"

// Metrics counts what the gateway does, for Prometheus. No label takes its value from a request.
type Metrics struct {
	registry      *prometheus.Registry
	requests      *prometheus.CounterVec
	durations     *prometheus.HistogramVec
	subscriptions prometheus.Gauge
	refusals      *prometheus.CounterVec
	groupSizes    prometheus.Histogram
	commits       prometheus.Histogram
	conflicts     prometheus.Counter
}

// NewMetrics returns Metrics with nothing counted yet.
func NewMetrics() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	seconds := prometheus.ExponentialBuckets(0.0005, 2, 16)
	return &Metrics{
		registry: registry,
		requests: add.NewCounterVec(prometheus.CounterOpts{
			Name: "dompet_requests_total", Help: "GraphQL requests, by kind of operation and code of their first error.",
		}, []string{"operation", "code"}),
		durations: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "dompet_request_duration_seconds", Help: "Time to run a query or a mutation.", Buckets: seconds,
		}, []string{"operation"}),
		subscriptions: add.NewGauge(prometheus.GaugeOpts{
			Name: "dompet_subscriptions", Help: "Open subscriptions.",
		}),
		refusals: add.NewCounterVec(prometheus.CounterOpts{
			Name: "dompet_refusals_total", Help: "Changes that were refused, by code.",
		}, []string{"code"}),
		groupSizes: add.NewHistogram(prometheus.HistogramOpts{
			Name: "dompet_commit_group_size", Help: "Requests in each commit.", Buckets: prometheus.ExponentialBuckets(1, 2, 12),
		}),
		commits: add.NewHistogram(prometheus.HistogramOpts{
			Name: "dompet_commit_duration_seconds", Help: "Time to commit a group.", Buckets: seconds,
		}),
		conflicts: add.NewCounter(prometheus.CounterOpts{
			Name: "dompet_commit_conflicts_total", Help: "Commits that lost to another writer and were tried again.",
		}),
	}
}

// Serve answers GET /metrics, and Go's CPU and heap profiles, on listener until ctx ends.
func (m *Metrics) Serve(ctx context.Context, listener net.Listener) error {
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	// Not the whole of pprof: its command line could show a secret.
	routes.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	routes.Handle("GET /debug/pprof/heap", pprof.Handler("heap"))
	return serve(ctx, listener, routes)
}

// Gauge adds a metric that is read when it is scraped.
func (m *Metrics) Gauge(name, help string, read func() float64) {
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
}

// Refused counts a refusal.
func (m *Metrics) Refused(code string) { m.refusals.WithLabelValues(code).Inc() }

// Committed counts a commit of that many requests.
func (m *Metrics) Committed(requests int, took time.Duration) {
	m.groupSizes.Observe(float64(requests))
	m.commits.Observe(took.Seconds())
}

// Conflicted counts a commit that lost to another writer.
func (m *Metrics) Conflicted() { m.conflicts.Inc() }

func (m *Metrics) answered(kind ast.Operation, response *graphql.Response, took time.Duration) {
	m.requests.WithLabelValues(string(kind), outcomeOf(response)).Inc()
	m.durations.WithLabelValues(string(kind)).Observe(took.Seconds())
}

func (m *Metrics) subscribed() {
	m.requests.WithLabelValues(string(ast.Subscription), codeOK).Inc()
	m.subscriptions.Inc()
}

func (m *Metrics) turnedAway(failed *failure) {
	m.requests.WithLabelValues("none", codeOf(failed.errors[0])).Inc()
}

func outcomeOf(response *graphql.Response) string {
	if len(response.Errors) == 0 {
		return codeOK
	}
	return codeOf(response.Errors[0])
}
