package service

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/analysis/graph"
	"github.com/rollcall/rollcall/shared/analysis/ownership"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/roots/diagnosis/bundle"
	"github.com/rollcall/rollcall/shared/catalog/roots/service/doc"
	"github.com/rollcall/rollcall/shared/catalog/roots/topology"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

var entityHealth = view.Detail{
	Name: "health", Doc: "Whom to call, the runbook's section for the failure, each cluster's state, failing dependencies and dependents.",
	Answer: showEntityHealth,
}

const (
	// entityHealthBytes stays under 3,000 tokens even in names and URLs, which run to about 2.5 bytes a token.
	entityHealthBytes = 7000
	// entityHealthItems is how long each list of the bundle may be, before it is cut to fit.
	entityHealthItems = 12
)

// state is the worst of some instances, and where that holds.
type state struct {
	Status   snapshot.Status `json:"status,omitempty"`
	Reason   string          `json:"reason,omitempty"`
	Clusters []string        `json:"clusters,omitempty"`
	// ClustersOmitted counts those beyond the few that are named.
	ClustersOmitted int  `json:"clusters_omitted,omitempty"`
	Stale           bool `json:"stale,omitempty"`
}

const clustersInState = 4

func stateOf(resources view.Frame, rows []uint32) state {
	var worst state
	statuses, clusters, stale := resources.Column(facet.Status), resources.Column(facet.Cluster), resources.Column(facet.Stale)
	for i, row := range workload.WorstFirst(resources, rows) {
		status := snapshot.Status(statuses.At(int(row)).Text())
		if i == 0 {
			worst.Status, worst.Reason = status, resources.Text(facet.Reason, row)
		}
		if status == worst.Status {
			worst.Clusters = append(worst.Clusters, clusters.At(int(row)).Text())
		}
		worst.Stale = worst.Stale || stale.At(int(row)) == column.True
	}
	worst.Clusters = present.First(slices.Compact(worst.Clusters), clustersInState, &worst.ClustersOmitted)
	return worst
}

func (s state) isFailing() bool { return s.Status == snapshot.Degraded || s.Status == snapshot.Unknown }

// neighbour is an entity that the subject depends on, is needed by, or is made of.
type neighbour struct {
	ID    string `json:"id"`
	Owner string `json:"owner,omitempty"`
	Tier  string `json:"tier,omitempty"`
	// Via is the direct neighbour through which an indirect one is reached.
	Via string `json:"via,omitempty"`
	state
}

// neighbours puts the failing ones first, and otherwise the nearest.
func (s subject) neighbours(reached []ownership.Reached) []neighbour {
	all := make([]neighbour, len(reached))
	for i, r := range reached {
		rows := s.resources.Within(query.Fetch{Environment: s.target.Request.Environment}, s.directory.Instances(r.Entity))
		all[i] = neighbour{ID: r.ID(), Owner: workload.OwnerName(r.Owner), Tier: r.Tier.Value, state: stateOf(s.resources, rows)}
		if r.Via != nil {
			all[i].Via = r.Via.ID()
		}
		if !all[i].isFailing() {
			all[i].Clusters, all[i].ClustersOmitted = nil, 0
		}
	}
	return append(failingAmong(all), slices.DeleteFunc(all, neighbour.isFailing)...)
}

func failingAmong(all []neighbour) []neighbour {
	return slices.DeleteFunc(slices.Clone(all), func(n neighbour) bool { return !n.isFailing() })
}

// contact is how to reach an owner. Its links are foreign text.
type contact struct {
	Untrusted bool                  `json:"untrusted_content,omitempty"`
	Email     string                `json:"email,omitempty"`
	PagerDuty string                `json:"pagerduty_service,omitempty"`
	Opsgenie  string                `json:"opsgenie_team,omitempty"`
	Links     []snapshot.EntityLink `json:"links,omitempty"`
}

