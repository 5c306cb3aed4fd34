package collector

import (
	"slices"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// podSecurity is the template's, unless admission has added containers to the pods: then it has judged those too.
func podSecurity(w *workload) *snapshot.Security {
	for _, pod := range w.Pods {
		if runsTemplate(w, pod) && len(pod.Template.Containers) > len(w.Template.Containers) && pod.Template.Security != nil &&
			(w.Template.Security == nil || len(pod.Template.Security.Violations) > len(w.Template.Security.Violations)) {
			return pod.Template.Security
		}
	}
	return w.Template.Security
}

// apiServerCallers are the groups whose routes to a Service only the API server takes.
var apiServerCallers = []string{"admissionregistration.k8s.io", "apiregistration.k8s.io", "apiextensions.k8s.io"}

// exposedBy lists what leads to a workload from outside the cluster. It is nil if something that was not read might.
func (s *survey) exposedBy(w *workload) []string {
	ways, served := []string{}, false
	for _, selects := range s.EdgesTo(w.Ref) {
		service := kinds.Get[*object.Service](s, selects.From)
		if service == nil {
			continue
		}
		if served = true; service.Spec.Type == "LoadBalancer" || service.Spec.Type == "NodePort" {
			ways = append(ways, string(service.Spec.Type))
		}
		if len(service.Spec.ExternalIPs) > 0 {
			ways = append(ways, "ExternalIP")
		}
		for _, edge := range s.EdgesTo(selects.From) {
			if edge.Type == snapshot.Routes && !slices.Contains(apiServerCallers, edge.From.Group) {
				ways = append(ways, edge.From.Kind)
			}
		}
	}
	namespace := w.Ref.Namespace
	routesRead := s.WasRead(kinds.Ingress, namespace) && !s.hasGap(kinds.HTTPRoute, namespace)
	if len(ways) == 0 && (!s.WasRead(kinds.Service, namespace) || served && !routesRead) {
		return nil
	}
	slices.Sort(ways)
	return slices.Compact(ways)
}
