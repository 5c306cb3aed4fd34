package server

import (
	"context"
	"net/http"
	"testing"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/catalog"
)

func gauges(all ...catalog.Gauge) Gauges {
	return func(context.Context, auth.Caller) ([]catalog.Gauge, error) { return all, nil }
}

func TestALabelCannotAddASeries(t *testing.T) {
	hostile := catalog.Gauge{Name: "g", Help: "Some.", Labels: []string{"owner", "cause"}, Series: []catalog.Series{{Labels: []string{"a\"} 1\ng{b=\"\\", ""}, Value: 2}}}
	got := send(Options{Metrics: gauges(hostile), Gate: admit(reader)}, http.MethodGet, "/t/acme/v1/metrics", "").Body.String()
	if want := "# HELP g Some.\n# TYPE g gauge\n" + `g{owner="a\"} 1\ng{b=\"\\",cause=""} 2` + "\n"; got != want {
		t.Errorf("got %s", got)
	}
}
