package kinds

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Service is the kind of a Service.
var Service = snapshot.GroupKind{Kind: "Service"}

var serviceKinds = []*Kind{{
	GroupKind: Service, Resource: "services", Versions: v1, Connected: true,
	Behavior: typed[*object.Service]{edges: serviceEdges, judge: judgeService, summarize: summarizeService},
}}

func serviceEdges(c Cluster, service *object.Service) []snapshot.Edge {
	if !service.Selects() {
		return nil
	}
	selected := c.Select(service.Namespace, labels.SelectorFromValidatedSet(service.Spec.Selector))
	if len(selected) == 0 {
		selected = dormantBehind(c, service)
	}
	return toWorkloads(service.Ref(), snapshot.Selects, selected)
}

// podOnlyLabels are those that controllers give to pods, and that no template shows.
var podOnlyLabels = []string{"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "rollouts-pod-template-hash"}

// dormantBehind finds the workloads scaled to zero whose pods a Service would select if they had any.
func dormantBehind(c Cluster, service *object.Service) []*Workload {
	selector := maps.Clone(service.Spec.Selector)
	maps.DeleteFunc(selector, func(key, _ string) bool { return slices.Contains(podOnlyLabels, key) })
	pod := service.Spec.Selector[podOnlyLabels[0]]
	if len(selector) == 0 && pod == "" {
		return nil
	}
	return slices.DeleteFunc(c.Select(service.Namespace, labels.SelectorFromValidatedSet(selector)), func(w *Workload) bool {
		return !w.Dormant() || pod != "" && !strings.HasPrefix(pod, w.Ref.Name+"-")
	})
}

// judgeService leaves pods that are there but failing to their workload's verdict.
func judgeService(c Cluster, service *object.Service) Judgement {
	selected := c.Users(service.Ref())
	routed := slices.ContainsFunc(c.EdgesTo(service.Ref()), func(edge *snapshot.Edge) bool { return edge.Type == snapshot.Routes })
	switch unmatched := service.Selects() && len(selected) == 0; {
	case unmatched && !routed && emptyByDesign(c, service):
		return verdict(snapshot.Suspended, reasons.NoPodsByDesign, "it selects no pod, and is not expected to")
	case unmatched && c.WasRead(Pod, service.Namespace):
		return verdict(snapshot.Degraded, reasons.NoMatchingPods, "the Service's selector matches no pod and no workload")
	case unmatched && len(c.Workloads()) > 0: // in a dump with no workloads either, nothing can be held against it
		return verdict(snapshot.Unknown, reasons.PodsNotRead, "its selector matches no workload, and pods were not read")
	case len(selected) > 0 && !slices.ContainsFunc(selected, func(w *Workload) bool { return !w.Dormant() }):
		return verdict(snapshot.Suspended, reasons.ScaledToZero, "")
	// Operators keep Services with no selector and no endpoints for other ends, such as a lock.
	case routed && len(service.Spec.Selector) == 0 && service.Spec.Type != "ExternalName" && lacksEndpoints(c, service):
		return verdict(snapshot.Degraded, reasons.NoEndpoints, "it has no selector, and nothing has given it a ready endpoint")
	}
	ports, address := judgePorts(c, service), healthy
	switch {
	case service.Spec.Type != "LoadBalancer":
	case service.Status == nil:
		address = noStatus
	default:
		address = judgeAddress(c, &service.Meta, service.Status.LoadBalancer, len(service.Spec.ExternalIPs) == 0)
	}
	if ports.Status == snapshot.Degraded || address.Status == snapshot.Healthy {
		return cmp.Or(ports, address)
	}
	return address
}

var controlPlane = []string{"kube-apiserver", "kube-scheduler", "kube-controller-manager", "kube-proxy", "etcd"}

// emptyByDesign knows the Services that select no pod on purpose: the one by which a control plane is
// scraped, whose provider may run it elsewhere; the one for the replicas of a database that has a
// single instance; and any that a healthy operator keeps for a role that no pod has now.
func emptyByDesign(c Cluster, service *object.Service) bool {
	for _, key := range []string{"component", "k8s-app", "app.kubernetes.io/name"} {
		value := service.Spec.Selector[key]
		if service.Namespace == "kube-system" && (slices.Contains(controlPlane, value) || value == "kube-dns" && service.Headless()) {
			return true
		}
	}
	for key, role := range service.Spec.Selector {
		if role != "replica" && role != "standby" {
			continue
		}
		others := maps.Clone(service.Spec.Selector)
		delete(others, key)
		alone := func(w *Workload) bool {
			return w.Record.Replicas != nil && *w.Record.Replicas == 1 && w.PodLabels.Has(key)
		}
		if database := c.Select(service.Namespace, labels.SelectorFromValidatedSet(others)); len(database) == 1 && alone(database[0]) {
			return true
		}
	}
	ref, _ := service.Owner()
	owner := Get[*object.Custom](c, c.Resolve(ref, service.Namespace))
	if owner == nil {
		return false
	}
	own, _ := owner.Rule.At(c.Evidence().Now, false)
	return own.Status == snapshot.Healthy || own.Status == snapshot.Suspended
}

// addressGrace is how long a load balancer may take to be made.
const addressGrace = 15 * time.Minute

// judgeAddress judges what a load balancer leads to. Expected is false where it may work without ever showing an address.
func judgeAddress(c Cluster, meta *object.Meta, balancer object.LoadBalancer, expected bool) Judgement {
	if len(balancer.Ingress) > 0 {
		return healthy
	}
	if event := c.Evidence().Latest(meta, "SyncLoadBalancerFailed", "FailedBuildModel", "FailedDeployModel", "AllocationFailed"); event != nil {
		return fromEvent(snapshot.Degraded, event)
	}
	j := verdict(snapshot.Progressing, reasons.NoAddress, "no load balancer has given it an address")
	if expected && c.Evidence().Older(meta.Created, addressGrace) && c.Evidence().Older(cmp.Or(meta.Written(), meta.Created), addressGrace) {
		j.Status, j.Since = snapshot.Degraded, meta.Created
	}
	return j
}

func summarizeService(service *object.Service) Summary {
	const maxPorts = 50
	summary := Summary{Type: string(cmp.Or(service.Spec.Type, "ClusterIP")), Hosts: []string{service.Spec.ExternalName}}
	if service.Status != nil {
		for _, address := range service.Status.LoadBalancer.Ingress {
			summary.Hosts = append(summary.Hosts, cmp.Or(address.Hostname, address.IP))
		}
	}
	var ports []string
	for _, port := range service.Spec.Ports[:min(maxPorts, len(service.Spec.Ports))] {
		ports = append(ports, port.Port)
	}
	if len(ports) > 0 {
		summary.Text = "ports " + strings.Join(ports, ", ")
	}
	return summary
}
