package roots

import (
	"cmp"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/analysis/ownership"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const repositoryRoot = "repository"

// listedOnRow is how many items a repository's row shows unasked, so that one repository cannot fill a page.
const listedOnRow = 5

func init() {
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
	problems := joined[repository](engine.List, "problems", "Invalid descriptors, duplicates, dangling references, cycles, and what was passed over.", repositoryProblems)
	problems.Untrusted = true
	stored(Root{
		Schema: engine.Schema{
			Name:    repositoryRoot,
			Purpose: "Repositories: remote, last commit, code owners, their entities, and the applications that deploy from them.",
			Default: []string{"name", "remote", "default_branch", "last_commit", "last_commit_at", "problem_count"},
			Search:  []string{"name", "remote"},
			Expands: []engine.Option{{Name: "code_owner_rules", Doc: "The lines of CODEOWNERS, of which the last that matches a path decides."}},
			Examples: []string{
				`{"from":"repository","select":["entities","applications"]}`,
				`{"from":"repository","where":{"problem_count":{"gt":0}},"select":["problems"]}`,
			},
		},
		Scope:  auth.RepositoriesRead,
		rests:  onRepositories,
		extend: extendRepositories,
		resolve: func(v *View, request query.Fetch) (Target, error) {
			if f := repositoriesAt(v, request.ID); f.rows > 0 {
				return f.only(request, f.all())
			}
			return resolveByName(v, request)
		},
	}, snapshot.RepositoryTable,
		text("id", "Its name.", func(r *repository) string { return r.Name }),
		text("name", "The name that it was pushed under.", func(r *repository) string { return r.Name }),
		flag("export", "It is an export of Backstage's catalog.", func(r *repository) bool { return r.Export }).quiet(),
		text("remote", "Its origin, without credentials. `fetch` takes it in any spelling.", func(r *repository) string { return r.Remote }).tried("url"),
		text("remote_key", "", func(r *repository) string { return ownership.RemoteKey(r.Remote) }).hidden(),
		text("default_branch", "The origin's default branch.", func(r *repository) string { return r.DefaultBranch }),
		text("branch", "The branch that was read.", func(r *repository) string { return r.Branch }),
		text("last_commit", "The commit that was read.", func(r *repository) string { return r.LastCommit.ID }).tried("commit", "revision"),
		moment("last_commit_at", "Its time.", func(r *repository) time.Time { return r.LastCommit.Time }),
		foreign("last_commit_author", "Its author.", func(r *repository) string { return r.LastCommit.Author }),
		foreign("last_commit_subject", "Its subject.", func(r *repository) string { return r.LastCommit.Subject }),
		list("code_owners", "Everyone that CODEOWNERS names.", func(r *repository) (owners []string) {
			for _, rule := range r.CodeOwners {
				owners = append(owners, rule.Owners...)
			}
			slices.Sort(owners)
			return slices.Compact(owners)
		}).tried("codeowners", "owner", "owners"),
		joined[repository](engine.List, "entities", "The ids of the entities that it describes. It needs the right to `entity`.", repositoryEntities),
		joined[repository](engine.List, "applications", "The GitOps applications that deploy from it, as `cluster/name`. It needs the right to `gitops`.",
			repositoryApplications).tried("gitops"),
		list("invalid", "", findings(func(code snapshot.FindingCode) bool { return code != snapshot.Skipped })).hidden(),
		list("skipped", "", findings(func(code snapshot.FindingCode) bool { return code == snapshot.Skipped })).hidden(),
		count("findings_unlisted", "", func(r *repository) int { return max(0, r.FindingCount-len(r.Findings)) }).hidden(),
		problems,
		joined[repository](engine.Number, "problem_count", "How many problems it has.", func(f Frame) *column.Column {
			return column.Build(f.rows, func(row int) column.Cell {
				return column.Number(len(slices.Collect(f.at("problems", uint32(row)).Items())) + int(f.at("findings_unlisted", uint32(row)).Number()))
			})
		}),
	)
}

// repositoriesAt finds repositories by any spelling of their remote.
func repositoriesAt(v *View, remote string) Frame {
	wanted := column.Text(ownership.RemoteKey(remote))
	return v.scan(repositoryRoot, nil, "remote_key", func(key column.Cell) bool { return key != column.Null && key == wanted })
}

// visibleEntities is empty for a caller with no right to entity.
func visibleEntities(v *View) []*entity {
	if !v.may(entityRoot) {
		return nil
	}
	d, _ := fleetDirectory(v.summarizing(entityRoot))
	return d.Entities
}

func repositoryProblems(f Frame) *column.Column {
	judged, seen := map[string][]string{}, map[ownership.Problem]bool{}
	for _, e := range visibleEntities(f.view) {
		for _, problem := range e.Problems {
			// Each member of a cycle reports it.
			if problem.Code != snapshot.ConflictingLabels && !seen[problem] {
				seen[problem] = true
				judged[problem.Source] = append(judged[problem.Source], problem.String())
			}
		}
	}
	return column.Build(f.rows, func(i int) column.Cell {
		row := uint32(i)
		lines := slices.Collect(f.at("invalid", row).Items())
		lines = append(lines, judged[f.reporter(row).Name]...)
		return column.List(slices.AppendSeq(lines, f.at("skipped", row).Items())...)
	})
}

func repositoryEntities(f Frame) *column.Column {
	bySource, byRemote := map[string][]string{}, map[string][]string{}
	for _, e := range visibleEntities(f.view) {
		if e.Descriptor != nil {
			bySource[e.Descriptor.Source] = append(bySource[e.Descriptor.Source], e.ID())
		}
		if remote := ownership.RemoteKey(descriptorOf(e).SourceURL); remote != "" {
			byRemote[remote] = append(byRemote[remote], e.ID())
		}
	}
	return listsIf(f, entityRoot, func(row uint32) []string {
		return slices.Concat(bySource[f.reporter(row).Name], byRemote[f.text("remote_key", row)])
	})
}

func repositoryApplications(f Frame) *column.Column {
	apps := f.view.frame(gitopsRoot)
	urls, clusters, destinations, names := apps.Column("source_urls"), apps.Column("cluster"), apps.Column("destination"), apps.Column("name")
	remotes := make([][]string, len(urls.Dict))
	for code, cell := range urls.Dict {
		for url := range cell.Items() {
			remotes[code] = append(remotes[code], ownership.RemoteKey(url))
		}
	}
	byRemote := map[string][]string{}
	for row, code := range urls.Codes {
		for _, remote := range remotes[code] {
			byRemote[remote] = append(byRemote[remote], cmp.Or(clusters.At(row), destinations.At(row)).Text()+"/"+names.At(row).Text())
		}
	}
	found := listsIf(f, gitopsRoot, func(row uint32) []string { return byRemote[f.text("remote_key", row)] })
	return column.Build(f.rows, func(row int) column.Cell {
		if f.at("remote_key", uint32(row)) == column.Null {
			return column.Null // With no remote there is nothing to match by.
		}
		return found.At(row)
	})
}

// listsIf is a column of sorted lists, which are unknown and not empty for a caller with no right to their root.
func listsIf(f Frame, root string, items func(row uint32) []string) *column.Column {
	return column.Build(f.rows, func(row int) column.Cell {
		if !f.view.may(root) {
			return column.Null
		}
		return column.List(slices.Compact(slices.Sorted(slices.Values(items(uint32(row)))))...)
	})
}

// ruleBytes is how much of CODEOWNERS a row shows.
const ruleBytes = 3000

// extendRepositories shows the start of each list that a query did not ask for whole.
func extendRepositories(f Frame, request query.Request) engine.Extender {
	var previewed []string
	for _, name := range []string{"code_owners", "entities", "applications", "problems"} {
		filtered := slices.ContainsFunc(request.Where.AllTerms(), func(t query.Term) bool { return t.Field == name })
		// A fetch names no root to query, and shows every facet already.
		if request.From != "" && !filtered && !slices.Contains(request.Select, name) {
			previewed = append(previewed, name)
		}
	}
	return func(rows []uint32) func(uint32, *query.Object) {
		var record func(uint32) *snapshot.Repository
		if slices.Contains(request.Expand, "code_owner_rules") {
			record = recordsByRow[snapshot.Repository](f, rows)
		}
		return func(row uint32, object *query.Object) {
			for _, name := range previewed {
				if listed := slices.Collect(f.at(name, row).Items()); len(listed) > 0 {
					if f.root.Find(name).Untrusted {
						object.Set("untrusted_content", true)
					}
					setList(object, name, listed, listedOnRow)
				}
			}
			if record != nil && len(record(row).CodeOwners) > 0 {
				rules := record(row).CodeOwners
				setList(object, "code_owner_rules", rules, countWithin(rules, ruleBytes))
			}
		}
	}
}

// countWithin is how many of the first items fit in so many bytes of JSON.
func countWithin[T any](items []T, bytes int) int {
	for i, item := range items {
		if bytes -= len(query.Marshal(item)); bytes < 0 {
			return i
		}
	}
	return len(items)
}
