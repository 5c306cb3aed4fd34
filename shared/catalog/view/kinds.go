package view

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

// KindAlias is how a root reads a kind that a caller gave in the place of a root.
type KindAlias struct {
	// Kinds narrows the root's rows by their facets kind and group. Nil is all of them.
	Kinds  snapshot.Kinds
	Expand string
}

// rewrite turns a request for a kind into one for its root, and says so. One that named the root stays as it is.
func (a KindAlias) rewrite(request *query.Request, root *Root) []query.Hint {
	if strings.EqualFold(request.From, root.Name) {
		return nil
	}
	hint := query.Hint{Code: "read_as", Field: "from", Value: query.Clip(request.From), Message: "read as the root " + root.Name}
	var branches []query.Where
	var names []string
	for _, kind := range a.Kinds {
		group := facet.Group.Equals(kind.Group)
		if kind.Group == "" {
			group.Terms = []query.Term{{Field: facet.Group.String(), Op: query.Exists, Values: []string{"false"}}}
		}
		branches, names = append(branches, facet.Kind.Equals(kind.Kind).And(group)), append(names, kind.String())
	}
	if branches != nil {
		request.Where = request.Where.And(query.Where{AnyOf: [][]query.Where{branches}})
		hint.Message += ", of kind " + query.Clip(strings.Join(names, " or "))
	}
	if a.Expand != "" && request.Aggregate == nil && !slices.Contains(request.Expand, a.Expand) {
		request.Expand, hint.Message = append(request.Expand, a.Expand), hint.Message+", with "+a.Expand+" expanded"
	}
	if a.Expand != "" {
		hint.Message += ": rows and counts are of workloads"
	}
	request.From = root.Name
	return []query.Hint{hint}
}

// BuiltinKinds are kinds that a caller may name even where a fleet has none.
var BuiltinKinds = slices.Concat(snapshot.ControllerKinds, snapshot.Kinds{snapshot.Job},
	kindsOf("", "ConfigMap LimitRange Namespace Node PersistentVolume PersistentVolumeClaim ResourceQuota Secret Service ServiceAccount"),
	kindsOf("admissionregistration.k8s.io", "MutatingWebhookConfiguration ValidatingWebhookConfiguration"),
	kindsOf("apiextensions.k8s.io", "CustomResourceDefinition"),
	kindsOf("apiregistration.k8s.io", "APIService"),
	kindsOf("autoscaling", "HorizontalPodAutoscaler"),
	kindsOf("networking.k8s.io", "Ingress IngressClass NetworkPolicy"),
	kindsOf("policy", "PodDisruptionBudget"),
	kindsOf("rbac.authorization.k8s.io", "ClusterRole ClusterRoleBinding Role RoleBinding"),
	kindsOf("scheduling.k8s.io", "PriorityClass"),
	kindsOf("storage.k8s.io", "StorageClass"),
)

func kindsOf(group, names string) (kinds snapshot.Kinds) {
	for name := range strings.FieldsSeq(names) {
		kinds = append(kinds, snapshot.GroupKind{Group: group, Kind: name})
	}
	return kinds
}

// shortNames are those of Kubernetes' own kinds and of common operators'.
var shortNames = map[string]string{
	"cj": "CronJob", "cm": "ConfigMap", "crd": "CustomResourceDefinition", "crds": "CustomResourceDefinition", "csr": "CertificateSigningRequest",
	"deploy": "Deployment", "ds": "DaemonSet", "ev": "Event", "hpa": "HorizontalPodAutoscaler", "ing": "Ingress", "limits": "LimitRange",
	"netpol": "NetworkPolicy", "no": "Node", "ns": "Namespace", "pc": "PriorityClass", "pdb": "PodDisruptionBudget", "po": "Pod",
	"pv": "PersistentVolume", "pvc": "PersistentVolumeClaim", "quota": "ResourceQuota", "rc": "ReplicationController", "rs": "ReplicaSet",
	"sa": "ServiceAccount", "sc": "StorageClass", "sts": "StatefulSet", "svc": "Service",

	"app": "Application", "apps": "Application", "appset": "ApplicationSet", "cert": "Certificate", "certs": "Certificate", "css": "ClusterSecretStore",
	"dc": "DeploymentConfig", "dr": "DestinationRule", "es": "ExternalSecret", "gc": "GatewayClass", "gitrepo": "GitRepository", "gtw": "Gateway",
	"gw": "Gateway", "hr": "HelmRelease", "ks": "Kustomization", "ro": "Rollout", "so": "ScaledObject", "ss": "SecretStore", "vs": "VirtualService", "wf": "Workflow",
}

var apiVersion = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?(\.|$)`)

// Spells reports whether kubectl would take a word for a kind: singular, plural or short, in any letter
// case, and with a version or the start of a group after a dot. The core group is spelled core.
func Spells(word string, kind snapshot.GroupKind) bool {
	name, qualifier, _ := strings.Cut(strings.ToLower(word), ".")
	if group := apiVersion.ReplaceAllString(qualifier, ""); group != "" && !strings.HasPrefix(cmp.Or(kind.Group, "core")+".", group+".") {
		return false
	}
	singular := strings.ToLower(kind.Kind)
	return shortNames[name] == kind.Kind || slices.Contains([]string{singular, singular + "s", singular + "es", strings.TrimSuffix(singular, "y") + "ies"}, name)
}

// WorkloadKind reads a built-in kind of workload, and gives it in lower case.
func WorkloadKind(word string) (kind string, known bool) {
	word, _, _ = strings.Cut(strings.ToLower(word), ".")
	for _, kind := range snapshot.WorkloadKinds {
		if Spells(word, kind) {
			return strings.ToLower(kind.Kind), true
		}
	}
	return word, false
}

// mayBeUnread reports whether a gap could hold a kind that a word spells. A denied root's name must fare as any other word.
func (v *View) mayBeUnread(word string, isRoot bool) bool {
	return slices.ContainsFunc(v.Clusters(ObjectRoot), func(cluster Source) bool {
		return !cluster.About.Sends(snapshot.ObjectTable) || slices.ContainsFunc(v.VisibleGaps(cluster, ObjectRoot), func(gap snapshot.Gap) bool {
			return gap.Count > 0 || gap.Kind == "" || !isRoot && Spells(word, snapshot.GroupKind{Kind: gap.Kind})
		})
	})
}
