package review

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/analysis/proposal"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

type proposalView struct {
	ID               string          `json:"id"`
	Status           proposal.State  `json:"status"`
	Workload         string          `json:"workload"`
	Created          time.Time       `json:"created"`
	Person           string          `json:"person"`
	Subject          string          `json:"subject"`
	Agent            bool            `json:"agent,omitempty"`
	Untrusted        bool            `json:"untrusted_content"`
	Reason           string          `json:"reason"`
	Patch            json.RawMessage `json:"patch"`
	Diff             []diffView      `json:"diff"`
	DiffOmitted      int             `json:"diff_omitted,omitempty"`
	Instances        []touchedView   `json:"instances"`
	InstancesOmitted int             `json:"instances_omitted,omitempty"`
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

// review is all that a person needs to judge a proposal and to apply it by their usual path.
func review(v *view.View, p *proposalRow) (json.RawMessage, error) {
	whole := proposalView{
		ID: p.ID, Status: p.state(), Workload: p.Workload, Created: p.Created, Person: p.Person, Subject: p.Subject, Agent: p.Agent,
		Untrusted: true, Reason: p.Reason, Patch: p.Patch, Diff: foldDiff(p.Instances), Coverage: v.Coverage(v.Root(view.ResourceRoot)),
	}
	view.FitCoverage(whole.Coverage, view.CoverageBytes/3)
	for i, apply := range whereToApply(v, p) {
		instance := p.Instances[i]
		whole.Instances = append(whole.Instances, touchedView{instance.Cluster, instance.Namespace, instance.Name, p.states[i], apply})
	}
	return present.Fit(proposal.MaxInstances, func(most int) any {
		shown := whole
		shown.Instances = present.First(whole.Instances, max(most, 1), &shown.InstancesOmitted)
		shown.Diff = present.First(whole.Diff, max(4*most, 1), &shown.DiffOmitted)
		return shown
	})
}

func foldDiff(instances []proposal.Instance) []diffView {
	var diff []diffView
	for _, instance := range instances {
		for _, change := range instance.Changes {
			i := slices.IndexFunc(diff, func(d diffView) bool { return d.Change == change })
			if i < 0 {
				i, diff = len(diff), append(diff, diffView{Change: change})
			}
			diff[i].Clusters = append(diff[i].Clusters, instance.Cluster)
		}
	}
	for i := range diff {
		if len(diff[i].Clusters) == len(instances) {
			diff[i].Clusters = nil
		}
		slices.Sort(diff[i].Clusters)
		diff[i].Clusters = slices.Compact(diff[i].Clusters)
	}
	return diff
}

func whereToApply(v *view.View, p *proposalRow) []*applyView {
	instances, apps := v.Frame(view.ResourceRoot), v.Frame(view.GitOpsRoot)
	deployer := workload.Deployers(instances)
	var appRows []uint32
	for _, row := range p.rows {
		if row != view.NoRow && deployer[row] != view.NoRow {
			appRows = append(appRows, deployer[row])
		}
	}
	app := view.RecordsByRow[snapshot.GitOps](apps, appRows)
	places := make([]*applyView, len(p.rows))
	for i, row := range p.rows {
		switch {
		case row == view.NoRow:
		case deployer[row] != view.NoRow:
			places[i] = inRepository(app(deployer[row]))
		default:
			places[i] = &applyView{Command: patchCommand(p, p.Instances[i])}
			if m := workload.ManagerOf(instances.At(facet.Manager, uint32(row))); m.Tool != "" && !m.Weak {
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
