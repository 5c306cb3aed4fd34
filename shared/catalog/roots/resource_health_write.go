package roots

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// room is how many items each list of a bundle may hold.
type room struct {
	names, deviating, issues, events, changes, risks, others int
	drift, between, containers, links                        int
	messageBytes, coverageBytes                              int
	runbook                                                  bool
}

// rooms run from the most generous to the barest. Each gives up the least telling of what is left.
func rooms() []room {
	all := []room{{
		names: 10, deviating: 10, issues: 5, events: 5, changes: 5, risks: 5, others: 3,
		drift: 6, between: 3, containers: 3, links: 3, messageBytes: 300, coverageBytes: 1200, runbook: true,
	}}
	for _, shrink := range []func(*room){
		func(r *room) { r.between, r.names = 1, 5 },
		func(r *room) { r.events, r.containers, r.coverageBytes = 3, 1, 600 },
		func(r *room) { r.between, r.drift, r.changes, r.messageBytes = 0, 4, 4, 200 },
		func(r *room) { r.deviating, r.names, r.others, r.risks = 5, 3, 1, 3 },
		func(r *room) { r.issues, r.events, r.changes, r.drift, r.links = 3, 2, 3, 2, 1 },
		func(r *room) { r.deviating, r.containers, r.messageBytes, r.coverageBytes = 3, 0, 120, 300 },
		func(r *room) { r.issues, r.changes, r.drift, r.risks, r.names, r.others = 2, 2, 1, 2, 2, 0 },
		func(r *room) { r.issues, r.events, r.changes, r.risks, r.deviating, r.names = 1, 1, 1, 1, 2, 1 },
		func(r *room) { r.drift, r.deviating, r.coverageBytes, r.runbook = 0, 1, 0, false },
		func(r *room) { r.links = 0 },
		func(r *room) { r.events, r.changes, r.risks, r.deviating = 0, 0, 0, 0 },
		func(r *room) { *r = room{} },
	} {
		next := all[len(all)-1]
		shrink(&next)
		all = append(all, next)
	}
	return all
}

// followUp is a query that a reply names.
type followUp struct {
	From   string            `json:"from"`
	Where  map[string]string `json:"where"`
	Select []string          `json:"select,omitempty"`
	Expand []string          `json:"expand,omitempty"`
	Limit  int               `json:"limit,omitempty"`
}

// draft is a bundle being written into one room.
type draft struct {
	*bundle
	room
	reply query.Object
	// more has, for each section that was cut, the call that returns the rest.
	more query.Object
}

