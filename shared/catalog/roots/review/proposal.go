// Package review declares the roots that people review: proposals, and the audit log.
package review

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/analysis/proposal"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
	"github.com/rollcall/rollcall/shared/storage/proposals"
)

const proposalRoot = view.ProposalRoot

// proposalRow is a proposal beside its workloads as they are now.
type proposalRow struct {
	proposal.Proposal
	// states and rows have an entry for each instance. A row is of the whole resource frame, or noRow.
	states []proposal.State
	rows   []uint32
}

func (p *proposalRow) state() proposal.State {
	has := func(state proposal.State) bool { return slices.Contains(p.states, state) }
	switch {
	case has(proposal.Outdated):
		return proposal.Outdated
	case has(proposal.Open) && has(proposal.Applied):
		return proposal.PartlyApplied
	case has(proposal.Open):
		return proposal.Open
	}
	return proposal.Applied
}

// Proposal declares the root proposal.
func Proposal() *view.Root {
	each := func(part func(proposal.Instance) []string) func(*proposalRow) []string {
		return func(p *proposalRow) (all []string) {
			for _, instance := range p.Instances {
				all = append(all, part(instance)...)
			}
			slices.Sort(all)
			return slices.Compact(all)
		}
	}
	changes := view.List("changes", "Its diff, a line for each change.", each(func(i proposal.Instance) (lines []string) {
		for _, change := range i.Changes {
			lines = append(lines, diffLine(change))
		}
		return lines
	})).Untrusted()
	return view.Derived(view.Root{
		Schema: engine.Schema{
			Name:     proposalRoot,
			Purpose:  "Patches suggested for a person to review. Rollcall applies none.",
			Default:  []string{"id", "created", "status", "workload", "cluster", "person", "reason", "changes"},
			Order:    []string{"status", "created desc"},
			Key:      []string{"id"},
			Examples: []string{`{"from":"proposal","where":{"status":"open"}}`},
		},
		Scope:      auth.OperationsRead,
		Volatile:   true,
		Summarizes: true,
		GapKinds:   snapshot.ControllerKinds.Names(),
		Details: []view.Detail{{
			Name: view.SummaryDetail, Doc: "The patch, its diff, the instances that it would touch, and where to apply it.",
			Answer: func(t view.Target) (any, error) {
				return review(t.View, &view.Items[proposalRow](t.Frame)[t.Rows[0]], t.Request)
			},
		}},
	}, proposalRows,
		view.Text(facet.ID, "Its id.", func(p *proposalRow) string { return p.ID }),
		view.Time("created", "When it was made.", func(p *proposalRow) time.Time { return p.Created }).Synonyms("time"),
		view.Enum(facet.Status, "`applied` once its values are seen in the workload; `outdated` if that has changed in another way, or is gone.",
			(*proposalRow).state, proposal.Open, proposal.PartlyApplied, proposal.Outdated, proposal.Applied),
		view.Text(facet.Workload, "The id of the resource that it patches.", func(p *proposalRow) string { return p.Workload }),
		view.List(facet.Cluster, "The clusters that it would touch.", each(func(i proposal.Instance) []string { return []string{i.Cluster} })),
		view.List(facet.Namespace, "The namespaces that it would touch.", each(func(i proposal.Instance) []string { return []string{i.Namespace} })),
		view.Text("person", "Whom it was made for.", func(p *proposalRow) string { return p.Person }),
		view.Text("person_name", "Their name, where `person` is the identity provider's id.", func(p *proposalRow) string { return p.PersonName }).Optional(),
		view.Text(facet.Subject, "The person or service account that made it.", func(p *proposalRow) string { return p.Subject }),
		view.Bool("agent", "An agent made it.", func(p *proposalRow) bool { return p.Agent }),
		view.UntrustedText(facet.Reason, "Why, in its maker's words.", func(p *proposalRow) string { return p.Reason }),
		changes,
	)
}

func diffLine(c proposal.Change) string {
	from := cmp.Or(c.From, "(not set)")
	if c.FromUnknown {
		from = "(not known)"
	}
	path := c.Path
	if _, within, found := strings.Cut(path, "template.spec."); found {
		path = within
	}
	return path + ": " + from + " -> " + query.Clip(cmp.Or(c.To, "(not set)"))
}

