package live

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestOnceReadsEveryPage(t *testing.T) {
	for _, count := range []int{0, pageSize, pageSize + 1} {
		s := newScriptedServer(t)
		names := make([]string, count)
		for i := range names {
			names[i] = fmt.Sprint("app-", i)
		}
		s.on(deployments, items(names...))
		snap, err := Once(t.Context(), s.options())
		if err != nil || len(snap.Workloads) != count || snap.About.Version != "v1.34.3" || len(snap.About.Gaps) > 0 {
			t.Errorf("%d objects gave %d workloads, %+v, %v", count, len(snap.Workloads), snap.About, err)
		}
	}
}

func TestTroubleWithOneKindIsAGap(t *testing.T) {
	for name, test := range map[string]struct {
		handler http.HandlerFunc
		want    string
	}{
		"forbidden":    {refuse(http.StatusForbidden), "[Deployment: forbidden]"},
		"server error": {refuse(http.StatusInternalServerError), "[Deployment: the API server answered 500 Internal Server Error: scripted]"},
		"cut short":    {reply(`{"items":[` + string(object("a", "1"))), "[Deployment: broken list: "},
		"not a list":   {reply(`{"message":"sign in"}`), "[Deployment: broken list: it has no items]"},
		"a web page":   {reply(`<html>`), "[Deployment: broken list: invalid character"},
		"one hiccup":   {inTurn(refuse(http.StatusServiceUnavailable), items("a")), "a"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScriptedServer(t)
			s.on(deployments, test.handler)
			snap, err := Once(t.Context(), s.options())
			if got := summary(snap); err != nil || !strings.HasPrefix(got, test.want) {
				t.Errorf("got %q, %v; want %q", got, err, test.want)
			}
		})
	}
}

func TestTroubleWithTheClusterIsAFailure(t *testing.T) {
	for want, spoil := range map[string]func(*testing.T, *scriptedServer){
		"unreachable: connect: connection refused": func(_ *testing.T, s *scriptedServer) { s.Close() },
		"login expired: ":                          func(t *testing.T, s *scriptedServer) { s.login(t, `{token: old}`) },
		"forbidden: no kind of workload":           func(_ *testing.T, s *scriptedServer) { s.on("*", refuse(http.StatusForbidden)) },
		"the API server answered 502 Bad Gateway":  func(_ *testing.T, s *scriptedServer) { s.on("/version", refuse(http.StatusBadGateway)) },
		"bad kubeconfig: error loading":            func(t *testing.T, s *scriptedServer) { write(t, s.kubeconfig, "{") },
		"untrusted certificate: ": func(t *testing.T, s *scriptedServer) {
			write(t, s.kubeconfig, `{current-context: a, contexts: [{name: a, context: {cluster: a}}], clusters: [{name: a, cluster: {server: "`+s.URL+`"}}]}`)
		},
	} {
		t.Run(want, func(t *testing.T) {
			s := newScriptedServer(t)
			spoil(t, s)
			snap, err := Once(t.Context(), s.options())
			if err == nil || !strings.HasPrefix(snap.About.Failure, want) || snap.Source.Name != "test" {
				t.Errorf("got %+v, %v", snap, err)
			}
		})
	}
}

func TestRenewedLoginIsPickedUp(t *testing.T) {
	s := newScriptedServer(t)
	s.on(deployments, items("a"))
	s.login(t, `{token: old}`)
	w := s.watch(t)
	failed := w.Revision()
	s.login(t, `{token: good}`)
	await(t, w, "a")
	if w.Revision() == failed {
		t.Error("the revision did not move")
	}
}

func watchEvents(events ...string) http.HandlerFunc { return reply(strings.Join(events, "\n")) }

func watchEvent(kind, name, resourceVersion string) string {
	return fmt.Sprintf(`{"type":%q,"object":%s}`, kind, object(name, resourceVersion))
}

const expired = `{"type":"ERROR","object":{"code":410,"message":"too old resource version"}}`

func TestWatchGoesOnFromWhereItBrokeOff(t *testing.T) {
	s := newScriptedServer(t)
	s.on(deployments, items("a", "b"))
	s.on("watch "+deployments, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Query().Get("resourceVersion") {
		case "1":
			watchEvents(watchEvent("DELETED", "a", "2"), watchEvent("BOOKMARK", "", "7"), watchEvent("ADDED", "lost", "8")[:30])(w, r)
		case "7":
			watchEvents(watchEvent("ADDED", "c", "8"))(w, r)
		}
	})
	await(t, s.watch(t), "b c")
	if lists := s.count(deployments); lists != 1 {
		t.Errorf("listed %d times", lists)
	}
}

