package graph

import (
	"regexp"
	"strings"

	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// causeOfLink is the kind of cause that the far end of a link can be to the near one. It is empty for
// a part of whatever the near end is, such as a claim's volume or the binding behind a service account.
func causeOfLink(l link, fromWorkload bool) reasons.Cause {
	far := l.far()
	switch {
	case l.entrance():
		return reasons.Entrance
	case l.Type == snapshot.Calls:
		return reasons.Dependency
	case l.Type == snapshot.Scales:
		return reasons.Scaler
	case l.Type == snapshot.Uses && !fromWorkload:
		return ""
	case l.Type == snapshot.Uses, l.Type == snapshot.RunsOn, l.Type == snapshot.Governs:
		return causeOfKind(far)
	}
	return ""
}

func causeOfKind(ref snapshot.Ref) reasons.Cause {
	switch {
	case isNamespace(ref):
		return ""
	case ref.Group == "" && reasons.CauseOfKind(ref.Kind) != "":
		return reasons.CauseOfKind(ref.Kind)
	case isCore(ref, "Node"):
		return reasons.BrokenNode
	case ref.Group == "policy":
		return reasons.Budget
	case strings.HasSuffix(ref.Kind, "NetworkPolicy"):
		return reasons.Policy
	case isWorkload(ref):
		return reasons.Operator
	}
	return reasons.Admission
}

// templateCauses sorts the paths of a workload's spec. The first that a path contains decides.
var templateCauses = []struct {
	cause reasons.Cause
	words []string
}{
	{reasons.Restart, []string{"template.metadata.annotations"}},
	{reasons.PodLabels, []string{"template.metadata.labels"}},
	{reasons.Probe, []string{"_probe", "Probe"}},
	{reasons.Settings, []string{"/env", ".env", "/args", ".args", ".command"}},
	{reasons.Resources, []string{".resources"}},
	{reasons.Volumes, []string{"volumes", "volumeMounts", "volumeClaimTemplates"}},
	{reasons.Scheduling, []string{"nodeSelector", "nodeName", "ffinity", "tolerations", "topologySpread", "ClassName", "schedulerName", "hostPort"}},
	{reasons.Credentials, []string{"erviceAccount", "service_account", "imagePull"}},
	{reasons.Security, []string{"securityContext", "hostPID", "hostIPC"}},
	{reasons.Resolver, []string{"dnsPolicy", "dnsConfig", "hostNetwork", "hostAliases"}},
	{reasons.Ports, []string{".ports"}},
	{reasons.Replicas, []string{"spec.replicas", "spec.instances", "spec.suspend", "spec.paused", "spec.schedule", "spec.strategy"}},
}

var policyRule = regexp.MustCompile(`^spec\.(ingress|egress)\[\d+\]$`)

// causeOfChange is the kind of cause that a change can be. It is empty for one that alters nothing that runs.
func causeOfChange(of snapshot.Ref, workload bool, change snapshot.Change) reasons.Cause {
	path := change.Subject
	labels, annotations := strings.HasPrefix(path, "metadata.labels"), strings.HasPrefix(path, "metadata.annotations")
	switch change.Field {
	case snapshot.StatusField, snapshot.GitOpsRevisionField, snapshot.HelmRevisionField:
		return ""
	case snapshot.ImageField:
		return reasons.NewImage
	case snapshot.ResourcesField:
		return reasons.Resources
	case snapshot.ReplicasField:
		return reasons.Replicas
	}
	switch {
	case labels && isNamespace(of):
		return reasons.NamespaceLabels
	case labels && isCore(of, "Node"):
		return reasons.NodeLabels
	case labels, annotations && !configuredByAnnotations(of), strings.HasPrefix(path, "metadata.") && !annotations:
		return ""
	case isNetworkPolicy(of) && change.From == snapshot.UnsetValue && policyRule.MatchString(path):
		return "" // rules add up, so that one more can only admit more
	case isService(of) && strings.HasPrefix(path, "spec.ports"):
		return reasons.Ports
	case !workload:
		return reasons.Definition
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
	return reasons.Template
}

// configuredByAnnotations is true for the kinds whose controllers take their settings from annotations.
func configuredByAnnotations(ref snapshot.Ref) bool {
	return ref.Kind == "Ingress" || ref.Kind == "ScaledObject" || isCore(ref, "ServiceAccount")
}
