package server

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/query/respond"
)

const metricsPath = "/v1/metrics"

// Gauges gives a caller's view as metrics, as (*catalog.Catalog).Metrics does.
type Gauges func(ctx context.Context, caller auth.Caller) ([]catalog.Gauge, error)

func (d *dispatcher) mountMetrics(mux *http.ServeMux, read Gauges) {
	mux.HandleFunc(metricsPath, func(w http.ResponseWriter, _ *http.Request) { wrongMethod(w, http.MethodGet) })
	mux.HandleFunc("GET "+metricsPath, func(w http.ResponseWriter, r *http.Request) {
		d.ready(r.Context())
		caller, _ := auth.FromContext(r.Context())
		gauges, err := read(r.Context(), caller)
		if err != nil {
			respond.Error(w, d.forCaller(err))
			return
		}
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = io.WriteString(w, exposition(gauges)) // It fails only when the client has gone.
	})
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// exposition is Prometheus's text format. Its client library would bring protobuf into the Lambda for these few lines.
func exposition(gauges []catalog.Gauge) string {
	var text strings.Builder
	for _, gauge := range gauges {
		fmt.Fprintf(&text, "# HELP %[1]s %[2]s\n# TYPE %[1]s gauge\n", gauge.Name, gauge.Help)
		for _, series := range gauge.Series {
			pairs := make([]string, len(gauge.Labels))
			for i, label := range gauge.Labels {
				pairs[i] = label + `="` + labelEscaper.Replace(series.Labels[i]) + `"`
			}
			fmt.Fprintf(&text, "%s{%s} %d\n", gauge.Name, strings.Join(pairs, ","), series.Value)
		}
	}
	return text.String()
}
