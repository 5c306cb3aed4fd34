package cluster

import (
	"cmp"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// GitOps declares the root gitops.
func GitOps() *view.Root {
	type app = snapshot.GitOps
	ofSource := func(name, doc string, part func(snapshot.GitOpsSource) string) view.Field[app] {
		return view.Text(name, doc, func(a *app) string {
			for _, source := range a.Sources {
				if value := part(source); value != "" {
					return value
				}
			}
			return ""
		})
	}
	return view.Stored(view.Root{
		Schema: engine.Schema{
			Name:    view.GitOpsRoot,
			Purpose: "Argo CD Applications and Flux objects: sync, health, revisions. cluster is the destination.",
			Default: []string{
				"cluster", "managed_from", "destination", "namespace", "name", "tool", "sync_status", "health_status", "auto_sync",
				"revision", "deployed_revision", "sources", "suspended", "stuck", "reason", "stale",
			},
			Order:  []string{"sync_status", "health_status"},
			Search: []string{"name", "source_urls", "message"},
			Examples: []string{
				`{"from":"gitops","where":{"tool":"argocd","sync_status":"OutOfSync"}}`,
				`{"from":"gitops","aggregate":{"op":"count","group_by":["cluster","sync_status"]}}`,
			},
		},
		Scope:    auth.OperationsRead,
		GapKinds: []string{"Application", "Kustomization", "HelmRelease", "GitRepository", "OCIRepository", "HelmRepository", "HelmChart", "Bucket"},
		Gaps:     unmatchedDestinations,
		Bulky:    []string{"revision", "deployed_revision", "deployed_at", "source_url", "source_urls"},
	}, snapshot.GitOpsTable, slices.Concat([]view.Field[app]{
		view.PerRow[app](engine.String, facet.ID, "Its kind and name, and after an @ the hub that it lives in.", gitopsIDs),
		view.Text(facet.Name, "Its name.", func(a *app) string { return a.Name }),
		view.Enum(facet.Kind, "Application, Kustomization or HelmRelease.", func(a *app) string { return a.Kind }),
		view.Enum(facet.Tool, "The tool that it belongs to.", func(a *app) string { return a.Tool }, snapshot.ArgoCD, snapshot.Flux),
	}, view.PlaceFields[app](), []view.Field[app]{
		managedFrom[app](view.GitOpsRoot),
		view.Located[app](engine.String, facet.Destination, "Where it deploys to, if that matches no cluster or its own is not a hub.", func(at view.Location) column.Cell {
			return column.Text(at.Destination)
		}).Optional(),
		view.Text(facet.DestinationNamespace, "The namespace that it deploys to.", func(a *app) string { return a.DestinationNamespace }).Optional(),
		view.Text("project", "Its Argo CD project.", func(a *app) string { return a.Project }).Optional(),
		view.Enum(facet.SyncStatus, "Flux is `OutOfSync` when its source's revision is not the applied one.", func(a *app) string { return a.SyncStatus }, workload.SyncStatuses...).Synonyms("status", "sync"),
		view.Enum(facet.HealthStatus, "As its tool reports it.", func(a *app) string { return a.HealthStatus },
			"Degraded", "Missing", "Unknown", "Progressing", "Healthy", "Suspended").Synonyms("health"),
		view.Bool(facet.AutoSync, "It syncs by itself.", func(a *app) bool { return a.AutoSync }),
		view.Bool(facet.Suspended, "It is suspended.", func(a *app) bool { return a.Suspended }).OmitFalse(),
		view.Bool(facet.Stuck, "A sync has failed, cannot be compared, or has run for too long.", func(a *app) bool { return a.Stuck }).OmitFalse(),
		view.Text("operation", "The phase of its last sync.", func(a *app) string { return a.Operation }).Optional(),
		view.Text(facet.Reason, "Why it is not well.", func(a *app) string { return a.Reason }).Optional(),
		workload.MessageField("The tool's words for the reason.", func(a *app) string { return a.Message }, func(f view.Frame, row uint32, message string) bool {
			return workload.NamesHidden(f, row, slices.Collect(f.Cells(facet.WorkloadKeys)(row).Items()), message)
		}),
		ofSource("revision", "The revision that sync status was judged against.", func(s snapshot.GitOpsSource) string { return s.Revision }),
		ofSource("deployed_revision", "The one that was last applied. A row shows it by default where it differs.",
			func(s snapshot.GitOpsSource) string { return s.DeployedRevision }).SameAs("revision"),
		ofSource("target_revision", "The branch, tag or version that it follows.", func(s snapshot.GitOpsSource) string { return s.TargetRevision }),
		ofSource("source_url", "Its first source's repository.", func(s snapshot.GitOpsSource) string { return s.URL }).Synonyms("repo", "repository", "repo_url"),
		ofSource("path", "Its first source's path.", func(s snapshot.GitOpsSource) string { return s.Path }).Optional(),
		view.List(facet.SourceURLs, "The repositories of all its sources.", func(a *app) (urls []string) {
			for _, source := range a.Sources {
				urls = append(urls, source.URL)
			}
			return urls
		}),
		view.JSON("sources", "Each source with its revisions, where there are several.", func(a *app) any {
			if len(a.Sources) < 2 {
				return nil
			}
			return a.Sources
		}),
		view.Time(facet.DeployedAt, "When it was last applied.", func(a *app) time.Time { return a.DeployedAt }),
		view.Labels(func(a *app) map[string]string { return a.Labels }),
		view.Muted(func(a *app) string { return a.Muted }),
		view.Time(facet.StatusSince, "", func(a *app) time.Time { return a.Since }).Hidden(),
	}, workload.Fields(func(a *app) []snapshot.WorkloadRef { return a.Workloads }))...)
}

// managedFrom names a hub only to a caller who may know of it.
func managedFrom[R any](root string) view.Field[R] {
	hub := view.ByLocation(func(v *view.View, at view.Location) column.Cell {
		if at.Cluster == at.Reporter.Name || !v.MayReach(root, at.Reporter) {
			return column.Null
		}
		return column.Text(at.Reporter.Name)
	})
	return view.Joined[R](engine.String, facet.ManagedFrom, "The hub that it lives in, where that is not the cluster it deploys to.", hub).OfOwnRow().Optional().Synonyms("hub")
}

func gitopsIDs(f view.Frame) func(uint32) column.Cell {
	own, hubs := kindAndName(f), f.Column(facet.ManagedFrom)
	return func(row uint32) column.Cell {
		if hub := hubs.At(int(row)).Text(); hub != "" {
			return column.Text(own(row).Text() + "@" + hub)
		}
		return own(row)
	}
}

func unmatchedDestinations(f view.Frame) []query.Shortfall {
	return slices.Clone(view.FrameMemo(f, "unmatched", func() []query.Shortfall {
		var gaps []query.Shortfall
		seen := map[workload.InCluster]bool{}
		for row, code := range f.Column(facet.Destination).Codes {
			if code == 0 {
				continue
			}
			// A row that has both a destination and a cluster was not believed.
			reporter, cause := f.Text(facet.ManagedFrom, uint32(row)), " matches no cluster; name it with --alias"
			if cluster := f.Text(facet.Cluster, uint32(row)); cluster != "" {
				reporter, cause = cluster, " is not followed, since this cluster is not among the tenant's hubs"
			}
			at := workload.InCluster{Cluster: reporter, Name: f.Text(facet.Destination, uint32(row))}
			if !seen[at] {
				seen[at] = true
				gaps = append(gaps, query.Shortfall{Cluster: reporter, Kinds: []string{f.Text(facet.Kind, uint32(row))}, Cause: "destination " + query.Clip(at.Name) + cause})
			}
		}
		slices.SortFunc(gaps, func(a, b query.Shortfall) int {
			return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Cause, b.Cause))
		})
		return gaps
	}))
}
