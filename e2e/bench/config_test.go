package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/dump"
	"github.com/rollcall/rollcall/e2e/internal/figures"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
)

// workloadsReading is a dump of 3,000 Deployments. With keys, each of them reads one ConfigMap that has so many.
func workloadsReading(keys int) string {
	var objects strings.Builder
	envFrom := ""
	if keys > 0 {
		data := make([]string, keys)
		for i := range data {
			data[i] = fmt.Sprintf(`"SETTING_NUMBER_%d":"https://host-%d.example.com"`, i, i)
		}
		fmt.Fprintf(&objects, `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"common","namespace":"shop"},"data":{%s}}`+"\n", strings.Join(data, ","))
		envFrom = `{"configMapRef":{"name":"common"}}`
	}
	for i := range 3000 {
		fmt.Fprintf(&objects, `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"web-%[1]d","namespace":"shop"},"spec":{"replicas":1,`+
			`"selector":{"matchLabels":{"app":"web-%[1]d"}},"template":{"metadata":{"labels":{"app":"web-%[1]d"}},`+
			`"spec":{"containers":[{"name":"app","image":"example.com/web:%[1]d","envFrom":[%[2]s]}]}}}}`+"\n", i, envFrom)
	}
	return objects.String()
}

// BenchmarkASharedConfigMap takes the sender's memory from `rollcall push`, and ingest's time in this process.
func BenchmarkASharedConfigMap(b *testing.B) {
	type variant struct {
		file      string
		pieces    [][]byte
		times     []time.Duration
		peakBytes int
	}
	prepare := func(keys int) *variant {
		objects := workloadsReading(keys)
		snap, _, err := dump.Parse("prod.json", []byte(objects), collector.Options{Cluster: "prod"})
		check(err)
		if shared := snap.Workloads[0].WithSharedConfig(func(string) []snapshot.Setting { return snap.SharedConfigs[0].Settings }); len(shared.Config) != keys {
			b.Fatalf("a workload reads %d keys, want %d", len(shared.Config), keys)
		}
		return &variant{file: rig.File(b, "prod.json", objects), pieces: must(push.Encode(snap))}
	}
	with, without, endpoint := prepare(400), prepare(0), acknowledgingServer(b)
	for range 5 {
		for _, v := range []*variant{with, without} {
			transport := newIngest(store.Shared(memory.New()), time.Now).Local(tenant.DefaultID)
			v.times = append(v.times, timed(func() {
				for _, piece := range v.pieces {
					must(transport.Push(b.Context(), piece))
				}
			}))
			sender := rig.Start(b, exec.Command(rig.Binary(b, "cmd/rollcall"), "push", "--dump", "prod="+v.file, "--server", endpoint, "--token", "unused"))
			if v.peakBytes = max(v.peakBytes, figures.PeakUntilExit(b, sender)); sender.ExitCode() != 0 {
				b.Fatal(sender.Output())
			}
		}
	}
	larger, slower := figures.Ratio(with.peakBytes, without.peakBytes), figures.Ratio(median(with.times), median(without.times))
	figures.Report(b, figures.Row{
		Measure:  "3,000 workloads that share a ConfigMap of 400 keys: the sender's peak memory, ingest's time",
		Rollcall: fmt.Sprintf("%s (%.2f×), %s (%.2f×)", figures.Bytes(with.peakBytes), larger, figures.Time(median(with.times)), slower),
		Baseline: figures.Bytes(without.peakBytes) + ", " + figures.Time(median(without.times)) + " without it", Target: "≤ 1.5×", Met: max(larger, slower) <= 1.5,
	})
}

// acknowledgingServer stores nothing, so that only the sender is measured.
func acknowledgingServer(b *testing.B) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		must(io.Copy(io.Discard, r.Body))
		check(json.NewEncoder(w).Encode(push.Reply{Generation: 1, Base: 1}))
	}))
	b.Cleanup(server.Close)
	return server.URL
}
