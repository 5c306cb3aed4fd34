package catalog_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/dump"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func maybe[T any](r *rand.Rand, value T) *T {
	if r.IntN(5) == 0 {
		return nil
	}
	return &value
}

var (
	someClusters     = []string{"eu", "us", "lab", "edge"}
	someEnvironments = []string{"prod", "prod", "dev", ""}
	someNamespaces   = []string{"shop", "pay", "ops"}
	someTeams        = []string{"red", "blue", ""}
	someServices     = []string{"web", "webapp", "api", "db", "cart", "queue"}
	someImages       = []string{"a/web:1", "a/web:2", "b/proxy:7", "c/db"}
)

func cluster(name, environment string, workloads ...snapshot.Workload) *snapshot.Snapshot {
	return &snapshot.Snapshot{
		Source: snapshot.Source{Kind: snapshot.ClusterSource, Name: name}, ObservedAt: catalogtest.Start,
		About: snapshot.About{Environment: environment}, Workloads: workloads,
	}
}

func deployment(namespace, name string, status snapshot.Status) snapshot.Workload {
	return snapshot.Workload{
		Place: snapshot.Place{Namespace: namespace}, Verdict: snapshot.Verdict{Status: status},
		Kind: "Deployment", Name: name, Service: name, Replicas: new(2), Ready: new(2), Restarts: new(0),
		Template: snapshot.PodTemplate{Containers: []snapshot.Container{
			{Name: "app", Image: "a/" + name + ":1", Resources: snapshot.Resources{MemoryRequest: 64 << 20, MemoryLimit: 128 << 20}},
		}},
	}
}

// randomFleet draws from few names, so that namesakes, ties and unknown facts are common.
func randomFleet(r *rand.Rand) []*snapshot.Snapshot {
	var fleet []*snapshot.Snapshot
	for i, name := range someClusters {
		s := cluster(name, someEnvironments[i])
		for _, namespace := range someNamespaces {
			for _, service := range someServices {
				if r.IntN(3) > 0 {
					addRandomWorkload(r, s, namespace, service)
				}
			}
		}
		s.Nodes = []snapshot.Node{{Place: snapshot.Place{Environment: s.About.Environment}, Name: name + "-node", Verdict: snapshot.Verdict{Status: pick(r, snapshot.Statuses...)}}}
		if r.IntN(2) == 0 {
			s.About.Gaps = []snapshot.Gap{{Kind: "Secret", Namespace: pick(r, someNamespaces...), Cause: "forbidden"}}
		}
		fleet = append(fleet, s)
	}
	for _, s := range fleet {
		addSharedApplication(r, s, s)
		addSharedApplication(r, fleet[2], s)
		addRandomObjects(r, s)
	}
	return fleet
}

func addRandomWorkload(r *rand.Rand, s *snapshot.Snapshot, namespace, service string) {
	w := deployment(namespace, service, pick(r, snapshot.Statuses...))
	w.Kind, w.Environment, w.Team = pick(r, "Deployment", "Deployment", "StatefulSet"), s.About.Environment, pick(r, someTeams...)
	if r.IntN(8) == 0 {
		w.Environment = "prod"
	}
	w.Restarts, w.OOMKilled = maybe(r, r.IntN(4)), maybe(r, r.IntN(3) == 0)
	w.Reason = map[snapshot.Status]string{snapshot.Degraded: pick(r, "OOMKilled", "ImagePullBackOff")}[w.Status]
	w.Template.Containers = []snapshot.Container{{Name: "app", Image: pick(r, someImages[:2]...)}, {Name: "side", Image: pick(r, someImages[2:]...)}}[:1+r.IntN(2)]
	if r.IntN(2) == 0 {
		w.Labels = map[string]string{"tier": pick(r, "1", "2")}
	}
	s.Workloads = append(s.Workloads, w)

	ref := snapshot.WorkloadRef{Namespace: namespace, Kind: w.Kind, Name: w.Name, Service: service}
	other := w.Place
	other.Team = pick(r, w.Team, w.Team, pick(r, someTeams...))
	at := catalogtest.Start.Add(-time.Duration(r.IntN(50)) * time.Minute)
	switch r.IntN(6) {
	case 0:
		s.Events = append(s.Events, snapshot.Event{
			Place: other, ID: ref.Key(), Workload: &ref, Kind: "Pod", Name: service + "-0", Type: "Warning", Reason: "BackOff", Message: "in " + ref.Key(), Count: 2, Last: at,
		})
	case 1:
		s.GitOps = append(s.GitOps, snapshot.GitOps{
			Place: other, Tool: snapshot.ArgoCD, Kind: "Application", Name: service, Workloads: []snapshot.WorkloadRef{ref},
			SyncStatus: pick(r, "Synced", "OutOfSync"), HealthStatus: "Healthy", Stuck: r.IntN(3) == 0, Sources: []snapshot.GitOpsSource{{Revision: pick(r, "r1", "r2")}},
		})
	case 2:
		s.Connected = append(s.Connected, snapshot.Connected{
			Place: other, Kind: "ConfigMap", Name: service, UsedBy: []snapshot.WorkloadRef{ref},
			Verdict: snapshot.Verdict{Status: snapshot.Degraded, Reason: "NotFound"}, Missing: new(true),
		})
	case 3:
		s.HelmReleases = append(s.HelmReleases, snapshot.HelmRelease{Place: other, Name: service, Revision: 2, Status: pick(r, "failed", "deployed"), Workloads: []snapshot.WorkloadRef{ref}})
	case 4:
		s.Changes = append(s.Changes, w.Change(at, snapshot.ImageField, "app", "a/web:0", w.Template.Containers[0].Image))
	}
}

