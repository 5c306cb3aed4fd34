package bundle

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/analysis/graph"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// limits is how many items each list of a bundle may hold.
type limits struct {
	names, deviating, issues, events, changes, risks, others int
	drift, between, containers, links, suspects              int
	messageBytes, coverageBytes                              int
	runbook                                                  bool
}

// limitSteps run from the most generous to the barest. Each gives up the least useful of what is left.
func limitSteps() []limits {
	all := []limits{{
		suspects: graph.MaxSuspects, names: 10, deviating: 10, issues: 5, events: 5, changes: 5, risks: 5, others: 3,
		drift: 6, between: 3, containers: 3, links: 3, messageBytes: 300, coverageBytes: 1200, runbook: true,
	}}
	for _, shrink := range []func(*limits){
		func(r *limits) { r.between, r.names = 1, 5 },
		func(r *limits) { r.events, r.containers, r.coverageBytes = 3, 1, 600 },
		func(r *limits) { r.between, r.drift, r.changes, r.messageBytes = 0, 4, 4, 200 },
		func(r *limits) { r.deviating, r.names, r.others, r.risks = 5, 3, 1, 3 },
		func(r *limits) { r.issues, r.events, r.changes, r.drift, r.links = 3, 2, 3, 2, 1 },
		func(r *limits) { r.deviating, r.containers, r.messageBytes, r.coverageBytes = 3, 0, 120, 300 },
		func(r *limits) { r.issues, r.changes, r.drift, r.risks, r.names, r.others = 2, 2, 1, 2, 2, 0 },
		func(r *limits) { r.issues, r.events, r.changes, r.risks, r.deviating, r.names = 1, 1, 1, 1, 2, 1 },
		func(r *limits) { r.drift, r.deviating, r.coverageBytes, r.runbook = 0, 1, 0, false },
		func(r *limits) { r.links, r.suspects = 0, 1 },
		func(r *limits) { r.events, r.changes, r.risks, r.deviating = 0, 0, 0, 0 },
		func(r *limits) { *r = limits{} },
	} {
		next := all[len(all)-1]
		shrink(&next)
		all = append(all, next)
	}
	return all
}

// draft is a bundle being written within one set of limits.
type draft struct {
	*bundle
	limits
	reply query.Object
	// more has, for each section that was cut, the call that returns the rest.
	more query.Object
}

func (b *bundle) write(r limits) query.Object {
	d, focus := &draft{bundle: b, limits: r}, b.examined[0]
	d.reply = b.Project(facet.ID, facet.Status).Object(b.Rows[0], 1)
	d.reply.Set("summary", b.sentence(min(max(r.names, 1), 3)))
	d.writeSuspects()
	identity := b.ownership(r.runbook)
	identity.Set("name", focus.Service)
	identity.Set("kind", focus.Kind)
	d.reply.Set("identity", identity)
	if b.Pod != nil {
		d.reply.Set("pod", b.Pod)
	}
	facets := []facet.Handle{facet.Cluster, facet.Namespace, facet.Workload}
	if b.states.baseline[0] == focus.row {
		// It will not be among the deviating, which say these.
		facets = append(facets, facet.Environment, facet.StatusSince, facet.Ready)
	}
	d.reply.Set("focus", b.Project(facets...).Object(focus.row, 1))
	d.writeClusters()
	d.writeIssues()
	d.writeAlerts()
	d.writeEvents()
	d.writeChanges()
	d.reply.Set("rollout", viewRollout(focus.Rollout))
	sizing := b.sizing
	sizing.Containers = present.First(sizing.Containers, r.containers, &sizing.ContainersOmitted)
	d.reply.Set("right_sizing", sizing)
	d.writeNetwork()
	d.writeDelivery("gitops", view.GitOpsRoot, b.gitops)
	d.writeDelivery("helm", view.HelmRoot, b.helm)
	drift, cut := b.drift.Write(r.drift, r.between, r.names)
	if d.reply.Set("drift", drift); cut {
		d.more.Set("drift", b.fetchOf("drift"))
	}
	d.writeRisks()
	logs := b.logs
	if len(logs.Links) > r.links {
		logs.Links = logs.Links[:r.links]
		d.more.Set("logs", b.fetchOf("logs"))
	}
	d.reply.Set("logs", logs)
	if more := d.more.JSON(); len(more) > len("{}") {
		d.reply.Set("more", more)
	}
	d.reply.Set("coverage", b.coverage)
	return d.reply
}

