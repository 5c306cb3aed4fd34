package agent

import (
	"net/http"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/model/version"
)

// Monitor turns an agent's pushes into probes and Prometheus metrics.
type Monitor struct {
	registry  *prometheus.Registry
	pushes    *prometheus.CounterVec
	bytes     prometheus.Counter
	duration  prometheus.Histogram
	lastPush  prometheus.Gauge
	readable  prometheus.Gauge
	gaps      prometheus.Gauge
	workloads *prometheus.GaugeVec
	// obstacle says what keeps the last try from counting as ready. It is empty when nothing does.
	obstacle atomic.Value
}

// NewMonitor makes a monitor, whose Observe is meant for Options.OnPush.
func NewMonitor() *Monitor {
	m := &Monitor{registry: prometheus.NewRegistry()}
	m.obstacle.Store("reading the cluster")
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	metric := promauto.With(prometheus.WrapRegistererWithPrefix("rollcall_collector_", m.registry))
	metric.NewGauge(prometheus.GaugeOpts{
		Name: "build_info", Help: "Always 1, labelled with the version.", ConstLabels: prometheus.Labels{"version": version.String()},
	}).Set(1)
	m.pushes = metric.NewCounterVec(prometheus.CounterOpts{Name: "pushes_total", Help: "Tries to push, by result."}, []string{"result"})
	m.pushes.WithLabelValues("success")
	m.pushes.WithLabelValues("failure")
	m.bytes = metric.NewCounter(prometheus.CounterOpts{Name: "pushed_bytes_total", Help: "Bytes in accepted pushes."})
	m.duration = metric.NewHistogram(prometheus.HistogramOpts{Name: "push_duration_seconds", Help: "How long a try to push took."})
	m.lastPush = metric.NewGauge(prometheus.GaugeOpts{Name: "last_push_timestamp_seconds", Help: "When a push was last accepted."})
	m.readable = metric.NewGauge(prometheus.GaugeOpts{Name: "cluster_readable", Help: "1 if the API server could be read at the last try to push."})
	m.gaps = metric.NewGauge(prometheus.GaugeOpts{Name: "gaps", Help: "Kinds and namespaces that are not read."})
	m.workloads = metric.NewGaugeVec(prometheus.GaugeOpts{Name: "workloads", Help: "Workloads when the cluster was last read, by status."}, []string{"status"})
	return m
}

// Observe records one try.
func (m *Monitor) Observe(attempt Attempt) {
	m.duration.Observe(attempt.Took.Seconds())
	obstacle := m.observeCluster(attempt.Snapshot)
	if attempt.Err != nil {
		obstacle = "cannot push: " + attempt.Err.Error()
		m.pushes.WithLabelValues("failure").Inc()
	} else {
		m.pushes.WithLabelValues("success").Inc()
		m.bytes.Add(float64(attempt.Receipt.Bytes))
		m.lastPush.SetToCurrentTime()
	}
	m.obstacle.Store(obstacle)
}

func (m *Monitor) observeCluster(snap *snapshot.Snapshot) (obstacle string) {
	if snap.About.Failure != "" {
		m.readable.Set(0)
		return "cannot read the cluster: " + snap.About.Failure
	}
	m.readable.Set(1)
	m.gaps.Set(float64(len(snap.About.Gaps)))
	counts := map[snapshot.Status]float64{}
	for i := range snap.Workloads {
		counts[snap.Workloads[i].Status]++
	}
	for _, status := range snapshot.Statuses {
		m.workloads.WithLabelValues(string(status)).Set(counts[status])
	}
	return ""
}

// Handler serves /healthz, /readyz and /metrics. Liveness follows only the agent's loop, since a
// restart cures no outage of the API server or the endpoint.
func (m *Monitor) Handler(a *Agent) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		if a.Stalled() {
			http.Error(w, "the push loop has stalled", http.StatusServiceUnavailable)
		}
	})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if obstacle, _ := m.obstacle.Load().(string); obstacle != "" {
			http.Error(w, obstacle, http.StatusServiceUnavailable)
		}
	})
	return mux
}
