package live

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	deployments = "/apis/apps/v1/deployments"
	testPace    = 5 * time.Millisecond
)

// scriptedServer stands in for an API server where a test needs faults that a real one will not
// give on demand. The tests in e2e/collector cover the rest against the real one.
type scriptedServer struct {
	*httptest.Server
	kubeconfig string

	mu       sync.Mutex
	handlers map[string]http.HandlerFunc
	requests map[string]int
}

func newScriptedServer(t *testing.T) *scriptedServer {
	t.Helper()
	s := &scriptedServer{handlers: map[string]http.HandlerFunc{}, requests: map[string]int{}}
	s.Server = httptest.NewUnstartedServer(s)
	s.EnableHTTP2 = true
	s.StartTLS()
	t.Cleanup(s.Close)
	s.kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	s.login(t, `{token: good}`)
	return s
}

func (s *scriptedServer) login(t *testing.T, user string) {
	t.Helper()
	write(t, s.kubeconfig, fmt.Sprintf(`
current-context: test
contexts: [{name: test, context: {cluster: test, user: test, namespace: shop}}]
clusters: [{name: test, cluster: {server: %q, insecure-skip-tls-verify: true}}]
users: [{name: test, user: %s}]
`, s.URL, user))
}

func write(t *testing.T, file, content string) {
	t.Helper()
	if err := os.WriteFile(file, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
}

// on scripts a path, "watch PATH", or with "*" every other list.
func (s *scriptedServer) on(route string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[route] = handler
}

func (s *scriptedServer) count(route string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[route]
}

func (s *scriptedServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	route, watching := r.URL.Path, r.URL.Query().Has("watch")
	if watching {
		route = "watch " + route
	}
	s.mu.Lock()
	s.requests[route]++
	handler, other := s.handlers[route], s.handlers["*"]
	s.mu.Unlock()
	switch {
	case r.Method != http.MethodGet:
		panic("the collector must only read")
	case !strings.HasPrefix(r.Header.Get("Authorization"), "Bearer good"):
		refuse(http.StatusUnauthorized)(w, r)
	case handler != nil:
		handler(w, r)
	case watching:
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	case route == "/version" || route == "/readyz" || route == "/apis":
		reply(`{"gitVersion":"v1.34.3"}`)(w, r)
	case other != nil:
		other(w, r)
	default:
		items()(w, r)
	}
}

func reply(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) }
}

func refuse(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = w.Write([]byte(`{"kind":"Status","message":"scripted"}`))
	}
}

// inTurn answers with each handler once, and with the last from then on.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var mu sync.Mutex
	return func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		handler := handlers[0]
		if len(handlers) > 1 {
			handlers = handlers[1:]
		}
		mu.Unlock()
		handler(w, r)
	}
}

func object(name, resourceVersion string) json.RawMessage {
	return fmt.Appendf(nil, `{"metadata":{"namespace":"shop","name":%q,"resourceVersion":%q}}`, name, resourceVersion)
}

// items serves a list of named objects, in pages.
func items(names ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		from, _ := strconv.Atoi(r.URL.Query().Get("continue"))
		limit, _ := strconv.Atoi(r.URL.Query().Get("limit"))
		var page struct {
			Items    []json.RawMessage `json:"items"`
			Metadata listMetadata      `json:"metadata"`
		}
		page.Metadata.ResourceVersion = "1"
		for _, name := range names[from:min(from+limit, len(names))] {
			page.Items = append(page.Items, object(name, "1"))
		}
		if from+limit < len(names) {
			page.Metadata.Continue = strconv.Itoa(from + limit)
		}
		_ = json.NewEncoder(w).Encode(page)
	}
}

func (s *scriptedServer) options() Options {
	return Options{Options: collector.Options{Cluster: "test"}, Kubeconfig: s.kubeconfig, Pace: testPace}
}

func (s *scriptedServer) watch(t *testing.T) *Watcher {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	w := Watch(ctx, s.options())
	t.Cleanup(func() { cancel(); <-w.Done() })
	<-w.Ready()
	return w
}

// summary is a snapshot's failure, or its workloads and then its gaps.
func summary(snap *snapshot.Snapshot) string {
	parts := []string{snap.About.Failure}
	for _, workload := range snap.Workloads {
		parts = append(parts, workload.Name)
	}
	for _, gap := range snap.About.Gaps {
		parts = append(parts, fmt.Sprintf("[%s%s: %s]", gap.Kind, strings.Join(gap.Except, ","), gap.Cause))
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

func await(t *testing.T, w *Watcher, want string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(testPace) {
		got := summary(w.Snapshot(time.Now()))
		if got == want {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}