func parse(t *testing.T, options collector.Options, objects string) *snapshot.Snapshot {
	t.Helper()
	s, _, err := dump.Parse(options.Cluster+".yaml", []byte(objects), options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// reply is any answer, an error included.
type reply struct {
	Rows       []map[string]any
	Total      int
	NextCursor string `json:"next_cursor"`
	Coverage   query.Coverage
	Hints      []query.Hint
	Error      query.Error
	ID         string
	Status     string
}

func read(t *testing.T, text string) (r reply) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return r
}

// columnOf joins one facet of all rows.
func (r reply) columnOf(facet string) string {
	var values []any
	for _, row := range r.Rows {
		values = append(values, row[facet])
	}
	return fmt.Sprint(values)
}

// addSharedApplication has a cluster deploy workloads of several teams, its own or another cluster's.
func addSharedApplication(r *rand.Rand, hub, spoke *snapshot.Snapshot) {
	name := fmt.Sprint("shared-", spoke.Source.Name, len(hub.GitOps))
	app := snapshot.GitOps{
		Place: snapshot.Place{Environment: hub.About.Environment, Namespace: pick(r, someNamespaces...), Team: pick(r, someTeams...)},
		Tool:  snapshot.ArgoCD, Kind: "Application", Name: name, SyncStatus: "Synced", HealthStatus: "Healthy", Stuck: r.IntN(3) == 0,
	}
	if hub != spoke {
		app.Destination = spoke.Source.Name
		hub.About.RemoteDestinations = append(hub.About.RemoteDestinations, app.Destination)
	}
	var manifest applicationManifest
	for _, i := range r.Perm(len(spoke.Workloads))[:4] {
		w := spoke.Workloads[i]
		app.Workloads = append(app.Workloads, snapshot.WorkloadRef{Namespace: w.Namespace, Kind: w.Kind, Name: w.Name, Service: w.Service})
		manifest.Status.Resources = append(manifest.Status.Resources, w.Ref())
	}
	hub.GitOps, hub.Changes = append(hub.GitOps, app), append(hub.Changes, app.RevisionChanges(catalogtest.Start.Add(-time.Hour), "r0", name)...)
	hub.Manifests = append(hub.Manifests, snapshot.Manifest{
		Place: app.Place, Group: "argoproj.io", Kind: app.Kind, Name: name, Destination: app.Destination, Object: query.Marshal(manifest),
	})
	hub.Objects = append(hub.Objects, snapshot.Object{Place: app.Place, Group: "argoproj.io", Kind: app.Kind, Name: name})
	hub.Events = append(hub.Events, snapshot.Event{
		Place: app.Place, ID: name, Kind: app.Kind, Name: name, Type: "Warning", Reason: "Failed", Message: app.Workloads[0].Key(), Count: 1, Last: catalogtest.Start,
	})
	hub.Changes = append(hub.Changes, snapshot.Change{Place: app.Place, Time: catalogtest.Start, Group: "argoproj.io", Kind: app.Kind, Name: name, Field: snapshot.SpecField})
}

type applicationManifest struct {
	Status struct {
		Resources []snapshot.Ref `json:"resources,omitempty"`
	} `json:"status"`
}

// addRandomObjects gives workloads and nodes their objects, and adds custom ones, edits of all, and links between any.
func addRandomObjects(r *rand.Rand, s *snapshot.Snapshot) {
	objects := []snapshot.Object{{Place: s.Nodes[0].Place, Verdict: s.Nodes[0].Verdict, Kind: "Node", Name: s.Nodes[0].Name, ClusterScoped: true}}
	for _, w := range s.Workloads {
		objects = append(objects, snapshot.Object{Place: w.Place, Verdict: w.Verdict, Group: "apps", Kind: w.Kind, Name: w.Name, Service: w.Service})
		if r.IntN(3) == 0 {
			custom := snapshot.Object{Place: w.Place, Group: pick(r, "a.example.com", "b.example.com"), Kind: "Widget", Name: w.Name, Hosts: []string{w.Name + ".example.com"}}
			custom.Team, custom.Status = pick(r, someTeams...), pick(r, snapshot.Degraded, snapshot.Healthy, "")
			objects = append(objects, custom)
		}
	}
	linked := map[string]bool{}
	for _, o := range objects {
		edgeType := pick(r, snapshot.Uses, snapshot.Owns, snapshot.Calls, snapshot.Calls, snapshot.Selects, snapshot.Routes, snapshot.Governs)
		edge := snapshot.Edge{Place: o.Place, Type: edgeType, From: o.Ref(), To: pick(r, objects...).Ref()}
		if r.IntN(3) == 0 {
			edge.Fault = &snapshot.Fault{Reason: "PolicyDenies", Detail: "it is denied", By: []snapshot.Ref{pick(r, objects...).Ref(), pick(r, objects...).Ref()}}
		}
		if !linked[edge.Key()] && edge.From != edge.To {
			linked[edge.Key()], s.Edges = true, append(s.Edges, edge)
		}
		if r.IntN(3) == 0 {
			s.Changes = append(s.Changes, snapshot.Change{
				Place: o.Place, Time: catalogtest.Start.Add(-time.Minute), Group: o.Group, Kind: o.Kind, Name: o.Name, Service: o.Service, Field: snapshot.SpecField, Subject: "spec.size",
			})
		}
	}
	s.Objects = append(s.Objects, objects...)
}
