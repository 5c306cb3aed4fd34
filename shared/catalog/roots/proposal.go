package roots

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/analysis/proposal"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/proposals"
)

const proposalRoot = "proposal"

// proposalRow is a proposal beside its workloads as they are now.
type proposalRow struct {
	proposal.Proposal
	// states and rows have an entry for each instance. A row is of the whole resource frame, or noRow.
	states []proposal.State
	rows   []int32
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

func init() {
	each := func(part func(proposal.Instance) []string) func(*proposalRow) []string {
		return func(p *proposalRow) (all []string) {
			for _, instance := range p.Instances {
				all = append(all, part(instance)...)
			}
			slices.Sort(all)
			return slices.Compact(all)
		}
	}
	changes := list("changes", "Its diff, a line for each change.", each(func(i proposal.Instance) (lines []string) {
		for _, change := range i.Changes {
			lines = append(lines, diffLine(change))
		}
		return lines
	}))
	changes.Untrusted = true
	derived(Root{
		Schema: engine.Schema{
			Name:     proposalRoot,
			Purpose:  "Patches suggested for a person to review. Rollcall applies none.",
			Default:  []string{"id", "created", "status", "workload", "cluster", "person", "reason", "changes"},
			Order:    []string{"status", "created desc"},
			Key:      []string{"id"},
			Examples: []string{`{"from":"proposal","where":{"status":"open"}}`},
		},
		Scope:      auth.OperationsRead,
		volatile:   true,
		summarizes: true,
		kinds:      []string{"Deployment", "StatefulSet", "DaemonSet", "CronJob", "Rollout"},
		details: []detail{{
			engine.Option{Name: summaryDetail, Doc: "The patch, its diff, the instances that it would touch, and where to apply it."},
			func(t Target) (any, error) { return review(t.view, &items[proposalRow](t.Frame)[t.rows[0]]) },
		}},
	}, proposalRows,
		text("id", "Its id.", func(p *proposalRow) string { return p.ID }),
		moment("created", "When it was made.", func(p *proposalRow) time.Time { return p.Created }).tried("time"),
		enum("status", "`applied` once its values are seen in the workload; `outdated` if that has changed in another way, or is gone.",
			(*proposalRow).state, proposal.Open, proposal.PartlyApplied, proposal.Outdated, proposal.Applied),
		text("workload", "The id of the resource that it patches.", func(p *proposalRow) string { return p.Workload }),
		list("cluster", "The clusters that it would touch.", each(func(i proposal.Instance) []string { return []string{i.Cluster} })),
		list("namespace", "The namespaces that it would touch.", each(func(i proposal.Instance) []string { return []string{i.Namespace} })),
		text("person", "Whom it was made for.", func(p *proposalRow) string { return p.Person }),
		text("subject", "The person or service account that made it.", func(p *proposalRow) string { return p.Subject }),
		flag("agent", "An agent made it.", func(p *proposalRow) bool { return p.Agent }),
		foreign("reason", "Why, in its maker's words.", func(p *proposalRow) string { return p.Reason }),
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
func proposalRows(v *View) []proposalRow {
	if v.Personal == nil || !v.may(resourceRoot) {
		return nil
	}
	personal, err := v.Personal(v.ctx)
	if v.fail(err); err != nil {
		return nil
	}
	all, err := proposals.List(v.ctx, personal)
	v.fail(err)
	return withStates(v, slices.DeleteFunc(all, func(p proposal.Proposal) bool {
		return slices.ContainsFunc(p.Instances, func(i proposal.Instance) bool { return !v.maySee(resourceRoot, i.Cluster, i.Place) })
	}))
}

func withStates(v *View, all []proposal.Proposal) []proposalRow {
	if len(all) == 0 {
		return nil
	}
	rowOf := instanceRows(v)
	rows := make([]proposalRow, len(all))
	var wanted []uint32
	for i, p := range all {
		rows[i].Proposal = p
		for _, instance := range p.Instances {
			row, exists := rowOf[inCluster{instance.Cluster, snapshot.WorkloadKey(instance.Namespace, p.Kind, instance.Name)}]
			if exists {
				wanted, rows[i].rows = append(wanted, row), append(rows[i].rows, int32(row))
			} else {
				rows[i].rows = append(rows[i].rows, noRow)
			}
		}
	}
	slices.Sort(wanted)
	wanted = slices.Compact(wanted)
	current := records[workload](v.frame(resourceRoot), wanted)
	for i := range rows {
		for k, instance := range rows[i].Instances {
			var w *workload
			if row := rows[i].rows[k]; row != noRow {
				at, _ := slices.BinarySearch(wanted, uint32(row))
				w = &current[at]
			}
			rows[i].states = append(rows[i].states, instance.StateIn(w))
		}
	}
	return rows
}

// Propose checks a patch against every instance that the request names, and records it.
func (v *View) Propose(request proposal.Request) (json.RawMessage, error) {
	t, err := v.Find(request.Target)
	if err != nil {
		return nil, err
	}
	if len(t.rows) > proposal.MaxInstances {
		return nil, query.Errorf(query.LimitExceeded, "id", "a proposal touches at most %d instances: give an environment or a cluster", proposal.MaxInstances)
	}
	p := proposal.Proposal{
		Created: v.Now.UTC().Truncate(time.Second), Person: v.Caller.Person, Subject: v.Caller.Subject, Agent: v.Caller.Agent,
		Workload: t.text(engine.ID, t.rows[0]), Kind: t.text("kind", t.rows[0]), Reason: request.Reason,
	}
	patch, err := proposal.ParsePatch(p.Kind, request.Patch)
	current := records[workload](t.Frame, t.rows)
	if err = v.outcome(err); err != nil {
		return nil, err
	}
	for i, row := range t.rows {
		instance, err := patch.Check(t.text("cluster", row), &current[i])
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
	if _, err = review(v, &row); v.outcome(err) != nil {
		return nil, v.outcome(err)
	}
	personal, err := v.Personal(v.ctx)
	if err != nil {
		return nil, err
	}
	if err := proposals.Save(v.ctx, personal, &row.Proposal); err != nil {
		return nil, err
	}
	return review(v, &row)
}
