// Package spelling reads the names of kinds as kubectl does.
package spelling

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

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

// Matches reports whether kubectl would take a word for a kind: singular, plural or short, in any letter
// case, and with a version or the start of a group after a dot. The core group is spelled core.
func Matches(word string, kind snapshot.GroupKind) bool {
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
		if Matches(word, kind) {
			return strings.ToLower(kind.Kind), true
		}
	}
	return word, false
}
