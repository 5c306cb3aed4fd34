package kinds

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/health"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const fluxSourceGroup = "source.toolkit.fluxcd.io"

// The kinds of Argo CD and Flux.
var (
	Application   = snapshot.GroupKind{Group: "argoproj.io", Kind: "Application"}
	Kustomization = snapshot.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
	HelmRelease   = snapshot.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
)

var fluxVersions = []string{"v1", "v1beta2"}

var gitOpsKinds = []*Kind{
	{GroupKind: Application, Resource: "applications", Versions: []string{"v1alpha1"}, Optional: true, Immediate: true, Behavior: typed[*object.Application]{judge: judgeApplication}},
	{GroupKind: Kustomization, Resource: "kustomizations", Versions: fluxVersions, Optional: true, Immediate: true, Behavior: flux},
	{GroupKind: HelmRelease, Resource: "helmreleases", Versions: []string{"v2", "v2beta2", "v2beta1"}, Optional: true, Immediate: true, Behavior: flux},
	fluxSource("GitRepository", "gitrepositories"),
	fluxSource("OCIRepository", "ocirepositories"),
	fluxSource("Bucket", "buckets"),
	fluxSource("HelmRepository", "helmrepositories"),
	fluxSource("HelmChart", "helmcharts"),
}

var flux = typed[*object.Flux]{edges: fluxEdges, judge: judgeFlux}

func fluxSource(kind, resource string) *Kind {
	return &Kind{
		GroupKind: snapshot.GroupKind{Group: fluxSourceGroup, Kind: kind}, Resource: resource, Versions: fluxVersions, Optional: true, UsesRules: true,
		Behavior: typed[*object.FluxSource]{},
	}
}

// FluxSources names the source that has a Flux object's address, and the one that has its revision.
// They differ for a chart, which Flux fetches through a HelmChart.
func FluxSources(f *object.Flux) (origin, artifact snapshot.Ref) {
	ref := cmp.Or(f.Spec.SourceRef, f.Spec.ChartRef, f.Spec.Chart.Spec.SourceRef)
	origin = snapshot.Ref{Group: fluxSourceGroup, Kind: ref.Kind, Namespace: cmp.Or(ref.Namespace, f.Namespace), Name: ref.Name}
	if f.Spec.Chart.Spec.Chart == "" {
		return origin, origin
	}
	namespace, name, named := strings.Cut(f.Status.HelmChart, "/")
	if !named {
		namespace, name = origin.Namespace, f.Namespace+"-"+f.Name
	}
	return origin, snapshot.Ref{Group: fluxSourceGroup, Kind: "HelmChart", Namespace: namespace, Name: name}
}

func fluxEdges(c Cluster, f *object.Flux) []snapshot.Edge {
	origin, _ := FluxSources(f)
	return []snapshot.Edge{needs(c, f.Ref(), snapshot.Uses, origin)}
}

func judgeFlux(c Cluster, f *object.Flux) Judgement {
	_, artifact := FluxSources(f)
	return judgeDelivery(c.Evidence().Flux(f, Get[*object.FluxSource](c, artifact)))
}

func judgeApplication(c Cluster, app *object.Application) Judgement {
	return judgeDelivery(c.Evidence().Application(app))
}

// judgeDelivery makes one verdict of a health and a sync. Argo CD's Missing means that nothing has been applied yet.
func judgeDelivery(d health.Delivery) Judgement {
	switch {
	case d.Stuck:
		d.Status = snapshot.Degraded
	case !slices.Contains(snapshot.Statuses, d.Status):
		d.Status, d.Reason = snapshot.Progressing, string(d.Status)
	}
	return Judgement{Verdict: d.Verdict}
}