// proposalRows shows a proposal only to those who may see all that it touches, since its reason may speak of any.
func proposalRows(v *view.View) []proposalRow {
	if v.Personal == nil || !v.May(view.ResourceRoot) {
		return nil
	}
	personal, err := v.Personal(v.Context())
	if v.Fail(err); err != nil {
		return nil
	}
	all, err := proposals.List(v.Context(), personal)
	v.Fail(err)
	return withStates(v, slices.DeleteFunc(all, func(p proposal.Proposal) bool {
		return slices.ContainsFunc(p.Instances, func(i proposal.Instance) bool { return !v.MaySee(view.ResourceRoot, i.Cluster, i.Place) })
	}))
}

func withStates(v *view.View, all []proposal.Proposal) []proposalRow {
	if len(all) == 0 {
		return nil
	}
	rowOf := workload.InstanceRows(v)
	rows := make([]proposalRow, len(all))
	var wanted []uint32
	for i, p := range all {
		rows[i].Proposal = p
		for _, instance := range p.Instances {
			row, exists := rowOf[workload.InCluster{Cluster: instance.Cluster, Name: snapshot.WorkloadKey(instance.Namespace, p.Kind, instance.Name)}]
			if exists {
				wanted, rows[i].rows = append(wanted, row), append(rows[i].rows, row)
			} else {
				rows[i].rows = append(rows[i].rows, column.NoRow)
			}
		}
	}
	slices.Sort(wanted)
	wanted = slices.Compact(wanted)
	current := view.Records[snapshot.Workload](v.Frame(view.ResourceRoot), wanted)
	for i := range rows {
		for k, instance := range rows[i].Instances {
			var w *snapshot.Workload
			if row := rows[i].rows[k]; row != column.NoRow {
				at, _ := slices.BinarySearch(wanted, row)
				w = &current[at]
			}
			rows[i].states = append(rows[i].states, instance.StateIn(w))
		}
	}
	return rows
}

// Propose checks a patch against every instance that the request names, and records it unless this is a dry run.
func Propose(v *view.View, request proposal.Request) (json.RawMessage, error) {
	t, err := v.Find(request.Target)
	if err != nil {
		return nil, err
	}
	if len(t.Rows) > proposal.MaxInstances {
		return nil, query.Errorf(query.LimitExceeded, "id", "a proposal touches at most %d instances: give an environment or a cluster", proposal.MaxInstances)
	}
	p := proposal.Proposal{
		Created: v.Now.UTC().Truncate(time.Second), Person: v.Caller.Person, PersonName: v.Caller.PersonName, Subject: v.Caller.Subject, Agent: v.Caller.Agent,
		Workload: t.Text(facet.ID, t.Rows[0]), Kind: t.Text(facet.Kind, t.Rows[0]), Reason: request.Reason,
	}
	patch, err := proposal.ParsePatch(p.Kind, request.Patch)
	current := view.Records[snapshot.Workload](t.Frame, t.Rows)
	if err = v.Outcome(err); err != nil {
		return nil, err
	}
	for i, row := range t.Rows {
		instance, err := patch.Check(t.Text(facet.Cluster, row), &current[i])
		if err != nil {
			return nil, err
		}
		if len(instance.Changes) > 0 {
			p.Instances = append(p.Instances, instance)
		}
	}
	if p.Patch = patch.JSON; len(p.Instances) == 0 {
		return nil, query.Errorf(query.InvalidValue, "patch", "the patch would change nothing")
	}
	// The reply is tried first, so that nothing is stored which could not be shown.
	row := withStates(v, []proposal.Proposal{p})[0]
	if reply, err := review(v, &row, query.Fetch{}); request.DryRun || v.Outcome(err) != nil {
		return reply, v.Outcome(err)
	}
	personal, err := v.Personal(v.Context())
	if err != nil {
		return nil, err
	}
	if err := proposals.Save(v.Context(), personal, &row.Proposal); err != nil {
		return nil, err
	}
	return review(v, &row, query.Fetch{})
}