func (b *bundle) write(r room) query.Object {
	d, focus := &draft{bundle: b, room: r}, b.examined[0]
	d.reply = b.root.Project("id", "status").Object(b.Frame, b.rows[0], 1)
	d.reply.Set("summary", b.sentence(min(max(r.names, 1), 3)))
	identity := b.ownership(r.runbook)
	identity.Set("name", focus.Service)
	identity.Set("kind", focus.Kind)
	d.reply.Set("identity", identity)
	if b.pod != nil {
		d.reply.Set("pod", b.pod)
	}
	facets := []string{"cluster", "namespace", "workload"}
	if b.spread.baseline[0] == focus.row {
		// It will not be among the deviating, which say these.
		facets = append(facets, "environment", "status_since", "ready")
	}
	d.reply.Set("focus", b.root.Project(facets...).Object(b.Frame, focus.row, 1))
	d.writeClusters()
	d.writeIssues()
	d.writeEvents()
	d.writeChanges()
	d.reply.Set("rollout", viewRollout(focus.Rollout))
	sizing := b.sizing
	sizing.Containers = first(sizing.Containers, r.containers, &sizing.ContainersOmitted)
	d.reply.Set("right_sizing", sizing)
	d.writeNetwork()
	d.writeDelivery("gitops", gitopsRoot, b.gitops)
	d.writeDelivery("helm", helmRoot, b.helm)
	drift, cut := b.drift.write(r.drift, r.between, r.names)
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
func (b *bundle) queryOf(root string) followUp {
	where := map[string]string{"cluster": b.request.Cluster, "namespace": b.request.Namespace, "environment": b.request.Environment}
	if root == resourceRoot {
		where[engine.ID] = b.text(engine.ID, b.rows[0])
	} else {
		where["service"] = b.examined[0].Service
	}
	if root == gitopsRoot || root == helmRoot {
		delete(where, "namespace") // theirs is their own
	}
	maps.DeleteFunc(where, func(_, value string) bool { return value == "" })
	return followUp{From: root, Where: where}
}

func (b *bundle) instancesQuery(facets ...string) followUp {
	q := b.queryOf(resourceRoot)
	q.Select, q.Expand, q.Limit = facets, []string{engine.AllInstances}, 1
	return q
}

func (b *bundle) placesOf(rows []uint32) []string {
	places := make([]string, len(rows))
	for i, row := range rows {
		places[i] = b.placeOf(row)
	}
	return places
}

func (d *draft) writeClusters() {
	s := d.spread
	baseline := d.root.Project("status", "reason", "stale").Object(d.Frame, s.baseline[0], 1)
	baseline.Set("count", len(s.baseline))
	setList(&baseline, "in", d.placesOf(s.baseline), d.names)
	projection := d.root.Project("cluster", "namespace", "workload", "environment", "status", "reason", "status_since", "ready", "stale")
	deviating := make([]query.Object, len(s.deviating))
	for i, row := range s.deviating[:min(d.deviating, len(deviating))] {
		deviating[i] = projection.Object(d.Frame, row, 1)
	}
	var section query.Object
	section.Set("baseline", baseline)
	setList(&section, "deviating", deviating, d.deviating)
	if len(deviating) > d.deviating && d.names > 0 {
		setList(&section, "by_reason", d.countReasons(s.deviating), d.names)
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
func (f Frame) countReasons(rows []uint32) []reasonCount {
	counts := map[string]int{}
	for _, row := range rows {
		counts[cmp.Or(f.text("reason", row), f.text("status", row))]++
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
	for _, row := range d.rows {
		if count := d.at("restart_count", row); count != column.Null {
			restarts = new(*cmp.Or(restarts, new(0)) + int(count.Number()))
		}
	}
	var section query.Object
	section.Set("restarts", restarts)
	section.Set("oom_killed", d.anyTrue("oom_killed"))
	issues := slices.Clone(d.bundle.issues)
	for i := range issues[:min(len(issues), d.room.issues)] {
		issues[i].Message = shorten(issues[i].Message, d.messageBytes)
	}
	if len(issues) > 0 {
		section.Set("untrusted_content", true)
	}
	setList(&section, "items", issues, d.room.issues)
	if d.reply.Set("container_issues", section); len(issues) > d.room.issues || d.unexamined {
		d.more.Set("container_issues", d.instancesQuery("message", "restart_count"))
	}
}

func (d *draft) writeEvents() {
	if !d.view.may(eventRoot) {
		return
	}
	events := slices.Clone(d.bundle.events)
	for i := range events[:min(len(events), d.room.events)] {
		events[i].Message = shorten(events[i].Message, d.messageBytes)
	}
	var section query.Object
	section.Set("untrusted_content", true)
	if focus := d.examined[0]; len(events) == 0 && !wasRead(d.reporter(focus.row), "Event", focus.Namespace) {
		section.Set("items", nil)
	} else {
		setList(&section, "items", events, d.room.events)
	}
	if d.reply.Set("events", section); len(events) > d.room.events || d.unexamined {
		d.more.Set("events", d.queryOf(eventRoot))
	}
}

func (d *draft) writeChanges() {
	if !d.view.may(changeRoot) {
		return
	}
	if setList(&d.reply, "changes", d.bundle.changes, d.room.changes); len(d.bundle.changes) > d.room.changes || d.unexamined {
		d.more.Set("changes", d.queryOf(changeRoot))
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
	const facet = "no_network_policy"
	var answer *bool
	if selected := d.examined[0].Network.Selected; selected != nil {
		answer = new(!*selected)
	}
	d.reply.Set(facet, answer)
	open := slices.DeleteFunc(slices.Clone(d.rows), func(row uint32) bool { return d.at(facet, row) != column.True })
	if len(open) > 0 && len(open) < len(d.rows) {
		if setList(&d.reply, facet+"_in", d.placesOf(open), d.names); len(open) > d.names {
			d.more.Set(facet, d.instancesQuery(facet))
		}
	}
}

func (d *draft) writeDelivery(name, root string, found delivery) {
	if !d.view.may(root) {
		return
	}
	d.reply.Set(name, found.focus)
	if len(found.others) > 0 {
		if setList(&d.reply, name+"_elsewhere", found.others, d.others); len(found.others) > d.others {
			d.more.Set(name, d.queryOf(root))
		}
	}
}

func (d *draft) writeRisks() {
	if !d.view.may(connectedRoot) {
		return
	}
	risks := slices.Clone(d.bundle.risks)
	cut := len(risks) > d.room.risks
	for i := range risks {
		omittedKeys := 0
		risks[i].In = first(risks[i].In, d.names, &risks[i].InOmitted)
		risks[i].MissingKeys = first(risks[i].MissingKeys, d.names, &omittedKeys)
		cut = cut || risks[i].InOmitted+omittedKeys > 0
	}
	if setList(&d.reply, "connected_risk", risks, d.room.risks); cut {
		d.more.Set("connected_risk", d.queryOf(connectedRoot))
	}
}