func (s subject) contact(owner snapshot.Fact, most int) contact {
	own, team := descriptorOf(s.entity), &undescribed
	if found := s.directory.Get(backstage.SplitRef(owner.Value)); found != nil {
		team = descriptorOf(found)
	}
	annotation := func(key string) string { return cmp.Or(own.Annotations[key], team.Annotations[key]) }
	links := present.First(team.Links, min(most, 3), new(int))
	return contact{
		Untrusted: len(links) > 0, Links: links, Email: cmp.Or(own.Email, team.Email),
		PagerDuty: annotation(backstage.PagerDutyKey), Opsgenie: annotation(backstage.OpsgenieKey),
	}
}

// entityBundle is what the health of an entity is written from, at whatever length fits.
type entityBundle struct {
	subject
	facts                              ownership.Facts
	state                              state
	dependencies, dependents, contents []neighbour
	section                            *doc.SectionPointer
	trouble                            *bundle.ShortHealth
	suspects                           []graph.Suspect
	score                              *scoreSummary
	coverage                           *query.Coverage
}

func showEntityHealth(t view.Target) (any, error) {
	s := subjectOf(t)
	b := entityBundle{
		subject: s, facts: s.facts(), state: stateOf(s.resources, s.instances), score: scoreOf(t.View, s.entity), coverage: t.Coverage(),
		suspects: []graph.Suspect{}, dependencies: s.neighbours(s.Dependencies()), dependents: s.neighbours(s.Dependents()), contents: s.neighbours(s.Contents()),
	}
	var reasons []string
	for _, row := range s.instances {
		if reason := s.resources.Text(facet.Reason, row); reason != "" && !slices.Contains(reasons, reason) && s.resources.Text(facet.Status, row) != string(snapshot.Healthy) {
			reasons = append(reasons, reason)
		}
	}
	if section, found := doc.RunbookSection(t.View, s.entity, b.facts.Runbook, reasons); found {
		b.section = &section
	}
	if len(s.instances) > 0 {
		b.trouble = bundle.Short(s.resources, s.instances[0])
		b.suspects = topology.SuspectsOf(s.resources, bundle.ByConcern(s.resources, s.instances)[0])
	}
	var data json.RawMessage
	for most := entityHealthItems; most >= 0; most-- {
		present.FitCoverage(b.coverage, view.CoverageBytes*(most+1)/(entityHealthItems+1))
		if data = b.write(most).JSON(); len(data) <= entityHealthBytes {
			break
		}
	}
	return data, nil
}

func (b entityBundle) write(most int) query.Object {
	t := b.target
	reply := t.Project(facet.ID, facet.Name, facet.Kind, facet.Type, facet.Lifecycle, facet.Inferred, facet.System, facet.Repository, facet.Status).Object(t.Rows[0], most)
	reply.Set("summary", b.sentence())
	reply.Set("suspects", present.First(b.suspects, most, new(int)))
	if t.Pod != nil {
		reply.Set("pod", t.Pod)
	}
	if kind := b.Ref.Kind; kind != backstage.Group && kind != backstage.User {
		reply.Set("owner", present.OrNull(workload.OwnerName(b.facts.Owner)))
		reply.Set("tier", present.OrNull(b.facts.Tier.Value))
		reply.Set("runbook", present.OrNull(b.facts.Runbook.Value))
	}
	if b.section != nil {
		reply.Set("runbook_section", b.section)
	}
	if contact := query.Marshal(b.contact(b.facts.Owner, most)); len(contact) > len("{}") {
		reply.Set("contact", contact)
	}
	reply.Set("sources", originsOf(b.entity, b.facts))
	b.setInstances(&reply, most)
	if b.trouble != nil && most > 0 {
		reply.Set("trouble", b.trouble)
	}

	if failing := failingAmong(b.dependencies); len(failing) > 0 {
		present.SetList(&reply, "failing_dependencies", failing, most)
	}
	if ids := dependsOn(b.entity); len(ids) > 0 {
		present.SetList(&reply, "depends_on", ids, 2*most)
	}
	if ids := b.unwatched(); len(ids) > 0 {
		present.SetList(&reply, "dependencies_of_unknown_state", ids, most)
	}
	if len(b.dependents) > 0 {
		present.SetList(&reply, "dependents", b.dependents, most)
	}
	if len(b.contents) > 0 {
		present.SetList(&reply, "parts", b.contents, most)
	}
	if b.score != nil {
		reply.Set("scorecard", b.score.cut(most))
	}
	if about := t.Project(facet.Description, facet.Links, facet.Problems).Object(t.Rows[0], min(most, 3)).JSON(); most > 1 && len(about) > len("{}") {
		reply.Set("about", about)
	}
	if hints := entityHints(t.Frame); hints != nil {
		reply.Set("hints", hints)
	}
	reply.Set("coverage", b.coverage)
	return reply
}

