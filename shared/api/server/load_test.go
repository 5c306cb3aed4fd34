package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/gate"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/ingest"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

const (
	loadClients, loadCollectors = 64, 20
	// loadPushes takes every index through deltas and a fold.
	loadPushes    = 14
	loadWorkloads = 8
)

// generation shows n in every workload's replicas, and in the sync status of its application.
func generation(cluster string, n int) *snapshot.Snapshot {
	snap := &snapshot.Snapshot{Source: snapshot.Source{Kind: snapshot.ClusterSource, Name: cluster}, ObservedAt: time.Now()}
	for i := range loadWorkloads {
		name := fmt.Sprint("web-", i)
		snap.Workloads = append(snap.Workloads, snapshot.Workload{
			Place: snapshot.Place{Namespace: "shop"}, Verdict: snapshot.Verdict{Status: snapshot.Degraded, Reason: "OOMKilled"},
			Kind: "Deployment", Name: name, Service: name, Replicas: &n, Ready: new(0),
			Manager: &snapshot.Manager{Tool: snapshot.ArgoCD, Kind: "Application", Name: "web"},
		})
	}
	snap.GitOps = []snapshot.GitOps{{Tool: snapshot.ArgoCD, Kind: "Application", Name: "web", SyncStatus: syncStatusAt(n)}}
	return snap
}

func syncStatusAt(n int) string { return []string{"Synced", "OutOfSync"}[n%2] }

type loadClient struct {
	url, secret string
	http        *http.Client
}

// call goes through MCP, and gives the reply's text.
func (c loadClient) call(ctx context.Context, tool, arguments string) ([]byte, error) {
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, arguments)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+"/mcp", strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + c.secret}, "Content-Type": {"application/json"}}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var reply struct {
		Result struct {
			Content []struct{ Text string }
			IsError bool
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || reply.Result.IsError || len(reply.Result.Content) != 1 {
		return nil, fmt.Errorf("%s %s: %s, %+v (%w)", tool, arguments, response.Status, reply, err)
	}
	return []byte(reply.Result.Content[0].Text), nil
}

// checkGenerations wants one group for each cluster, no older than what was acknowledged before the call.
func (c loadClient) checkGenerations(ctx context.Context, acknowledged map[string]*atomic.Int64, clusters int) error {
	least := map[string]int{}
	for cluster, n := range acknowledged {
		least[cluster] = int(n.Load())
	}
	text, err := c.call(ctx, "query", `{"from":"resource","aggregate":{"op":"count","group_by":["cluster","replicas","sync_status"]}}`)
	if err != nil {
		return err
	}
	var reply struct {
		Rows []struct {
			Cluster         string
			Replicas, Count int
			SyncStatus      string `json:"sync_status"`
		}
		Coverage query.Coverage
	}
	if err := json.Unmarshal(text, &reply); err != nil {
		return err
	}
	whole := len(reply.Rows) == clusters && reply.Coverage.Clusters == clusters
	for _, row := range reply.Rows {
		whole = whole && row.Count == loadWorkloads && row.SyncStatus == syncStatusAt(row.Replicas) && row.Replicas >= least[row.Cluster]
	}
	if !whole {
		return fmt.Errorf("after %v, a mixed or old generation: %s", least, text)
	}
	return nil
}

func TestClientsSeeOnlyWholeGenerationsUnderLoad(t *testing.T) {
	ctx, meter := t.Context(), storetest.NewMeter(memory.New())
	// The delay opens the window between a reader's heads and its parts.
	meter.SetDelay(time.Millisecond)
	open := store.Shared(meter)
	guard, err := gate.New(gate.Options{Open: open})
	if err != nil {
		t.Fatal(err)
	}
	endpoint := httptest.NewServer(New(Options{
		Catalog: catalog.New(catalog.Options{Open: open, Audit: true, RatePerMinute: 1 << 20}),
		Ingest:  ingest.New(ingest.Options{Open: open, Indexer: roots.Indexer()}).Handler(), Gate: guard.Protect,
	}))
	defer endpoint.Close()
	endpoint.Client().Transport.(*http.Transport).MaxIdleConnsPerHost = loadClients + loadCollectors
	mint := func(spec token.Spec) string {
		tokens, _ := open(ctx, tenant.DefaultID)
		minted, err := token.Mint(ctx, tokens, spec, time.Now())
		if err != nil {
			t.Fatal(err)
		}
		return minted.Secret
	}

	acknowledged, senders := map[string]*atomic.Int64{}, map[string]*push.Sender{}
	send := func(cluster string, n int) {
		if _, err := senders[cluster].Send(ctx, generation(cluster, n)); err != nil {
			t.Errorf("push %d of %s: %v", n, cluster, err)
			return
		}
		acknowledged[cluster].Store(int64(n))
	}
	for i := range loadCollectors {
		cluster := fmt.Sprint("cluster-", i)
		secret := mint(token.Spec{Scopes: []auth.Scope{auth.IngestWrite}, Source: "cluster/" + cluster})
		acknowledged[cluster], senders[cluster] = new(atomic.Int64), push.NewSender(push.HTTP(endpoint.URL, secret, endpoint.Client()))
		send(cluster, 1)
	}

	others := [][2]string{
		{"fetch", `{"root":"resource","id":"web-0","detail":"health"}`}, {"describe_schema", `{"root":"resource"}`},
		{"query", `{"from":"problem"}`}, {"query", `{"from":"change","limit":5}`},
	}
	var clients, collectors sync.WaitGroup
	var done atomic.Bool
	for i := range loadClients {
		spec, clusters := token.Spec{Scopes: auth.ReadScopes}, loadCollectors
		// Some see less, and so have views of their own in the cache.
		if i%4 == 0 {
			spec.Narrow.Clusters, clusters = []string{"cluster-0", fmt.Sprint("cluster-", 1+i/4)}, 2
		}
		c := loadClient{endpoint.URL, mint(spec), endpoint.Client()}
		clients.Go(func() {
			for turn, last := i/4, false; !last; turn++ {
				last = done.Load()
				_, err := c.call(ctx, others[turn%len(others)][0], others[turn%len(others)][1])
				if err = errors.Join(err, c.checkGenerations(ctx, acknowledged, clusters)); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	for cluster := range senders {
		collectors.Go(func() {
			for n := 2; n <= loadPushes; n++ {
				send(cluster, n)
			}
		})
	}
	collectors.Wait()
	done.Store(true)
	clients.Wait()
}