func TestKindIsListedAgainWhenItCannotBeWatched(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"expired in the stream": watchEvents(expired),
		"expired at the start":  refuse(http.StatusGone),
		"garbled":               watchEvents("<html>"),
		"watch is forbidden":    refuse(http.StatusForbidden),
	} {
		t.Run(name, func(t *testing.T) {
			s := newScriptedServer(t)
			s.on(deployments, inTurn(items("a", "b"), items("b", "c")))
			s.on("watch "+deployments, handler)
			await(t, s.watch(t), "b c")
		})
	}
}

func TestOneRefusalDropsNothing(t *testing.T) {
	s := newScriptedServer(t)
	s.on(deployments, items("a"))
	s.on("watch "+deployments, watchEvents(expired))
	w := s.watch(t)
	during := make(chan string, 1)
	s.on(deployments, inTurn(refuse(http.StatusForbidden), func(rw http.ResponseWriter, r *http.Request) {
		during <- summary(w.Snapshot(time.Now()))
		items("a")(rw, r)
	}, refuse(http.StatusForbidden)))
	if got := <-during; got != "a" {
		t.Errorf("after one refusal: %q", got)
	}
	await(t, w, "[Deployment: forbidden]")
	s.on(deployments, items("b"))
	await(t, w, "b")
}

func TestStartingServerIsWaitedFor(t *testing.T) {
	s := newScriptedServer(t)
	s.on("*", refuse(http.StatusForbidden))
	starting := refuse(http.StatusInternalServerError)
	s.on("/readyz", inTurn(starting, starting, func(http.ResponseWriter, *http.Request) { s.on("*", nil) }))
	if snap, err := Once(t.Context(), s.options()); err != nil || summary(snap) != "" {
		t.Errorf("got %q, %v", summary(snap), err)
	}
}

func TestConfinedLoginWidensWithItsRights(t *testing.T) {
	s := newScriptedServer(t)
	s.on("/api/v1/pods", refuse(http.StatusForbidden))
	s.on(deployments, refuse(http.StatusForbidden))
	w := s.watch(t)
	if gaps := w.Snapshot(time.Now()).About.Gaps; len(gaps) != 1 || fmt.Sprint(gaps[0].Except) != "[shop]" {
		t.Errorf("got %+v", gaps)
	}
	s.on(deployments, items("a"))
	s.on("/api/v1/pods", nil)
	await(t, w, "a")
}

func TestThrottledRequestIsRepeated(t *testing.T) {
	for refusals, wantErr := range map[int]bool{maxThrottledTries - 1: false, maxThrottledTries: true} {
		s := newScriptedServer(t)
		s.on("/version", func(w http.ResponseWriter, r *http.Request) {
			if s.count("/version") <= refusals {
				w.Header().Set("Retry-After", "0")
				w.WriteHeader(http.StatusTooManyRequests)
			}
			reply("{}")(w, r)
		})
		if _, err := Once(t.Context(), s.options()); (err != nil) != wantErr {
			t.Errorf("after %d refusals: %v", refusals, err)
		}
	}
}

func TestCustomResourceVersions(t *testing.T) {
	const group = "helm.toolkit.fluxcd.io"
	for version, want := range map[string]string{
		"v2beta1": "",
		"v9":      "[HelmRelease: served as " + group + "/v9, which this collector does not understand]",
	} {
		s := newScriptedServer(t)
		s.on("/apis", reply(fmt.Sprintf(`{"groups":[{"name":%q,"versions":[{"version":%q}]}]}`, group, version)))
		s.on("/apis/"+group+"/"+version, reply(`{"resources":[{"name":"helmreleases"}]}`))
		s.on("/apis/"+group+"/"+version+"/helmreleases", items("a"))
		snap, err := Once(t.Context(), s.options())
		if err != nil || summary(snap) != want || (len(snap.GitOps) == 1) != (want == "") {
			t.Errorf("%s: got %q, %d releases, %v", version, summary(snap), len(snap.GitOps), err)
		}
	}
}

func TestLogsRefuseWhatIsNoPodName(t *testing.T) {
	s := newScriptedServer(t)
	s.on("/api/v1/namespaces/shop/pods/a/log", reply("hello\n"))
	s.on("/api/v1/namespaces/shop/pods/long/log", reply("hello\n"+strings.Repeat("x", maxTailBytes)))
	logs := Logs{"test": s.options()}
	for pod, want := range map[string]string{"a": "hello\n", "long": "hello\n[cut here: the later lines are too long to read]\n", "b/../a": "", "": ""} {
		if got, err := logs.Tail(t.Context(), "test", "shop", pod, "app", false); got != want || (err != nil) != (want == "") {
			t.Errorf("pod %q: got %.80q, %v", pod, got, err)
		}
	}
	if _, err := logs.Tail(t.Context(), "other", "shop", "a", "app", false); err == nil {
		t.Error("an unknown cluster gave logs")
	}
}
