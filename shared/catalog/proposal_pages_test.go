package catalog_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/rollcall/rollcall/shared/analysis/proposal"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

func TestADryRunChecksThePatchAndStoresNothing(t *testing.T) {
	f := catalogtest.New(t, twoClusters()...)
	try := func(patch, dryRun string) string {
		reply, err := f.Propose(t.Context(), f.Caller, []byte(`{"id":"cart","dry_run":`+dryRun+`,"patch":`+patch+`}`))
		return fmt.Sprint(string(reply), err)
	}
	has(t, try(`{"spec":{"replicas":7}}`, "true"), `{"dry_run":true,`, `"to":"7"`)
	has(t, try(`{"spec":{"replica":7}}`, "true"), "unknown field")
	has(t, try(`{"spec":{"replicas":7}}`, `"yes"`), "true or false")
	has(t, f.Ask(`{"from":"proposal"}`), `"total":0`)
}

func TestTheLargestProposalCanBeReadWhole(t *testing.T) {
	cluster := twoClusters()[0]
	model := cluster.Workloads[slices.IndexFunc(cluster.Workloads, func(w snapshot.Workload) bool { return w.Name == "cart" })]
	cluster.Workloads = nil
	for i := range proposal.MaxInstances {
		model.Namespace, model.Replicas = fmt.Sprintf("shop-%03d", i), new(10+i)
		cluster.Workloads = append(cluster.Workloads, model)
	}
	f := catalogtest.New(t, cluster, twoClusters()[1])
	reply, err := f.Propose(t.Context(), f.Caller, []byte(`{"id":"cart","cluster":"eu","reason":"r","patch":{"spec":{"replicas":7}}}`))
	namespaces, changes, id := map[string]bool{}, 0, ""
	for err == nil {
		var page struct {
			ID         string
			Diff       []struct{ From string }
			Instances  []struct{ Namespace string }
			NextCursor string `json:"next_cursor"`
		}
		if err = json.Unmarshal(reply, &page); len(reply) > query.ReplyBytes {
			t.Fatalf("a page has %d bytes", len(reply))
		}
		for _, instance := range page.Instances {
			namespaces[instance.Namespace] = true
		}
		if changes, id = changes+len(page.Diff), page.ID; page.NextCursor == "" {
			break
		}
		reply, err = f.Fetch(t.Context(), f.Caller, query.Fetch{Root: "proposal", ID: id, Cursor: page.NextCursor})
	}
	if err != nil || len(namespaces) != proposal.MaxInstances || changes != proposal.MaxInstances {
		t.Fatalf("the pages held %d instances and %d changes: %v", len(namespaces), changes, err)
	}
	fetch := func(request query.Fetch) string {
		request.Root = "proposal"
		reply, err := f.Fetch(t.Context(), f.Caller, request)
		return fmt.Sprint(string(reply), err)
	}
	has(t, fetch(query.Fetch{ID: id, Namespace: "shop-199"}), `"from":"209"`, "!shop-198", "!next_cursor")
	has(t, fetch(query.Fetch{ID: id, Cursor: id + ".200"}), "invalid_value")
}

func TestAProposalIsFetchedForOneCluster(t *testing.T) {
	f := catalogtest.New(t, twoClusters()...)
	var made struct{ ID string }
	if err := json.Unmarshal([]byte(propose(f, "web", `{"spec":{"replicas":7}}`)), &made); err != nil {
		t.Fatal(err)
	}
	reply, err := f.Fetch(t.Context(), f.Caller, query.Fetch{Root: "proposal", ID: made.ID, Cluster: "us"})
	has(t, fmt.Sprint(string(reply), err), `"cluster":"us"`, `!"cluster":"eu"`)
}