func (b *bundle) fetchOf(detail string) query.Fetch {
	address := b.Address()
	address.Detail = detail
	return address
}

// queryOf asks a root for this resource's rows, within the places that the fetch gave.
func (b *bundle) queryOf(root string) present.FollowUp {
	where := map[string]string{"cluster": b.Request.Cluster, "namespace": b.Request.Namespace, "environment": b.Request.Environment}
	if root == view.ResourceRoot {
		where[engine.ID] = b.Text(facet.ID, b.Rows[0])
	} else {
		where["service"] = b.examined[0].Service
	}
	if root == view.GitOpsRoot || root == view.HelmRoot {
		delete(where, "namespace") // theirs is their own
	}
	maps.DeleteFunc(where, func(_, value string) bool { return value == "" })
	return present.FollowUp{From: root, Where: where}
}

func (b *bundle) instancesQuery(facets ...facet.Handle) present.FollowUp {
	q := b.queryOf(view.ResourceRoot)
	q.Expand, q.Limit = []string{engine.AllInstances}, 1
	for _, field := range facets {
		q.Select = append(q.Select, field.String())
	}
	return q
}

func (b *bundle) placesOf(rows []uint32) []string {
	places := make([]string, len(rows))
	for i, row := range rows {
		places[i] = workload.PlaceOf(b.Target, row)
	}
	return places
}

func (d *draft) writeClusters() {
	s := d.states
	baseline := d.Project(facet.Status, facet.Reason, facet.Stale).Object(s.baseline[0], 1)
	baseline.Set("count", len(s.baseline))
	present.SetList(&baseline, "in", d.placesOf(s.baseline), d.names)
	projection := d.Project(facet.Cluster, facet.Namespace, facet.Workload, facet.Environment, facet.Status, facet.Reason, facet.StatusSince, facet.Ready, facet.Stale)
	deviating := make([]query.Object, len(s.deviating))
	for i, row := range s.deviating[:min(d.deviating, len(deviating))] {
		deviating[i] = projection.Object(row, 1)
	}
	var section query.Object
	section.Set("baseline", baseline)
	present.SetList(&section, "deviating", deviating, d.deviating)
	if len(deviating) > d.deviating && d.names > 0 {
		present.SetList(&section, "by_reason", countReasons(d.Frame, s.deviating), d.names)
	}
	if d.reply.Set("clusters", section); len(deviating) > d.deviating || len(s.baseline) > d.names {
		d.more.Set("clusters", d.instancesQuery())
	}
}

type reasonCount struct {
	Reason string `json:"reason"`
	Count  int    `json:"count"`
}

// countReasons gives the commonest first.
func countReasons(f view.Frame, rows []uint32) []reasonCount {
	counts := map[string]int{}
	for _, row := range rows {
		counts[cmp.Or(f.Text(facet.Reason, row), f.Text(facet.Status, row))]++
	}
	var all []reasonCount
	for reason, count := range counts {
		all = append(all, reasonCount{reason, count})
	}
	slices.SortFunc(all, func(a, b reasonCount) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Reason, b.Reason)) })
	return all
}

func (d *draft) writeIssues() {
	var restarts *int
	for _, row := range d.Rows {
		if count := d.At(facet.RestartCount, row); count != column.Null {
			restarts = new(*cmp.Or(restarts, new(0)) + int(count.Number()))
		}
	}
	var section query.Object
	section.Set("restarts", restarts)
	section.Set("oom_killed", workload.AnyTrue(d.Target, facet.OOMKilled))
	issues := slices.Clone(d.bundle.issues)
	for i := range issues[:min(len(issues), d.limits.issues)] {
		issues[i].Message = present.Shorten(issues[i].Message, d.messageBytes)
	}
	if len(issues) > 0 {
		section.Set("untrusted_content", true)
	}
	present.SetList(&section, "items", issues, d.limits.issues)
	if d.reply.Set("container_issues", section); len(issues) > d.limits.issues || d.unexamined {
		d.more.Set("container_issues", d.instancesQuery(facet.Message, facet.RestartCount))
	}
}

