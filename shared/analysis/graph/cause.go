package graph

import (
	"strings"

	"github.com/rollcall/rollcall/shared/model/reason"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// causeOfLink is the kind of cause that the far end of a link can be to the near one. It is empty for
// a part of whatever the near end is, such as a claim's volume or the binding behind a service account.
func causeOfLink(l link, fromWorkload bool) reason.Cause {
	far := l.far()
	switch {
	case l.entrance():
		return reason.Entrance
	case l.Type == snapshot.Calls:
		return reason.Callee
	case l.Type == snapshot.Scales:
		return reason.Scaler
	case l.Type == snapshot.Uses && !fromWorkload:
		return ""
	case l.Type == snapshot.Uses, l.Type == snapshot.RunsOn, l.Type == snapshot.Governs:
		return causeOfKind(far)
	}
	return ""
}

func causeOfKind(ref snapshot.Ref) reason.Cause {
	switch {
	case isNamespace(ref):
		return reason.Namespace
	case isCore(ref, "ConfigMap"), isCore(ref, "Secret"):
		return reason.Config
	case isCore(ref, "PersistentVolumeClaim"):
		return reason.Storage
	case isCore(ref, "ServiceAccount"):
		return reason.Rights
	case isCore(ref, "Node"):
		return reason.Node
	case ref.Group == "policy":
		return reason.Budget
	case strings.HasSuffix(ref.Kind, "NetworkPolicy"):
		return reason.Policy
	case isWorkload(ref):
		return reason.Operator
	}
	return reason.Admission
}

// templateCauses sorts the paths of a workload's spec. The first that a path contains decides.
var templateCauses = []struct {
	cause reason.Cause
	words []string
}{
	{reason.Restart, []string{"template.metadata.annotations"}},
	{reason.PodLabels, []string{"template.metadata.labels"}},
	{reason.Probe, []string{"_probe", "Probe"}},
	{reason.Settings, []string{"/env", ".env", "/args", ".args", ".command"}},
	{reason.Resources, []string{".resources"}},
	{reason.Volumes, []string{"volumes", "volumeMounts", "volumeClaimTemplates"}},
	{reason.Scheduling, []string{"nodeSelector", "nodeName", "ffinity", "tolerations", "topologySpread", "ClassName", "schedulerName", "hostPort"}},
	{reason.Credentials, []string{"erviceAccount", "service_account", "imagePull"}},
	{reason.Security, []string{"securityContext", "hostPID", "hostIPC"}},
	{reason.Resolver, []string{"dnsPolicy", "dnsConfig", "hostNetwork", "hostAliases"}},
	{reason.Ports, []string{".ports"}},
	{reason.Replicas, []string{"spec.replicas", "spec.instances", "spec.suspend", "spec.paused", "spec.schedule", "spec.strategy"}},
}

// causeOfChange is the kind of cause that a change can be. It is empty for one that alters nothing that runs.
func causeOfChange(of snapshot.Ref, workload bool, change snapshot.Change) reason.Cause {
	path := change.Subject
	labels, annotations := strings.HasPrefix(path, "metadata.labels"), strings.HasPrefix(path, "metadata.annotations")
	switch change.Field {
	case snapshot.StatusField, snapshot.GitOpsRevisionField, snapshot.HelmRevisionField:
		return ""
	case snapshot.ImageField:
		return reason.Image
	case snapshot.ResourcesField:
		return reason.Resources
	case snapshot.ReplicasField:
		return reason.Replicas
	}
	switch {
	case labels && isNamespace(of):
		return reason.NamespaceLabels
	case labels && isCore(of, "Node"):
		return reason.NodeLabels
	case labels, annotations && !configuredByAnnotations(of), strings.HasPrefix(path, "metadata.") && !annotations:
		return ""
	case isService(of) && strings.HasPrefix(path, "spec.ports"):
		return reason.Ports
	case !workload:
		return reason.Definition
	case strings.HasPrefix(path, "ConfigMap/"), strings.HasPrefix(path, "Secret/"):
		return "" // that object has the same change under its own name
	}
	for _, entry := range templateCauses {
		for _, word := range entry.words {
			if strings.Contains(path, word) {
				return entry.cause
			}
		}
	}
	return reason.Template
}

// configuredByAnnotations is true for the kinds whose controllers take their settings from annotations.
func configuredByAnnotations(ref snapshot.Ref) bool {
	return ref.Kind == "Ingress" || ref.Kind == "ScaledObject" || isCore(ref, "ServiceAccount")
}
