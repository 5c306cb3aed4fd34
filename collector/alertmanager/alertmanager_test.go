package alertmanager

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"
)

func reader(t *testing.T, address string, matchers ...string) *Reader {
	t.Helper()
	r, err := New(address, matchers, "prod.eu", time.Second)
	if err != nil {
		t.Fatal(err)
	}
	r.Refresh(t.Context())
	return r
}

func serve(t *testing.T, status int, body string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/am/api/v2/alerts" {
			http.NotFound(w, r)
			return
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/am"
}

func TestMatchersPickAClustersAlertsAndRollcallsOwnAreSkipped(t *testing.T) {
	address := serve(t, http.StatusOK, `[{"labels":{"alertname":"A","cluster":"prod.eu"}},{"labels":{"alertname":"B","cluster":"prod-eu"}},
		{"labels":{"alertname":"C"}},{"labels":{"alertname":"RollcallProblem"}},{"labels":{"alertname":"Renamed","source":"rollcall"}}]`)
	for matcher, want := range map[string]string{
		`cluster="prod.eu"`: "A", ` cluster = prod.eu `: "A", `cluster={cluster}`: "A", `cluster=~"{cluster}|"`: "AC",
		`cluster=~prod.eu`: "AB", `cluster=~"prod\.eu"`: "A", `cluster!=""`: "AB", `cluster!~"prod.*"`: "C", `cluster=~"prod"`: "",
	} {
		for _, spelling := range []string{"", "/", "/api/v2", "/api/v2/alerts", "/#/alerts"} {
			state, got := reader(t, address+spelling, matcher).State(), ""
			for _, alert := range state.Alerts {
				got += alert.Labels["alertname"]
			}
			if got != want || state.Gap != "" {
				t.Errorf("%s at %s: got %q and the gap %q, want %q", matcher, spelling, got, state.Gap, want)
			}
		}
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for _, c := range [][2]string{
		{"alertmanager:9093", "a=b"}, {"", "a=b"}, {"http://am", "prod"}, {"http://am", `a="b",c="d"`}, {"http://am", "a==b"}, {"http://am", `a=~"("`},
	} {
		if _, err := New(c[0], []string{c[1]}, "prod", time.Second); err == nil {
			t.Errorf("%q is accepted", c)
		}
	}
}

func TestWhatCannotBeReadIsAGapThatHoldsNoPassword(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	for address, want := range map[string]string{
		closed.URL: "refused",
		serve(t, http.StatusUnauthorized, "hunter2"):                     "HTTP 401",
		serve(t, http.StatusOK, "<html>hunter2"):                         "not Alertmanager's",
		serve(t, http.StatusOK, ""):                                      "not Alertmanager's",
		serve(t, http.StatusOK, `{"status":"success"}`):                  "not Alertmanager's",
		serve(t, http.StatusOK, `[{"labels":{"alertname":"A"}}`):         "not Alertmanager's",
		serve(t, http.StatusOK, `["`+strings.Repeat("x", maxReplyBytes)): "over 32 MiB",
	} {
		state := reader(t, strings.Replace(address, "//", "//me:hunter2@", 1)).State()
		if !strings.Contains(state.Gap, want) || strings.Contains(state.Gap, "hunter2") || state.Alerts != nil {
			t.Errorf("want %q, got %+v", want, state)
		}
	}
}

func TestAStormKeepsTheWorstAndSaysSo(t *testing.T) {
	for _, count := range []int{MaxAlerts, MaxAlerts + 1, 5 * MaxAlerts} {
		alerts := slices.Repeat([]string{`{"labels":{"alertname":"Noise","severity":"warning"}}`}, count-2)
		alerts = append(alerts, `{"labels":{"alertname":"Known","severity":"critical"},"status":{"silencedBy":["1"]}}`, `{"labels":{"alertname":"Fire","severity":"Critical"}}`)
		r := reader(t, serve(t, http.StatusOK, fmt.Sprintf("[%s]", strings.Join(alerts, ","))))
		state := r.State()
		if len(state.Alerts) != MaxAlerts || state.Alerts[0].Labels["alertname"] != "Fire" || (state.Gap == "") != state.Alerts[MaxAlerts-1].Silenced || (state.Gap == "") != (count == MaxAlerts) {
			t.Errorf("of %d it keeps %d, first %v, with the gap %q", count, len(state.Alerts), state.Alerts[0], state.Gap)
		}
		if r.Refresh(t.Context()) {
			t.Error("the same reply counts as a change")
		}
	}
}
