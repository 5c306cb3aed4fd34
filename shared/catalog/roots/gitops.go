package roots

import (
	"cmp"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const gitopsRoot = "gitops"

var syncStatuses = []string{"OutOfSync", "Unknown", "Synced"}

func init() {
	type app = snapshot.GitOps
	ofSource := func(name, doc string, part func(snapshot.GitOpsSource) string) field[app] {
		return text(name, doc, func(a *app) string {
			for _, source := range a.Sources {
				if value := part(source); value != "" {
					return value
				}
			}
			return ""
		})
	}
	stored(Root{
		Schema: engine.Schema{
			Name:    gitopsRoot,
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
		Scope: auth.OperationsRead,
		kinds: []string{"Application", "Kustomization", "HelmRelease", "GitRepository", "OCIRepository", "HelmRepository", "HelmChart", "Bucket"},
		gaps:  unmatchedDestinations,
		bulky: []string{"revision", "deployed_revision", "deployed_at", "source_url", "source_urls"},
	}, snapshot.GitOpsTable, slices.Concat([]field[app]{
		rowwise[app](engine.String, "id", "Its kind and name, and after an @ the hub that it lives in.", gitopsIDs),
		text("name", "Its name.", func(a *app) string { return a.Name }),
		enum("kind", "Application, Kustomization or HelmRelease.", func(a *app) string { return a.Kind }),
		enum("tool", "The tool that it belongs to.", func(a *app) string { return a.Tool }, snapshot.ArgoCD, snapshot.Flux),
	}, placed[app](), []field[app]{
		managedFrom[app](gitopsRoot),
		joined[app](engine.String, "destination", "Where it deploys to, if that matches no cluster.", located(func(_ *View, at location) column.Cell {
			if at.cluster != "" {
				return column.Null
			}
			return column.Text(at.destination)
		})).optional(),
		text("destination_namespace", "The namespace that it deploys to.", func(a *app) string { return a.DestinationNamespace }).optional(),
		text("project", "Its Argo CD project.", func(a *app) string { return a.Project }).optional(),
		enum("sync_status", "Flux is `OutOfSync` when its source's revision is not the applied one.", func(a *app) string { return a.SyncStatus }, syncStatuses...).tried("status", "sync"),
		enum("health_status", "As its tool reports it.", func(a *app) string { return a.HealthStatus },
			"Degraded", "Missing", "Unknown", "Progressing", "Healthy", "Suspended").tried("health"),
		flag("auto_sync", "It syncs by itself.", func(a *app) bool { return a.AutoSync }),
		flag("suspended", "It is suspended.", func(a *app) bool { return a.Suspended }).quiet(),
		flag("stuck", "A sync has failed, cannot be compared, or has run for too long.", func(a *app) bool { return a.Stuck }).quiet(),
		text("operation", "The phase of its last sync.", func(a *app) string { return a.Operation }).optional(),
		text("reason", "Why it is not well.", func(a *app) string { return a.Reason }).optional(),
		foreign("message", "The tool's words for the reason.", func(a *app) string { return a.Message }),
		ofSource("revision", "The revision that sync status was judged against.", func(s snapshot.GitOpsSource) string { return s.Revision }),
		ofSource("deployed_revision", "The one that was last applied. A row shows it by default where it differs.",
			func(s snapshot.GitOpsSource) string { return s.DeployedRevision }).sameAs("revision"),
		ofSource("target_revision", "The branch, tag or version that it follows.", func(s snapshot.GitOpsSource) string { return s.TargetRevision }),
		ofSource("source_url", "Its first source's repository.", func(s snapshot.GitOpsSource) string { return s.URL }).tried("repo", "repository", "repo_url"),
		ofSource("path", "Its first source's path.", func(s snapshot.GitOpsSource) string { return s.Path }).optional(),
		list("source_urls", "The repositories of all its sources.", func(a *app) (urls []string) {
			for _, source := range a.Sources {
				urls = append(urls, source.URL)
			}
			return urls
		}),
		structure("sources", "Each source with its revisions, where there are several.", func(a *app) any {
			if len(a.Sources) < 2 {
				return nil
			}
			return a.Sources
		}),
		moment("deployed_at", "When it was last applied.", func(a *app) time.Time { return a.DeployedAt }),
		labels(func(a *app) map[string]string { return a.Labels }),
		muted(func(a *app) string { return a.Muted }),
		moment("status_since", "", func(a *app) time.Time { return a.Since }).hidden(),
	}, workloads(func(a *app) []snapshot.WorkloadRef { return a.Workloads }))...)
}

// managedFrom names a hub only to a caller who may know of it.
func managedFrom[R any](root string) field[R] {
	hub := located(func(v *View, at location) column.Cell {
		if at.cluster == at.reporter.Name || !v.grant.Reach(root, at.reporter.Name, at.reporter.About.Environment) {
			return column.Null
		}
		return column.Text(at.reporter.Name)
	})
	return joined[R](engine.String, "managed_from", "The hub that it lives in, where that is not the cluster it deploys to.", hub).optional().tried("hub")
}

func gitopsIDs(f Frame) func(uint32) column.Cell {
	own, hubs := kindAndName(f), f.Column("managed_from")
	return func(row uint32) column.Cell {
		if hub := hubs.At(int(row)).Text(); hub != "" {
			return column.Text(own(row).Text() + "@" + hub)
		}
		return own(row)
	}
}

func unmatchedDestinations(f Frame) []query.Shortfall {
	return slices.Clone(frameMemo(f, "unmatched", func() []query.Shortfall {
		var gaps []query.Shortfall
		seen := map[inCluster]bool{}
		for row, code := range f.Column("destination").Codes {
			if code == 0 {
				continue
			}
			at := inCluster{f.text("managed_from", uint32(row)), f.text("destination", uint32(row))}
			if !seen[at] {
				seen[at] = true
				gaps = append(gaps, query.Shortfall{
					Cluster: at.cluster, Kinds: []string{f.text("kind", uint32(row))},
					Cause: "destination " + query.Clip(at.name) + " matches no cluster; name it with --alias",
				})
			}
		}
		slices.SortFunc(gaps, func(a, b query.Shortfall) int {
			return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Cause, b.Cause))
		})
		return gaps
	}))
}
