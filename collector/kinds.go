package collector

import (
	"slices"
	"strings"
)

// Kind is a kind of Kubernetes object that the collector reads.
type Kind struct {
	// Name is the kind as Kubernetes spells it. Calico's NetworkPolicy shares it with the built-in one.
	Name     string
	Group    string
	Resource string
	// Versions are the ones understood, the preferred first.
	Versions      []string
	ClusterScoped bool
	// Optional is true for a custom resource, which a cluster may well not have.
	Optional bool
}

// ID is unique among Kinds, and is what a gap calls the kind.
func (k Kind) ID() string {
	if k.Group == calicoGroup {
		return "Calico" + k.Name
	}
	return k.Name
}

const calicoGroup = "crd.projectcalico.org"

var (
	stable     = []string{"v1"}
	fluxStable = []string{"v1", "v1beta2"}
)

// Kinds lists what to read from a cluster. The chart's RBAC grants exactly these.
var Kinds = []Kind{
	{Name: "Namespace", Resource: "namespaces", Versions: stable, ClusterScoped: true},
	{Name: "Node", Resource: "nodes", Versions: stable, ClusterScoped: true},
	{Name: "Pod", Resource: "pods", Versions: stable},
	{Name: "Event", Resource: "events", Versions: stable},
	{Name: "Service", Resource: "services", Versions: stable},
	{Name: "ConfigMap", Resource: "configmaps", Versions: stable},
	{Name: "Secret", Resource: "secrets", Versions: stable},
	{Name: "ServiceAccount", Resource: "serviceaccounts", Versions: stable},
	{Name: "PersistentVolumeClaim", Resource: "persistentvolumeclaims", Versions: stable},
	{Name: "Deployment", Group: "apps", Resource: "deployments", Versions: stable},
	{Name: "ReplicaSet", Group: "apps", Resource: "replicasets", Versions: stable},
	{Name: "StatefulSet", Group: "apps", Resource: "statefulsets", Versions: stable},
	{Name: "DaemonSet", Group: "apps", Resource: "daemonsets", Versions: stable},
	{Name: "CronJob", Group: "batch", Resource: "cronjobs", Versions: []string{"v1", "v1beta1"}},
	{Name: "Job", Group: "batch", Resource: "jobs", Versions: stable},
	{Name: "Ingress", Group: "networking.k8s.io", Resource: "ingresses", Versions: []string{"v1", "v1beta1"}},
	{Name: "NetworkPolicy", Group: "networking.k8s.io", Resource: "networkpolicies", Versions: stable},
	{Name: "HorizontalPodAutoscaler", Group: "autoscaling", Resource: "horizontalpodautoscalers", Versions: []string{"v2", "v1"}},
	{Name: "PodDisruptionBudget", Group: "policy", Resource: "poddisruptionbudgets", Versions: []string{"v1", "v1beta1"}},
	{Name: "RoleBinding", Group: "rbac.authorization.k8s.io", Resource: "rolebindings", Versions: stable},
	{Name: "ClusterRoleBinding", Group: "rbac.authorization.k8s.io", Resource: "clusterrolebindings", Versions: stable, ClusterScoped: true},

	{Name: "HTTPRoute", Group: "gateway.networking.k8s.io", Resource: "httproutes", Versions: []string{"v1", "v1beta1"}, Optional: true},
	{Name: "Rollout", Group: "argoproj.io", Resource: "rollouts", Versions: []string{"v1alpha1"}, Optional: true},
	{Name: "Application", Group: "argoproj.io", Resource: "applications", Versions: []string{"v1alpha1"}, Optional: true},
	{Name: "Kustomization", Group: "kustomize.toolkit.fluxcd.io", Resource: "kustomizations", Versions: fluxStable, Optional: true},
	{Name: "HelmRelease", Group: "helm.toolkit.fluxcd.io", Resource: "helmreleases", Versions: []string{"v2", "v2beta2", "v2beta1"}, Optional: true},
	{Name: "GitRepository", Group: "source.toolkit.fluxcd.io", Resource: "gitrepositories", Versions: fluxStable, Optional: true},
	{Name: "OCIRepository", Group: "source.toolkit.fluxcd.io", Resource: "ocirepositories", Versions: fluxStable, Optional: true},
	{Name: "Bucket", Group: "source.toolkit.fluxcd.io", Resource: "buckets", Versions: fluxStable, Optional: true},
	{Name: "HelmRepository", Group: "source.toolkit.fluxcd.io", Resource: "helmrepositories", Versions: fluxStable, Optional: true},
	{Name: "HelmChart", Group: "source.toolkit.fluxcd.io", Resource: "helmcharts", Versions: fluxStable, Optional: true},
	{Name: "VulnerabilityReport", Group: "aquasecurity.github.io", Resource: "vulnerabilityreports", Versions: []string{"v1alpha1"}, Optional: true},
	{Name: "CiliumNetworkPolicy", Group: "cilium.io", Resource: "ciliumnetworkpolicies", Versions: []string{"v2"}, Optional: true},
	{Name: "CiliumClusterwideNetworkPolicy", Group: "cilium.io", Resource: "ciliumclusterwidenetworkpolicies", Versions: []string{"v2"}, ClusterScoped: true, Optional: true},
	{Name: "NetworkPolicy", Group: calicoGroup, Resource: "networkpolicies", Versions: stable, Optional: true},
	{Name: "GlobalNetworkPolicy", Group: calicoGroup, Resource: "globalnetworkpolicies", Versions: stable, ClusterScoped: true, Optional: true},
}

// formerGroups maps the other API groups that a kind is, or once was, served from to today's.
var formerGroups = map[string][]string{
	"extensions":        {"apps", "networking.k8s.io"},
	"events.k8s.io":     {""},
	"projectcalico.org": {calicoGroup},
}

// KindOf finds the kind of an object in a dump. With no apiVersion the name alone decides.
func KindOf(apiVersion, name string) (Kind, bool) {
	group, _, grouped := strings.Cut(apiVersion, "/")
	if !grouped {
		group = ""
	}
	for _, kind := range Kinds {
		inGroup := apiVersion == "" || kind.Group == group || slices.Contains(formerGroups[group], kind.Group)
		if inGroup && strings.EqualFold(kind.Name, name) {
			return kind, true
		}
	}
	return Kind{}, false
}