// unwatched lists the direct dependencies that have no workload in sight, so that they are not taken for healthy.
func (b entityBundle) unwatched() []string {
	if !b.target.View.May(view.ResourceRoot) {
		return nil
	}
	runs := func(e *entity) bool { return len(e.Workloads) > 0 }
	var ids []string
	for _, need := range b.Needs {
		if !runs(need) && (need.Ref.Kind != backstage.API || !slices.ContainsFunc(need.Needs, runs)) {
			ids = append(ids, need.ID())
		}
	}
	return append(ids, dependsOn(b.entity)[len(b.Needs):]...)
}

func (b entityBundle) sentence() string {
	var about, parts []string
	if b.facts.Tier.Value != "" {
		about = append(about, b.facts.Tier.Value)
	}
	if owner := workload.OwnerName(b.facts.Owner); owner != "" {
		about = append(about, "owned by "+owner)
	} else if b.Ref.Kind != backstage.Group && b.Ref.Kind != backstage.User {
		about = append(about, "no known owner")
	}
	name := b.ID()
	if about != nil {
		name += " (" + strings.Join(about, ", ") + ")"
	}
	switch {
	case !b.target.View.May(view.ResourceRoot):
		parts = append(parts, name+": this caller may not read its state")
	case len(b.instances) > 0:
		parts = append(parts, name+" is "+b.stateInWords())
	case len(b.contents) > 0:
		parts = append(parts, fmt.Sprintf("%s has %d failing of %s", name, len(failingAmong(b.contents)), present.Plural(len(b.contents), "part")))
	default:
		parts = append(parts, name+" has no known workload, so its state is unknown")
	}
	if graph.HasLikely(b.suspects) {
		parts = append(parts, b.suspects[0].String())
	}
	if slices.ContainsFunc(b.instances, b.isAnothers) {
		parts = append(parts, "some instances have another owner")
	}
	var failing []string
	for _, dependency := range failingAmong(b.dependencies) {
		failing = append(failing, dependency.ID+" ("+backstage.Some(dependency.Clusters, clustersInState)+")")
	}
	if failing != nil {
		parts = append(parts, "failing dependencies: "+backstage.Some(failing, 3))
	}
	if silent := b.coverage.MissingTotal + b.coverage.StaleTotal; silent > 0 {
		parts = append(parts, fmt.Sprintf("sources not reporting: %d", silent))
	}
	return strings.Join(parts, "; ") + "."
}

func (b entityBundle) isAnothers(instance uint32) bool {
	owner := b.directory.Member(instance).Owner.Value
	return owner != "" && owner != b.facts.Owner.Value
}

func (b entityBundle) stateInWords() string {
	worst, total := b.clustersWhoseWorstIs(b.state.Status), 0
	for _, status := range snapshot.Statuses {
		total += len(b.clustersWhoseWorstIs(status))
	}
	words := string(b.state.Status)
	if b.state.Reason != "" && b.state.Status != snapshot.Healthy {
		words += " (" + b.state.Reason + ")"
	}
	switch {
	case total == 1:
		return words + " in " + worst[0]
	case total == len(worst):
		return fmt.Sprintf("%s in all %d clusters", words, total)
	}
	return fmt.Sprintf("%s in %d of %d clusters: %s", words, len(worst), total, backstage.Some(worst, clustersInState))
}
