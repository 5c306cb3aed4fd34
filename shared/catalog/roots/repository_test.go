package roots_test

import (
	"testing"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func TestRepositoryRow(t *testing.T) {
	f := shopFleet(t)
	hub := clusterRunning("hub", "prod")
	for name, url := range map[string]string{"shop": "https://github.com/Acme/shop", "other": "https://github.com/acme/shop-ui"} {
		hub.GitOps = append(hub.GitOps, snapshot.GitOps{
			Tool: snapshot.ArgoCD, Kind: "Application", Name: name, Sources: []snapshot.GitOpsSource{{URL: "oci://charts.example"}, {URL: url}},
		})
	}
	f.Push(hub, describedIn(t, "spare", "-- catalog-info.yaml --\napiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata: {name: tax}\n"))
	for _, reply := range []string{f.Ask(`{"from":"repository","where":{"name":"shop"}}`), f.Get("repository", "ssh://git@github.com/acme/shop", "")} {
		replyHas(t, reply, `"code_owners":["@acme/shop"]`, `"entities":["checkout","group:payments","tax","web"]`, `"applications":["hub/shop"]`,
			`"untrusted_content":true`, `"problems":["bad/catalog-info.yaml:1: invalid_descriptor: apiVersion is missing"`,
			"dangling_reference: dependsOn of checkout names resource:bank")
	}
	replyHas(t, f.Get("repository", "spare", ""), "duplicate_name: tax is described in both shop and spare", `"problem_count":1`)
}
