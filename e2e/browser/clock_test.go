package browser

import (
	"log/slog"
	"net/http/httptest"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/dump"
	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/gate"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/api/console"
	routes "github.com/rollcall/rollcall/shared/api/server"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/ingest"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
)

// endpoint is the server in this process, so that hours can pass on its clock and not on the test's.
type endpoint struct {
	*httptest.Server
	open   store.Opener
	ingest *ingest.Service
	// shift is how far its clock is ahead.
	shift atomic.Int64
}

func startEndpoint(t *testing.T) *endpoint {
	e, logger := &endpoint{open: store.Shared(memory.New())}, slog.New(slog.DiscardHandler)
	guard, err := gate.New(gate.Options{Open: e.open, Logger: logger})
	must(t, err)
	e.ingest = ingest.New(ingest.Options{Open: e.open, Indexer: roots.Indexer(), Now: e.now})
	e.Server = httptest.NewServer(routes.New(routes.Options{
		Gate: guard.Protect, Console: console.New(console.Options{Metadata: guard.Metadata}),
		Catalog: catalog.New(catalog.Options{Open: e.open, Now: e.now, Logger: logger}), Ingest: e.ingest.Handler(),
	}))
	t.Cleanup(e.Close)
	return e
}

func (e *endpoint) now() time.Time { return time.Now().Add(time.Duration(e.shift.Load())) }

func (e *endpoint) mint(t *testing.T, spec token.Spec) string {
	tokens, err := e.open(t.Context(), tenant.DefaultID)
	must(t, err)
	minted, err := token.Mint(t.Context(), tokens, spec, time.Now())
	must(t, err)
	return minted.Secret
}

func TestTheCauseAndThePast(t *testing.T) {
	e := startEndpoint(t)
	for _, step := range []struct {
		MinutesAgo          int
		WebFails, PortMoved bool
	}{{180, false, false}, {120, true, false}, {90, false, false}, {10, false, true}, {0, false, true}} {
		e.shift.Store(int64(-time.Duration(step.MinutesAgo) * time.Minute))
		snap, _, err := dump.Parse("shop.yaml", []byte(render(t, "shop.yaml", step)), collector.Options{Cluster: "prod-eu", Environment: "prod"})
		must(t, err)
		_, err = push.NewSender(e.ingest.Local(tenant.DefaultID)).Send(t.Context(), snap)
		must(t, err)
	}
	play(t, "cause", scene{URL: e.URL + "/", Token: e.mint(t, token.Spec{Scopes: auth.ReadScopes})})
}

func TestARealCollectorFallsSilent(t *testing.T) {
	e := startEndpoint(t)
	cluster := kube.Start(t, "live")[0]
	cluster.Create(t, `{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"shop"}}
---
{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"namespace":"shop","name":"web"},
 "spec":{"replicas":1,"selector":{"matchLabels":{"app":"web"}},"template":{"metadata":{"labels":{"app":"web"}},"spec":{"containers":[{"name":"app","image":"example.com/web:1"}]}}},
 "status":{"observedGeneration":1,"replicas":1,"updatedReplicas":1,"readyReplicas":1,"availableReplicas":1}}`)
	command := exec.Command(rig.Binary(t, "cmd/rollcall-collector"), "--cluster", "live", "--server", e.URL, "--listen", rig.FreeAddress(t),
		"--kubeconfig", kube.Kubeconfig(t, cluster), "--token-file", rig.File(t, "token", e.mint(t, token.Spec{Scopes: []auth.Scope{auth.IngestWrite}, Source: "cluster/live"})))
	command.Env = rig.Env(t)
	collector := rig.Start(t, command)

	play(t, "silence", scene{URL: e.URL + "/", Token: e.mint(t, token.Spec{Scopes: auth.ReadScopes}), Actions: map[string]func(){
		"silence": func() {
			collector.Kill()
			e.shift.Store(int64(6 * time.Minute))
		},
	}})
}
