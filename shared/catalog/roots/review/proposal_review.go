package review

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/analysis/proposal"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

type proposalView struct {
	// ID is empty in a dry run.
	ID               string          `json:"id,omitempty"`
	DryRun           bool            `json:"dry_run,omitempty"`
	Status           proposal.State  `json:"status"`
	Workload         string          `json:"workload"`
	Created          time.Time       `json:"created"`
	Person           string          `json:"person"`
	PersonName       string          `json:"person_name,omitempty"`
	Subject          string          `json:"subject"`
	Agent            bool            `json:"agent,omitempty"`
	Untrusted        bool            `json:"untrusted_content"`
	Reason           string          `json:"reason"`
	Patch            json.RawMessage `json:"patch"`
	Diff             []diffView      `json:"diff"`
	DiffOmitted      int             `json:"diff_omitted,omitempty"`
	Instances        []touchedView   `json:"instances"`
	InstancesOmitted int             `json:"instances_omitted,omitempty"`
	NextCursor       string          `json:"next_cursor,omitempty"`
	Coverage         *query.Coverage `json:"coverage"`
}

type diffView struct {
	proposal.Change
	// Clusters is set where the change is not the same in every instance.
	Clusters []string `json:"clusters,omitempty"`
}

type touchedView struct {
	Cluster   string         `json:"cluster"`
	Namespace string         `json:"namespace"`
	Name      string         `json:"name"`
	Status    proposal.State `json:"status"`
	Apply     *applyView     `json:"apply,omitempty"`
}

// applyView is a repository and path where GitOps would undo a direct change, and otherwise a command.
type applyView struct {
	Tool           string `json:"tool,omitempty"`
	Application    string `json:"application,omitempty"`
	Repository     string `json:"repository,omitempty"`
	Path           string `json:"path,omitempty"`
	Chart          string `json:"chart,omitempty"`
	TargetRevision string `json:"target_revision,omitempty"`
	Command        string `json:"command,omitempty"`
	Note           string `json:"note,omitempty"`
}

// review is all that a person needs to judge a proposal and to apply it by their usual path, for one page of the
// instances that a fetch asks for.
func review(v *view.View, p *proposalRow, request query.Fetch) (json.RawMessage, error) {
	var asked []proposal.Instance
	var touched []touchedView
	for i, apply := range whereToApply(v, p) {
		if in := p.Instances[i]; isWithin(request, in) {
			asked, touched = append(asked, in), append(touched, touchedView{in.Cluster, in.Namespace, in.Name, p.states[i], apply})
		}
	}
	if len(asked) == 0 {
		return nil, query.Errorf(query.NotFound, "id", "%s touches nothing within the given cluster, namespace and environment", p.ID)
	}
	// A proposal never changes, so a cursor can be a position.
	position, ours := strings.CutPrefix(cmp.Or(request.Cursor, p.ID+".0"), p.ID+".")
	start, err := strconv.Atoi(position)
	if !ours || err != nil || start < 0 || start >= len(asked) {
		return nil, query.Errorf(query.InvalidValue, "cursor", "the cursor is damaged, or belongs to another fetch: send next_cursor with the fetch that gave it")
	}
	heading := proposalView{
		ID: p.ID, DryRun: p.ID == "", Status: p.state(), Workload: p.Workload, Created: p.Created, Person: p.Person, PersonName: p.PersonName, Subject: p.Subject, Agent: p.Agent,
		Untrusted: true, Reason: p.Reason, Patch: p.Patch, Coverage: v.Coverage(v.Root(view.ResourceRoot)),
	}
	present.FitCoverage(heading.Coverage, view.CoverageBytes/3)
	return present.Fit(len(asked)-start, func(most int) any {
		page, end := heading, start+max(most, 1)
		page.Instances, page.InstancesOmitted, page.Diff = touched[start:end], len(asked)-end, foldDiff(asked[start:end], asked)
		if most == 0 {
			page.Diff = present.First(page.Diff, 1, &page.DiffOmitted)
		}
		if end < len(asked) && !page.DryRun {
			page.NextCursor = p.ID + "." + strconv.Itoa(end)
		}
		return page
	})
}

