package collector

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/delivery"
	"github.com/rollcall/rollcall/collector/grouping"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// ownAddresses are what Argo CD calls the cluster that it runs in.
var ownAddresses = []string{"in-cluster", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local", "kubernetes.default"}

func (s *survey) argoApplications() []snapshot.GitOps {
	marked := s.managed("Application")
	var records []snapshot.GitOps
	for _, app := range all[*object.Application](s, kinds.Application) {
		g, spec, status := delivery.Argo(s.evidence, app), app.Spec, app.Status
		g.Destination = s.remote(g.Destination)
		var listed []snapshot.Ref
		for _, resource := range status.Resources {
			listed = append(listed, s.appliedRef(resource.Group, resource.Kind, cmp.Or(resource.Namespace, spec.Destination.Namespace), resource.Name))
		}
		s.deployed(&g, &app.Meta, listed, slices.Concat(marked[name{"", app.Name}], marked[nameOf(app)]))
		s.seedArgoChanges(g, status.History)
		records = append(records, g)
	}
	return records
}

// remote returns a destination as it is written, or "" if it is this cluster.
func (s *survey) remote(destination string) string {
	bare := func(address string) string {
		return strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(address), "https://"), "/"), ":443")
	}
	same := func(address string) bool { return bare(address) == bare(destination) }
	if same(s.options.Cluster) || slices.ContainsFunc(ownAddresses, same) || slices.ContainsFunc(s.options.Aliases, same) {
		return ""
	}
	return destination
}

func (s *survey) manifests(apps []snapshot.GitOps) []snapshot.Manifest {
	var records []snapshot.Manifest
	for _, g := range apps {
		if !s.options.Manifests || g.Tool != snapshot.ArgoCD {
			continue
		}
		app := kinds.Get[*object.Application](s, kinds.Application.Ref(g.Namespace, g.Name))
		if encoded, err := delivery.Manifest(app, g.Labels); err == nil {
			records = append(records, snapshot.Manifest{
				Place: g.Place, Group: "argoproj.io", Kind: g.Kind, Name: g.Name, Object: encoded,
				Destination: g.Destination, DestinationNamespace: g.DestinationNamespace,
			})
		}
	}
	return records
}

func (s *survey) fluxObjects() []snapshot.GitOps {
	var records []snapshot.GitOps
	for _, kind := range []snapshot.GroupKind{kinds.HelmRelease, kinds.Kustomization} {
		marked := s.managed(kind.Kind)
		for _, f := range all[*object.Flux](s, kind) {
			g := delivery.Flux(s, f)
			g.Destination = s.remote(g.Destination)
			s.deployed(&g, &f.Meta, s.inventoryOf(f), marked[nameOf(f)])
			records = append(records, g)
		}
	}
	return records
}

// inventoryOf lists the objects that a Flux object says it applied.
func (s *survey) inventoryOf(f *object.Flux) []snapshot.Ref {
	var listed []snapshot.Ref
	for _, entry := range f.Status.Inventory.Entries {
		if parts := strings.Split(entry.ID, "_"); len(parts) == 4 {
			listed = append(listed, s.appliedRef(parts[2], parts[3], parts[0], parts[1]))
		}
	}
	return listed
}

// managed groups the workloads by the name of the object of one kind that their marks point to.
func (s *survey) managed(kind string) map[name][]*workload {
	groups := map[name][]*workload{}
	for _, w := range s.workloads {
		if m := w.Record.Manager; m != nil && m.Kind == kind {
			groups[name{m.Namespace, m.Name}] = append(groups[name{m.Namespace, m.Name}], w)
		}
	}
	return groups
}

// appliedRef names an entry of a GitOps tool's inventory, which may leave out the group.
func (s *survey) appliedRef(group, kind, namespace, objectName string) snapshot.Ref {
	if group != "" {
		group += "/"
	}
	return s.Resolve(object.Ref{APIVersion: group, Kind: kind, Name: objectName}, namespace)
}

// deployed completes a GitOps record from the workloads that it lists and those that are marked as its.
func (s *survey) deployed(g *snapshot.GitOps, meta *object.Meta, applied []snapshot.Ref, marked []*workload) {
	listed := slices.DeleteFunc(slices.Clone(applied), func(ref snapshot.Ref) bool {
		_, named := snapshot.WorkloadKinds.Named(ref.Kind)
		return !named || ref.GroupKind() == snapshot.ReplicaSet
	})
	g.Kind, g.Name, g.Labels, g.Muted = meta.Kind, meta.Name, publish(meta.Labels.Map()), s.muted(meta)
	if g.Destination != "" {
		// The hub's environment says nothing of another cluster's.
		g.Place = snapshot.Place{Namespace: meta.Namespace, Environment: environmentLabel(meta.Labels), Team: teamOf(meta)}
		for _, ref := range atMost(maxRefs, listed) {
			g.Workloads = append(g.Workloads, snapshot.WorkloadRef{Namespace: ref.Namespace, Kind: ref.Kind, Name: ref.Name, Service: ref.Name})
		}
		return
	}
	var workloads []*workload
	for _, ref := range listed {
		if w := s.Workload(ref); w != nil {
			workloads = append(workloads, w)
		}
	}
	for _, w := range marked {
		if !w.Record.Manager.Weak || len(listed) == 0 && w.Record.Namespace == cmp.Or(g.DestinationNamespace, w.Record.Namespace) {
			workloads = append(workloads, w)
		}
	}
	workloads = grouping.Distinct(workloads)
	for _, ref := range applied {
		s.addEdge(snapshot.Edge{Type: snapshot.Deploys, From: meta.Ref(), To: ref})
	}
	for _, w := range workloads {
		s.addEdge(snapshot.Edge{Type: snapshot.Deploys, From: meta.Ref(), To: w.Ref})
		if m := w.Record.Manager; m == nil || m.Weak || m.Kind == g.Kind && m.Name == g.Name {
			w.Record.Manager = &snapshot.Manager{Tool: g.Tool, Kind: g.Kind, Namespace: meta.Namespace, Name: g.Name}
		}
	}
	atDestination := *meta
	atDestination.Namespace = cmp.Or(g.DestinationNamespace, meta.Namespace)
	g.Place, g.Workloads = s.place(&atDestination, workloads), refs(workloads)
	g.Namespace = meta.Namespace
}
