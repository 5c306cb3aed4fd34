package service

import (
	"cmp"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/analysis/ownership"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/roots/service/doc"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// listedOnRow is how many items a repository's row shows unasked, so that one repository cannot fill a page.
const listedOnRow = 5

// Repository declares the root repository.
func Repository() *view.Root {
	type repository = snapshot.Repository
	findings := func(keep func(snapshot.FindingCode) bool) func(*repository) []string {
		return func(r *repository) (lines []string) {
			for _, finding := range r.Findings {
				if keep(finding.Code) {
					lines = append(lines, finding.String())
				}
			}
			return lines
		}
	}
	problems := view.Joined[repository](engine.List, facet.Problems, "Invalid descriptors, duplicates, dangling references, cycles, and what was passed over.", repositoryProblems).Untrusted()
	return view.Stored(view.Root{
		Schema: engine.Schema{
			Name:    view.RepositoryRoot,
			Purpose: "Repositories: last commit, code owners, entities, and what deploys from them.",
			Default: []string{"name", "remote", "default_branch", "last_commit", "last_commit_at", "problem_count"},
			Search:  []string{"name", "remote"},
			Expands: []engine.Option{{Name: "code_owner_rules", Doc: "The lines of CODEOWNERS, of which the last that matches a path decides."}},
			Examples: []string{
				`{"from":"repository","select":["entities","applications"]}`,
				`{"from":"repository","where":{"problem_count":{"gt":0}},"select":["problems"]}`,
			},
		},
		Scope:   auth.RepositoriesRead,
		Sources: view.FromRepositories,
		Extend:  extendRepositories,
		Resolve: func(v *view.View, request query.Fetch) (view.Target, error) {
			if f := doc.RepositoriesAt(v, request.ID); f.Len() > 0 {
				return f.Only(request, f.All())
			}
			return view.ResolveByName(v, request)
		},
	}, snapshot.RepositoryTable,
		view.Text(facet.ID, "Its name.", func(r *repository) string { return r.Name }),
		view.Text(facet.Name, "The name that it was pushed under.", func(r *repository) string { return r.Name }),
		view.Bool("export", "It is an export of Backstage's catalog.", func(r *repository) bool { return r.Export }).OmitFalse(),
		view.Text("remote", "Its origin, without credentials. `fetch` takes it in any spelling.", func(r *repository) string { return r.Remote }).Synonyms("url"),
		view.Text(facet.RemoteKey, "", func(r *repository) string { return backstage.RemoteKey(r.Remote) }).Hidden(),
		view.Text("default_branch", "The origin's default branch.", func(r *repository) string { return r.DefaultBranch }),
		view.Text("branch", "The branch that was read.", func(r *repository) string { return r.Branch }),
		view.Text("last_commit", "The commit that was read.", func(r *repository) string { return r.LastCommit.ID }).Synonyms("commit", "revision"),
		view.Time("last_commit_at", "Its time.", func(r *repository) time.Time { return r.LastCommit.Time }),
		view.UntrustedText("last_commit_author", "Its author.", func(r *repository) string { return r.LastCommit.Author }),
		view.UntrustedText("last_commit_subject", "Its subject.", func(r *repository) string { return r.LastCommit.Subject }),
		view.List("code_owners", "Everyone that CODEOWNERS names.", func(r *repository) (owners []string) {
			for _, rule := range r.CodeOwners {
				owners = append(owners, rule.Owners...)
			}
			slices.Sort(owners)
			return slices.Compact(owners)
		}).Synonyms("codeowners", "owner", "owners"),
		view.Joined[repository](engine.List, "entities", "The ids of the entities that it describes. It needs the right to `entity`.", repositoryEntities),
		view.Joined[repository](engine.List, "applications", "The GitOps applications that deploy from it, as `cluster/name`. It needs the right to `gitops`.",
			repositoryApplications).Synonyms("gitops"),
		view.List(facet.Invalid, "", findings(func(code snapshot.FindingCode) bool { return code != snapshot.Skipped })).Hidden(),
		view.List(facet.Skipped, "", findings(func(code snapshot.FindingCode) bool { return code == snapshot.Skipped })).Hidden(),
		view.Int(facet.FindingsUnlisted, "", func(r *repository) int { return max(0, r.FindingCount-len(r.Findings)) }).Hidden(),
		problems,
		view.Joined[repository](engine.Number, "problem_count", "How many problems it has.", func(f view.Frame) *column.Column {
			return column.Build(f.Len(), func(row int) column.Cell {
				return column.Number(len(slices.Collect(f.At(facet.Problems, uint32(row)).Items())) + int(f.At(facet.FindingsUnlisted, uint32(row)).Number()))
			})
		}),
	)
}

// visibleEntities is empty for a caller with no right to entity.
func visibleEntities(v *view.View) []*entity {
	if !v.May(view.EntityRoot) {
		return nil
	}
	d, _ := fleetDirectory(v.Summarizing(view.EntityRoot))
	return d.Entities
}

func repositoryProblems(f view.Frame) *column.Column {
	judged, seen := map[string][]string{}, map[ownership.Problem]bool{}
	for _, e := range visibleEntities(f.View) {
		for _, found := range e.Problems {
			// Each member of a cycle reports it.
			if found.Code != snapshot.ConflictingLabels && !seen[found] {
				seen[found] = true
				judged[found.Source] = append(judged[found.Source], found.String())
			}
		}
	}
	return column.Build(f.Len(), func(i int) column.Cell {
		row := uint32(i)
		lines := slices.Collect(f.At(facet.Invalid, row).Items())
		lines = append(lines, judged[f.Reporter(row).Name]...)
		return column.List(slices.AppendSeq(lines, f.At(facet.Skipped, row).Items())...)
	})
}

func repositoryEntities(f view.Frame) *column.Column {
	bySource, byRemote := map[string][]string{}, map[string][]string{}
	for _, e := range visibleEntities(f.View) {
		if e.Descriptor != nil {
			bySource[e.Descriptor.Source] = append(bySource[e.Descriptor.Source], e.ID())
		}
		if remote := backstage.RemoteKey(descriptorOf(e).SourceURL); remote != "" {
			byRemote[remote] = append(byRemote[remote], e.ID())
		}
	}
	return listsIf(f, view.EntityRoot, func(row uint32) []string {
		return slices.Concat(bySource[f.Reporter(row).Name], byRemote[f.Text(facet.RemoteKey, row)])
	})
}

func repositoryApplications(f view.Frame) *column.Column {
	apps := f.View.Frame(view.GitOpsRoot)
	urls, clusters, destinations, names := apps.Column(facet.SourceURLs), apps.Column(facet.Cluster), apps.Column(facet.Destination), apps.Column(facet.Name)
	remotes := make([][]string, len(urls.Dict))
	for code, cell := range urls.Dict {
		for url := range cell.Items() {
			remotes[code] = append(remotes[code], backstage.RemoteKey(url))
		}
	}
	byRemote := map[string][]string{}
	for row, code := range urls.Codes {
		for _, remote := range remotes[code] {
			byRemote[remote] = append(byRemote[remote], cmp.Or(clusters.At(row), destinations.At(row)).Text()+"/"+names.At(row).Text())
		}
	}
	found := listsIf(f, view.GitOpsRoot, func(row uint32) []string { return byRemote[f.Text(facet.RemoteKey, row)] })
	return column.Build(f.Len(), func(row int) column.Cell {
		if f.At(facet.RemoteKey, uint32(row)) == column.Null {
			return column.Null // With no remote there is nothing to match by.
		}
		return found.At(row)
	})
}

// listsIf is a column of sorted lists, which are unknown and not empty for a caller with no right to their root.
func listsIf(f view.Frame, root string, items func(row uint32) []string) *column.Column {
	return column.Build(f.Len(), func(row int) column.Cell {
		if !f.View.May(root) {
			return column.Null
		}
		return column.List(slices.Compact(slices.Sorted(slices.Values(items(uint32(row)))))...)
	})
}

// ruleBytes is how much of CODEOWNERS a row shows.
const ruleBytes = 3000

// extendRepositories shows the start of each list that a query did not ask for whole.
func extendRepositories(f view.Frame, request query.Request) engine.Extender {
	var previewed []facet.Handle
	for _, name := range []facet.Handle{facet.CodeOwners, facet.Entities, facet.Applications, facet.Problems} {
		filtered := slices.ContainsFunc(request.Where.AllTerms(), func(t query.Term) bool { return t.Field == name.String() })
		// A fetch names no root to query, and shows every facet already.
		if request.From != "" && !filtered && !slices.Contains(request.Select, name.String()) {
			previewed = append(previewed, name)
		}
	}
	return func(rows []uint32) func(uint32, *query.Object) {
		var record func(uint32) *snapshot.Repository
		if slices.Contains(request.Expand, "code_owner_rules") {
			record = view.RecordsByRow[snapshot.Repository](f, rows)
		}
		return func(row uint32, object *query.Object) {
			for _, name := range previewed {
				if listed := slices.Collect(f.At(name, row).Items()); len(listed) > 0 {
					if f.Root.Find(name.String()).Untrusted {
						object.Set("untrusted_content", true)
					}
					present.SetList(object, name.String(), listed, listedOnRow)
				}
			}
			if record != nil && len(record(row).CodeOwners) > 0 {
				rules := record(row).CodeOwners
				present.SetList(object, "code_owner_rules", rules, present.CountWithin(rules, ruleBytes))
			}
		}
	}
}
