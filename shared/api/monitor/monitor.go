// Package monitor measures `rollcall serve` itself, for Prometheus. Its labels name no tenant and
// nothing in a catalog, so its endpoint needs no credential.
package monitor

import (
	"net/http"
	"regexp"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/rollcall/rollcall/shared/model/version"
)

// routes are the values of the label "route", beside "other". A path itself could be anything.
var routes = regexp.MustCompile(`^(?:/t/[^/]+)?/(?:(mcp|healthz)$|v1/(query|fetch|schema|metrics|ingest|marks|proposals|tokens|tenant)(?:/|$))`)

// Instrument returns a handler that measures next, and one that serves the measurements at /metrics.
func Instrument(next http.Handler) (measured, metrics http.Handler) {
	requests := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "rollcall_http_requests_total", Help: "Requests answered, by route and HTTP status.",
	}, []string{"route", "code"})
	durations := prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "rollcall_http_request_duration_seconds", Help: "Time to answer a request, by route.",
	}, []string{"route"})
	build := prometheus.NewGauge(prometheus.GaugeOpts{
		Name: "rollcall_build_info", Help: "Always 1, with the server's version.", ConstLabels: prometheus.Labels{"version": version.String()},
	})
	build.Set(1)
	registry := prometheus.NewRegistry()
	registry.MustRegister(requests, durations, build, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		route := prometheus.Labels{"route": "other"}
		if match := routes.FindStringSubmatch(r.URL.Path); match != nil {
			route["route"] = match[1] + match[2]
		}
		promhttp.InstrumentHandlerDuration(durations.MustCurryWith(route),
			promhttp.InstrumentHandlerCounter(requests.MustCurryWith(route), next)).ServeHTTP(w, r)
	}), mux
}
