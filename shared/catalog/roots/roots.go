// Package roots lists what can be asked for. Each root is declared once, in a package below this one.
package roots

import (
	"sync"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog/roots/cluster"
	"github.com/rollcall/rollcall/shared/catalog/roots/diagnosis"
	"github.com/rollcall/rollcall/shared/catalog/roots/diagnosis/bundle"
	"github.com/rollcall/rollcall/shared/catalog/roots/review"
	"github.com/rollcall/rollcall/shared/catalog/roots/service"
	"github.com/rollcall/rollcall/shared/catalog/roots/service/doc"
	"github.com/rollcall/rollcall/shared/catalog/roots/topology"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
)

// Registry has every root, in the order in which callers see them, and then the tables that only roots read.
var Registry = sync.OnceValue(func() *view.Registry {
	return view.NewRegistry(
		workload.Resource(topology.CallFields(), workload.Summary, bundle.Health, topology.Trace, topology.Impact, workload.Drift, workload.Spec, workload.Logs),
		diagnosis.Problem(),
		diagnosis.Change(),
		cluster.Alert(),
		diagnosis.Incident(),
		cluster.Cluster(),
		cluster.Connected(),
		cluster.Event(),
		cluster.GitOps(),
		cluster.HelmRelease(),
		workload.Image(),
		cluster.Manifest(),
		cluster.Node(topology.Impact),
		cluster.Object(topology.Trace, topology.Impact),
		review.Proposal(),
		service.Entity(),
		service.Scorecard(),
		doc.Doc(),
		service.Repository(),
		review.Audit(),

		cluster.LinkedObjects(),
		diagnosis.Spans(),
		topology.Edges(),
		workload.Usage(),
		workload.Scans(),
		workload.Descriptors(),
	)
})

// All lists the roots that callers can name.
func All() []*view.Root { return Registry().Public() }

// Indexer gives ingest the facets that the roots declare for each table.
func Indexer() view.Indexer { return Registry() }

// ScopeOf is the scope that a root needs.
func ScopeOf(name string) (scope auth.Scope, exists bool) {
	for _, root := range All() {
		if root.Name == name {
			return root.Scope, true
		}
	}
	return "", false
}

// ValidateRules says what is wrong with a tenant's scorecard rules.
func ValidateRules(rules []tenant.Rule) error { return service.ValidateRules(rules) }
