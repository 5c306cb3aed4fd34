package bench

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/cli/client"
	"github.com/rollcall/rollcall/e2e/internal/aws"
	"github.com/rollcall/rollcall/e2e/internal/figures"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/internal/synthetic"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/dynamo"
)

// incident is what an agent might ask in a bad hour.
var incident = []question{
	bundle, filter, groupBy,
	{query: `{"from":"gitops","where":{"tool":"argocd","sync_status":"OutOfSync"}}`},
	{query: `{"from":"resource","where":{"environment":"prod","image_drift":true},"select":["images"]}`},
	{query: `{"from":"resource","where":{"oom_killed":true}}`},
	problems,
	{query: `{"from":"change","where":{"time":{"gt":"-1h"},"field":"image"}}`},
	{query: `{"from":"event","where":{"reason":"BackOff"}}`},
	{query: `{"from":"connected","where":{"kind":"Ingress"}}`},
	{query: `{"from":"helm_release","aggregate":{"op":"count","group_by":["status"]}}`},
	{query: `{"from":"node","aggregate":{"op":"count","group_by":["version"]}}`},
	{query: `{"from":"resource","aggregate":{"op":"count","group_by":["right_sizing"]}}`},
}

// everyTable adds the tables that no question of an incident lists.
var everyTable = append(slices.Clip(incident), trace, question{query: `{"from":"object","where":{"status":"Degraded"}}`}, question{query: `{"from":"incident"}`})

var trace = question{fetch: query.Fetch{Root: "resource", ID: synthetic.Checkout, Detail: "trace"}}

// send asks over HTTP.
func (q question) send(b *testing.B, reader *client.Client) {
	if q.query == "" {
		must(reader.Fetch(b.Context(), q.fetch))
		return
	}
	var reply query.Reply
	if check(json.Unmarshal(must(reader.Query(b.Context(), json.RawMessage(q.query))), &reply)); reply.Total == 0 {
		b.Errorf("%s has no rows", q.query)
	}
}

// sixQuestions are the first of them.
const sixQuestions = 6

// BenchmarkFunctionMemory puts the large fleet into the emulated deployment, and asks while clusters push.
func BenchmarkFunctionMemory(b *testing.B) {
	ctx, f := b.Context(), loadFleet(b, large)
	// The functions go by the real clock, by which the stored fleet may be stale.
	f.heartbeat(ctx, time.Now())
	stack := aws.Deploy(b, nil)
	table := must(store.Bind(dynamo.New(stack.Config(aws.Operator), aws.TableName, time.Now), tenant.DefaultID))
	for items := range slices.Chunk(storedItems(ctx, must(store.Bind(f.table, tenant.DefaultID))), 25) {
		check(table.Put(ctx, items...))
	}
	mint := func(spec token.Spec) string { return must(token.Mint(ctx, table, spec, time.Now())).Secret }
	reader := client.New(stack.Endpoint, client.Token(mint(token.Spec{Scopes: auth.ReadScopes})))
	reader.HTTP = stack.Client

	// A new cluster's first push writes what a compaction does.
	newcomer := synthetic.NewCluster(f.Size.Clusters, f.Size.Workloads, time.Now())
	secret := mint(token.Spec{Scopes: []auth.Scope{auth.IngestWrite}, Source: newcomer.Snapshot().Source.String()})
	feed := synthetic.Feed{Cluster: newcomer, Transport: push.HTTP(stack.Endpoint, secret, stack.Client), WithUsage: true}
	check(feed.Start(ctx))

	askAll := func(questions []question) {
		for range 3 {
			for _, q := range questions {
				q.send(b, reader)
			}
			check(feed.Minute(ctx, time.Now()))
		}
	}
	report := func(measure, function string, most int) {
		peak := figures.PeakBytes(b, figures.Child(b, stack.Functions[function].PID()))
		row := figures.Row{
			Measure: measure, Rollcall: figures.Bytes(peak),
			Baseline: fmt.Sprintf("%d MB in the template", stack.Template.Functions()[function].MemorySize),
		}
		if most > 0 {
			row.Target, row.Met = "< "+figures.Bytes(most), peak < most
		}
		figures.Report(b, row)
	}
	askAll(incident[:sixQuestions])
	report("MCP function's peak memory, the six questions", "McpFunction", 250e6)
	askAll(everyTable)
	report("MCP function's peak memory, every table", "McpFunction", 300e6)
	report("Ingest function's peak memory", "IngestFunction", 0)
	report("Authorizer's peak memory", "AuthorizerFunction", 0)
}

// BenchmarkFunctionStart times each function from exec until it asks for its first event.
func BenchmarkFunctionStart(b *testing.B) {
	asked := make(chan time.Time, 1)
	runtimeAPI := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		asked <- time.Now()
		<-r.Context().Done()
	}))
	defer runtimeAPI.Close()
	functions := aws.LoadTemplate(b, nil).Functions()
	for _, id := range slices.Sorted(maps.Keys(functions)) {
		binary := rig.Binary(b, functions[id].Main())
		variables := []string{
			"AWS_LAMBDA_RUNTIME_API=" + runtimeAPI.Listener.Addr().String(), "AWS_ENDPOINT_URL=" + runtimeAPI.URL,
			"AWS_REGION=us-east-1", "AWS_ACCESS_KEY_ID=unused", "AWS_SECRET_ACCESS_KEY=unused",
		}
		for name, value := range functions[id].Environment.Variables {
			variables = append(variables, name+"="+value)
		}
		times := make([]time.Duration, 9)
		for i := range times {
			cmd := exec.Command(binary)
			cmd.Env = rig.Env(b, variables...)
			started := time.Now()
			process := rig.Start(b, cmd)
			select {
			case at := <-asked:
				times[i] = at.Sub(started)
			case <-time.After(time.Minute):
				b.Fatalf("%s did not start", id)
			}
			process.Kill()
		}
		figures.Report(b, figures.Row{
			Measure:  "Start-up and binary of `" + strings.TrimPrefix(functions[id].Main(), "functions/") + "`",
			Rollcall: figures.Time(median(times)) + ", " + figures.Bytes(int(must(os.Stat(binary)).Size())),
		})
	}
}
