package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall/rollcall/cli/client"
	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/storage/ledger"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/sqlite"
)

const (
	kills       = 100
	liveCluster = "live"
	patience    = time.Minute
	deployment  = `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"namespace":"default","name":"web"},
		"spec":{"selector":{"matchLabels":{"app":"web"}},"template":{"metadata":{"labels":{"app":"web"}},"spec":{"containers":[{"name":"app","image":"web:1"}]}}}}`
)

// witness stands between the collector and serve, and notes what serve acknowledges.
type witness struct{ generation, pushes atomic.Int64 }

func (w *witness) start(t *testing.T, address string) string {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy.ModifyResponse = func(response *http.Response) error {
		body, err := io.ReadAll(response.Body)
		response.Body = io.NopCloser(bytes.NewReader(body))
		var reply push.Reply
		if err == nil && json.Unmarshal(body, &reply) == nil && reply.Generation > w.generation.Load() {
			w.generation.Store(reply.Generation)
			w.pushes.Add(1)
		}
		return err
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	return server.URL
}

// storedGeneration opens the store as a killed process left it.
func storedGeneration(t *testing.T, data string) int64 {
	t.Helper()
	table, err := sqlite.Open(t.Context(), data)
	if err != nil {
		t.Fatal(err)
	}
	defer table.Close()
	bound, _ := store.Bind(table, tenant.DefaultID)
	fleet, err := ledger.NewReader(0).Open(t.Context(), bound)
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range fleet.Sources {
		if source.Name == liveCluster {
			return source.Generation
		}
	}
	return 0
}

func TestKilledProcessesLoseNoAcknowledgedPush(t *testing.T) {
	t.Parallel()
	cluster := kube.Start(t, liveCluster)[0]
	cluster.Create(t, deployment)
	kubeconfig, data, address := kube.Kubeconfig(t, cluster), t.TempDir(), rig.FreeAddress(t)
	rollcall, endpoint := rig.Binary(t, "cmd/rollcall"), "http://"+address
	mint := func(flags ...string) string {
		var created struct{ Token string }
		if err := json.Unmarshal([]byte(rig.Run(t, exec.Command(rollcall, append([]string{"token", "create", "--data", data}, flags...)...))), &created); err != nil {
			t.Fatal(err)
		}
		return created.Token
	}
	reader, collectorToken := client.New(endpoint, client.Token(mint())), mint("--scope", "ingest:write", "--cluster", liveCluster)
	var acknowledged witness
	witnessURL := acknowledged.start(t, address)
	startServe := func() *rig.Process {
		serve := rig.Start(t, exec.Command(rollcall, "serve", "--data", data, "--listen", address))
		serve.AwaitHTTP(t, endpoint+"/healthz")
		return serve
	}
	startCollector := func() *rig.Process {
		return rig.Start(t, exec.Command(rig.Binary(t, "cmd/rollcall-collector"), "--cluster", liveCluster, "--kubeconfig", kubeconfig,
			"--server", witnessURL, "--token", collectorToken, "--interval", "1s", "--listen", "127.0.0.1:0"))
	}
	serve := startServe()

	// The collector pushes once a second at most, so these keep serve in the middle of a write.
	counters := []*counter{{name: "first"}, {name: "second"}}
	ctx, stopPushing := context.WithCancel(t.Context())
	var pushing sync.WaitGroup
	defer pushing.Wait()
	defer stopPushing()
	for _, c := range counters {
		c.sender = push.NewSender(push.HTTP(endpoint, mint("--scope", "ingest:write", "--cluster", c.name), http.DefaultClient))
		if err := c.push(ctx, time.Now()); err != nil {
			t.Fatal(err)
		}
		pushing.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
				_ = c.push(ctx, time.Now()) // It fails while serve is down.
			}
		})
	}

	random := rand.New(rand.NewPCG(1, 1))
	pause := func(most time.Duration) { time.Sleep(time.Duration(random.Int64N(int64(most)))) }
	collector := startCollector()
	for round := 1; round <= kills; round++ {
		cluster.Patch(t, kube.Path("apps/v1", "Deployment", "default", "web"), fmt.Sprintf(`{"spec":{"replicas":%d}}`, round))
		// However slow the machine, some collectors live long enough to be acknowledged.
		if round%10 == 0 {
			awaitReplicas(t, reader, round)
		}
		pause(200 * time.Millisecond)
		collector.Kill()
		collector = startCollector()
		pause(200 * time.Millisecond)
		serve.Kill()

		if want, stored := acknowledged.generation.Load(), storedGeneration(t, data); stored < want {
			t.Fatalf("kill %d: the collector was told generation %d, and %d is stored", round, want, stored)
		}
		// A later push would cover up a lost one, so this reads the store with serve still down.
		offline := func(_ context.Context, arguments json.RawMessage) (json.RawMessage, error) {
			return json.RawMessage(rig.Run(t, exec.Command(rollcall, "query", string(arguments), "--data", data))), nil
		}
		if _, err := checkCounters(t.Context(), offline, counters); err != nil {
			t.Fatalf("kill %d: %v", round, err)
		}
		serve = startServe()
	}
	awaitReplicas(t, reader, kills)
	if acknowledged.pushes.Load() < kills/10 || counters[0].acknowledged.Load() < kills {
		t.Errorf("too few pushes got through to prove anything: %d of the collector, %d of a counter", acknowledged.pushes.Load(), counters[0].acknowledged.Load())
	}
}

func awaitReplicas(t *testing.T, reader *client.Client, replicas int) {
	t.Helper()
	rig.Eventually(t, patience, func() error {
		answer, err := reader.Query(t.Context(), fmt.Appendf(nil, `{"from":"resource","where":{"name":"web","replicas":%d}}`, replicas))
		if err == nil && !strings.Contains(string(answer), `"total":1`) {
			err = fmt.Errorf("web does not have %d replicas: %s", replicas, answer)
		}
		return err
	})
}