func isWithin(request query.Fetch, in proposal.Instance) bool {
	return cmp.Or(request.Cluster, in.Cluster) == in.Cluster && cmp.Or(request.Namespace, in.Namespace) == in.Namespace &&
		cmp.Or(request.Environment, in.Environment) == in.Environment
}

// foldDiff lists each change of a page once, and names its clusters unless all instances have it.
func foldDiff(page, all []proposal.Instance) []diffView {
	var diff []diffView
	for _, instance := range page {
		for _, change := range instance.Changes {
			i := slices.IndexFunc(diff, func(d diffView) bool { return d.Change == change })
			if i < 0 {
				i, diff = len(diff), append(diff, diffView{Change: change})
			}
			diff[i].Clusters = append(diff[i].Clusters, instance.Cluster)
		}
	}
	for i, d := range diff {
		if !slices.ContainsFunc(all, func(in proposal.Instance) bool { return !slices.Contains(in.Changes, d.Change) }) {
			d.Clusters = nil
		}
		slices.Sort(d.Clusters)
		diff[i].Clusters = slices.Compact(d.Clusters)
	}
	return diff
}

func whereToApply(v *view.View, p *proposalRow) []*applyView {
	instances, apps := v.Frame(view.ResourceRoot), v.Frame(view.GitOpsRoot)
	deployer := workload.Deployers(instances)
	var appRows []uint32
	for _, row := range p.rows {
		if row != column.NoRow && deployer[row] != column.NoRow {
			appRows = append(appRows, deployer[row])
		}
	}
	app := view.RecordsByRow[snapshot.GitOps](apps, appRows)
	places := make([]*applyView, len(p.rows))
	for i, row := range p.rows {
		switch {
		case row == column.NoRow:
		case deployer[row] != column.NoRow:
			places[i] = inRepository(app(deployer[row]))
		default:
			places[i] = &applyView{Command: patchCommand(p, p.Instances[i])}
			if m := workload.ManagerOf(instances.At(facet.Manager, row)); m.Tool != "" && !m.Weak {
				places[i].Tool, places[i].Note = m.Tool, "its GitOps tool may undo this command: change it in its repository, which is not known here"
			}
		}
	}
	return places
}

// inRepository prefers a source with a path, since a chart's own repository is seldom the team's to change.
func inRepository(app *snapshot.GitOps) *applyView {
	place := &applyView{Tool: app.Tool, Application: app.Name}
	if len(app.Sources) == 0 {
		place.Note = "its source is not known"
		return place
	}
	source := app.Sources[max(slices.IndexFunc(app.Sources, func(s snapshot.GitOpsSource) bool { return s.Chart == "" }), 0)]
	place.Repository, place.Path, place.Chart, place.TargetRevision = source.URL, source.Path, source.Chart, source.TargetRevision
	if source.Chart != "" {
		place.Note = "it comes from a chart: change the values in the " + app.Kind
	}
	return place
}

func patchCommand(p *proposalRow, i proposal.Instance) string {
	words := []string{"kubectl", "--context=" + i.Cluster, "--namespace=" + i.Namespace}
	object := strings.ToLower(p.Kind) + "/" + i.Name
	switch {
	case p.Kind != "Rollout":
		words = append(words, "patch", object, "--type=strategic", "--patch", string(p.Patch))
	case bytes.ContainsRune(p.Patch, '['):
		// A custom resource takes only a plain merge, which would replace the whole list of containers.
		words = append(words, "edit", object)
	default:
		words = append(words, "patch", object, "--type=merge", "--patch", string(p.Patch))
	}
	return present.ShellCommand(words...)
}
