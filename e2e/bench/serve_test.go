package bench

import (
	"fmt"
	"net/http"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall/rollcall/cli/client"
	"github.com/rollcall/rollcall/e2e/internal/figures"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/internal/synthetic"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/sqlite"
)

// servedFleet is a stored fleet in a data folder, with some clusters that go on pushing.
type servedFleet struct {
	data, readerToken string
	feeds             []*synthetic.Feed
	tokens            []string
}

func onDisk(b *testing.B, s size) *servedFleet {
	ctx, served := b.Context(), &servedFleet{data: b.TempDir()}
	table := must(sqlite.Open(ctx, served.data))
	f := &storedFleet{image: buildImage(b, s), table: table}
	for n := range s.Clusters {
		check(table.Put(ctx, f.items(n)...))
	}
	mint := func(spec token.Spec) string {
		return must(token.Mint(ctx, must(store.Bind(table, tenant.DefaultID)), spec, time.Now())).Secret
	}
	served.feeds, served.readerToken = f.resumeSome(10), mint(token.Spec{Scopes: auth.ReadScopes})
	for _, feed := range served.feeds {
		served.tokens = append(served.tokens, mint(token.Spec{Scopes: []auth.Scope{auth.IngestWrite}, Source: feed.Source().String()}))
	}
	// The server goes by the real clock, by which the stored fleet may be stale.
	f.heartbeat(ctx, time.Now())
	check(table.Close())
	return served
}

// peakOfServe has each client ask the questions twice, while five pushes come each second.
func (f *servedFleet) peakOfServe(b *testing.B, clients int, questions []question, variables ...string) int {
	address := rig.FreeAddress(b)
	cmd := exec.Command(rig.Binary(b, "cmd/rollcall"), "serve", "--data", f.data, "--listen", address, "--rate-limit", "0")
	cmd.Env = rig.Env(b, variables...)
	server, url := rig.Start(b, cmd), "http://"+address
	defer server.Stop()
	server.AwaitHTTP(b, url+"/healthz")

	var askers, pusher sync.WaitGroup
	var done atomic.Bool
	pusher.Go(func() {
		for n, ticks := 0, time.Tick(time.Second/5); !done.Load(); n = (n + 1) % len(f.feeds) {
			f.feeds[n].Transport = push.HTTP(url, f.tokens[n], http.DefaultClient)
			check(f.feeds[n].Minute(b.Context(), <-ticks))
		}
	})
	for n := range clients {
		askers.Go(func() {
			reader := client.New(url, client.Token(f.readerToken))
			// A first call may take longer than a client would wait.
			reader.HTTP = http.DefaultClient
			for i := range 2 * len(questions) {
				questions[(n+i)%len(questions)].send(b, reader)
			}
		})
	}
	askers.Wait()
	done.Store(true)
	pusher.Wait()
	return figures.PeakBytes(b, server.PID())
}

func BenchmarkServeWithManyClients(b *testing.B) {
	f := onDisk(b, size{300, 1000})
	one, many := f.peakOfServe(b, 1, incident), f.peakOfServe(b, 32, incident)
	ratio := figures.Ratio(many, one)
	figures.Report(b, figures.Row{
		Measure: "Peak memory of `serve`: 300 clusters, 32 clients, pushes", Rollcall: fmt.Sprintf("%s (%.2f×)", figures.Bytes(many), ratio),
		Baseline: figures.Bytes(one) + " with one client", Target: "≤ 1.5×, < 900 MB", Met: ratio <= 1.5 && many < 900e6,
	})
}
