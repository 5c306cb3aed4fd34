// Package delivery reads what Argo CD, Flux and Helm say of their own objects, and the marks that they leave on others.
package delivery

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// ManagerOf reads the marks that GitOps tools leave on what they deploy.
func ManagerOf(meta *object.Meta) *snapshot.Manager {
	labels := meta.Labels
	for _, flux := range []struct{ prefix, kind string }{
		{"helm.toolkit.fluxcd.io/", "HelmRelease"}, {"kustomize.toolkit.fluxcd.io/", "Kustomization"},
	} {
		if fluxName := labels.Get(flux.prefix + "name"); fluxName != "" {
			return &snapshot.Manager{Tool: snapshot.Flux, Kind: flux.kind, Namespace: labels.Get(flux.prefix + "namespace"), Name: fluxName}
		}
	}
	app, weak := cmp.Or(trackedBy(meta), labels.Get("argocd.argoproj.io/instance")), false
	// Charts set this label too, but Argo CD never makes a Helm release.
	if app == "" && meta.Annotations.Get(object.HelmReleaseName) == "" && len(meta.Owners) == 0 {
		app, weak = labels.Get("app.kubernetes.io/instance"), true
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
	parts := strings.SplitN(meta.Annotations.Get(object.ArgoTrackingID), ":", 3)
	if len(parts) < 3 || !strings.HasSuffix(parts[1], "/"+meta.Kind) || parts[2] != meta.Namespace+"/"+meta.Name {
		return ""
	}
	return parts[0]
}

var chartLabel = regexp.MustCompile(`^(.+?)-(v?\d+\.\d+.*)$`)

// ReleaseOf reads Helm's marks. The release itself, if it was read, knows the chart better.
func ReleaseOf(meta *object.Meta) *snapshot.HelmRef {
	release := meta.Annotations.Get(object.HelmReleaseName)
	if release == "" {
		return nil
	}
	ref := &snapshot.HelmRef{Name: release, Namespace: cmp.Or(meta.Annotations.Get(object.HelmReleaseNamespace), meta.Namespace)}
	if chart := chartLabel.FindStringSubmatch(cmp.Or(meta.Labels.Get("helm.sh/chart"), meta.Labels.Get("chart"))); chart != nil {
		ref.ChartName, ref.ChartVersion = chart[1], strings.ReplaceAll(chart[2], "_", "+")
	}
	return ref
}
