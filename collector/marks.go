package collector

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// manager reads the marks that GitOps tools leave on what they deploy.
func manager(w *workload) *snapshot.Manager {
	labels := w.Meta.Labels
	for _, flux := range []struct{ prefix, kind string }{
		{"helm.toolkit.fluxcd.io/", "HelmRelease"}, {"kustomize.toolkit.fluxcd.io/", "Kustomization"},
	} {
		if fluxName := labels[flux.prefix+"name"]; fluxName != "" {
			return &snapshot.Manager{Tool: snapshot.Flux, Kind: flux.kind, Namespace: labels[flux.prefix+"namespace"], Name: fluxName}
		}
	}
	app, weak := cmp.Or(trackedBy(w.Meta), labels["argocd.argoproj.io/instance"]), false
	// Charts set this label too, but Argo CD never makes a Helm release.
	if app == "" && w.Meta.Annotations[object.HelmReleaseName] == "" && len(w.Meta.Owners) == 0 {
		app, weak = labels["app.kubernetes.io/instance"], true
	}
	if app == "" {
		return nil
	}
	found := &snapshot.Manager{Tool: snapshot.ArgoCD, Kind: "Application", Name: app, Weak: weak}
	if cut := strings.IndexAny(app, "_/"); cut >= 0 {
		found.Namespace, found.Name = app[:cut], app[cut+1:]
	}
	return found
}

// trackedBy reads Argo CD's app:group/Kind:namespace/name. Operators copy annotations to what
// they make, so it counts only if it names the object that it is on.
func trackedBy(meta *object.Meta) string {
	parts := strings.SplitN(meta.Annotations[object.ArgoTrackingID], ":", 3)
	if len(parts) < 3 || !strings.HasSuffix(parts[1], "/"+meta.Kind) || parts[2] != meta.Namespace+"/"+meta.Name {
		return ""
	}
	return parts[0]
}

var chartLabel = regexp.MustCompile(`^(.+?)-(v?\d+\.\d+.*)$`)

// helmRef reads Helm's marks. The release itself, if it was read, knows the chart better.
func helmRef(w *workload) *snapshot.HelmRef {
	meta := w.Meta
	release := meta.Annotations[object.HelmReleaseName]
	if release == "" {
		return nil
	}
	ref := &snapshot.HelmRef{Name: release, Namespace: cmp.Or(meta.Annotations[object.HelmReleaseNamespace], meta.Namespace)}
	if chart := chartLabel.FindStringSubmatch(cmp.Or(meta.Labels["helm.sh/chart"], meta.Labels["chart"])); chart != nil {
		ref.ChartName, ref.ChartVersion = chart[1], strings.ReplaceAll(chart[2], "_", "+")
	}
	return ref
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
	g.Kind, g.Name, g.Labels, g.Muted = meta.Kind, meta.Name, publish(meta.Labels), s.muted(meta)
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
	workloads = distinct(workloads)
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