func (d *draft) writeEvents() {
	if !d.View.May(view.EventRoot) {
		return
	}
	events := slices.Clone(d.bundle.events)
	for i := range events[:min(len(events), d.limits.events)] {
		events[i].Message = present.Shorten(events[i].Message, d.messageBytes)
	}
	var section query.Object
	section.Set("untrusted_content", true)
	if focus := d.examined[0]; len(events) == 0 && !d.Reporter(focus.row).WasRead("Event", focus.Namespace) {
		section.Set("items", nil)
	} else {
		present.SetList(&section, "items", events, d.limits.events)
	}
	if d.reply.Set("events", section); len(events) > d.limits.events || d.unexamined {
		d.more.Set("events", d.queryOf(view.EventRoot))
	}
}

func (d *draft) writeChanges() {
	if !d.View.May(view.ChangeRoot) {
		return
	}
	if present.SetList(&d.reply, "changes", d.bundle.changes, d.limits.changes); len(d.bundle.changes) > d.limits.changes || d.unexamined {
		d.more.Set("changes", d.queryOf(view.ChangeRoot))
	}
}

type rolloutView struct {
	State     string    `json:"state"`
	Revision  string    `json:"revision,omitempty"`
	Strategy  string    `json:"strategy,omitempty"`
	Updated   int       `json:"updated"`
	Available int       `json:"available"`
	StartedAt time.Time `json:"started_at,omitzero"`
}

// viewRollout does not call a rollout complete while its pods are down, although its controller does.
func viewRollout(r *snapshot.Rollout) *rolloutView {
	if r == nil {
		return nil
	}
	state := "in_progress"
	switch {
	case r.Stuck:
		state = "stuck"
	case r.Complete && r.Available < r.Updated:
		state = "updated_but_unavailable"
	case r.Complete:
		state = "complete"
	}
	return &rolloutView{state, r.Revision, r.Strategy, r.Updated, r.Available, r.StartedAt}
}

// writeNetwork gives the focus's answer and, unless all instances agree, those that have no policy.
func (d *draft) writeNetwork() {
	name := facet.NoNetworkPolicy.String()
	var answer *bool
	if selected := d.examined[0].Network.Selected; selected != nil {
		answer = new(!*selected)
	}
	d.reply.Set(name, answer)
	open := slices.DeleteFunc(slices.Clone(d.Rows), func(row uint32) bool { return d.At(facet.NoNetworkPolicy, row) != column.True })
	if len(open) > 0 && len(open) < len(d.Rows) {
		if present.SetList(&d.reply, name+"_in", d.placesOf(open), d.names); len(open) > d.names {
			d.more.Set(name, d.instancesQuery(facet.NoNetworkPolicy))
		}
	}
}

func (d *draft) writeDelivery(name, root string, found delivery) {
	if !d.View.May(root) {
		return
	}
	d.reply.Set(name, found.focus)
	if len(found.others) > 0 {
		if present.SetList(&d.reply, name+"_elsewhere", found.others, d.others); len(found.others) > d.others {
			d.more.Set(name, d.queryOf(root))
		}
	}
}

func (d *draft) writeRisks() {
	if !d.View.May(view.ConnectedRoot) {
		return
	}
	risks := slices.Clone(d.bundle.risks)
	cut := len(risks) > d.limits.risks
	for i := range risks {
		omittedKeys := 0
		risks[i].In = present.First(risks[i].In, d.names, &risks[i].InOmitted)
		risks[i].MissingKeys = present.First(risks[i].MissingKeys, d.names, &omittedKeys)
		cut = cut || risks[i].InOmitted+omittedKeys > 0
	}
	if present.SetList(&d.reply, "connected_risk", risks, d.limits.risks); cut {
		d.more.Set("connected_risk", d.queryOf(view.ConnectedRoot))
	}
}
