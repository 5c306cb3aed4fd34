package diff

import (
	"slices"
	"strings"
)

// bookkeepingAnnotations are the prefixes of annotations that tools and controllers keep for themselves.
var bookkeepingAnnotations = []string{
	"kubectl.kubernetes.io/last-applied-configuration", "kubernetes.io/change-cause", "deployment.kubernetes.io/",
	"deprecated.daemonset.template.generation", "control-plane.alpha.kubernetes.io/", "autoscaling.alpha.kubernetes.io/",
	"endpoints.kubernetes.io/", "batch.kubernetes.io/", "pv.kubernetes.io/", "volume.kubernetes.io/", "volume.beta.kubernetes.io/storage-provisioner",
	"volumes.kubernetes.io/", "node.alpha.kubernetes.io/", "csi.volume.kubernetes.io/", "cluster-autoscaler.kubernetes.io/last-updated",
	"cloud.google.com/neg-status", "ingress.kubernetes.io/backends", "rollout.argoproj.io/", "argocd.argoproj.io/refresh",
	"notified.notifications.argoproj.io", "reconcile.fluxcd.io/", "reconcile.external-secrets.io/", "kapp.k14s.io/original",
	"kopf.zalando.org/", "banzaicloud.com/last-applied", "objectset.rio.cattle.io/applied", "field.cattle.io/publicEndpoints",
}

// isBookkeeping is true for a field that says nothing of what anyone wanted. The object itself has no name.
func isBookkeeping(parent, field *node) bool {
	switch {
	case parent.name == "annotations":
		return slices.ContainsFunc(bookkeepingAnnotations, func(prefix string) bool { return strings.HasPrefix(field.name, prefix) })
	case parent.name == "labels" || parent.name == "matchLabels":
		return field.name == "pod-template-hash" || field.name == "rollouts-pod-template-hash"
	case holdsData(parent.name):
		return false
	}
	switch field.name {
	case "resourceVersion", "creationTimestamp", "timeAdded":
		return true
	case "serviceAccount":
		return field.text() != "" && field.text() == parent.child("serviceAccountName").text()
	case "terminationMessagePath", "terminationMessagePolicy":
		return field.value == "/dev/termination-log" || field.value == "File"
	case "labels", "annotations", "metadata", "data", "resources", "securityContext":
		return field.shape == objectShape && len(field.children) == 0
	}
	return false
}

func dropBookkeeping(n *node) {
	for i := range n.children {
		dropBookkeeping(&n.children[i])
	}
	if n.shape != objectShape {
		return
	}
	for i := len(n.children) - 1; i >= 0; i-- {
		if isBookkeeping(n, &n.children[i]) {
			n.children = slices.Delete(n.children, i, i+1)
		}
	}
}

// dropBinding leaves out the node that the scheduler gave a pod.
func dropBinding(spec *node) {
	if spec.child("containers") != nil {
		spec.children = slices.DeleteFunc(spec.children, func(field node) bool { return field.name == "nodeName" })
	}
}

// isPassedOver is true for the top-level fields that are not compared. Argo CD keeps the sync in hand
// under operation, and the token controller its Secrets under secrets.
func isPassedOver(field string) bool {
	return slices.Contains([]string{"apiversion", "kind", "status", "operation", "secrets"}, strings.ToLower(field))
}
